//! Sections, plans and exaggeration on the command line.

use crate::support::program::Folder;

/// Two cubes of 10 side by side along X, with a third on the first, at map coordinates.
const BLOCKS: &str = "x,y,z,dx,dy,dz\n\
    512005,7000005,105,10,10,10\n\
    512015,7000005,105,10,10,10\n\
    512005,7000005,115,10,10,10\n";

/// How many pixels show each block, and the least and the greatest depth.
fn render(folder: &Folder, options: &str) -> ([usize; 3], [f32; 2]) {
    folder.run(&format!("render b.csv --size 100x100 --flat -o b.png --ids i.npy --depth d.npy {options}"));
    let ids = folder.array::<i64>("i.npy").1;
    let depths = folder.array::<f32>("d.npy").1.into_iter().filter(|depth| depth.is_finite());
    let counts = [0, 1, 2].map(|block| ids.iter().filter(|&&id| id == block).count());
    (counts, depths.fold([f32::MAX, 0.0], |[least, most], depth| [least.min(depth), most.max(depth)]))
}

#[test]
fn section_and_plan_are_seen_squarely_and_fill_the_picture() {
    let folder = Folder::new().with("b.csv", BLOCKS);
    // The picture is 92% full, so a block is 46 pixels a side.
    let (counts, [least, most]) = render(&folder, "--section 512000,7000003,100:0,-1,0");
    assert_eq!((counts, least), ([46 * 46; 3], most));
    assert_eq!(render(&folder, "--view top").0, [0, 46 * 46, 46 * 46]);
    assert_eq!(render(&folder, "--section 0,0,112:0,0,1 --view section").0, [0, 0, 92 * 92]);
    assert_eq!(render(&folder, "--cut 0,0,108:0,0,1 --view section").0, [46 * 46, 46 * 46, 0]);
    folder.fails("render b.csv --view section -o b.png", 1, "no section or cut");
    folder.fails("render b.csv --cut 1,2,3:0,0,0 -o b.png", 2, "a normal that is not zero");
}

#[test]
fn picture_says_where_its_section_is_and_what_was_measured() {
    let folder = Folder::new().with("b.csv", BLOCKS);
    let picture = |options: &str| {
        let camera = "--eye 512010,6999950,110 --target 512010,7000000,110 --ortho 80";
        folder.run(&format!("render b.csv --size 320x200 --samples 1 -o b.png {camera} {options}"));
        folder.picture("b.png").1
    };
    // The first two cut the same faces, so only the words differ.
    let first = picture("--section 0,7000003,0:0,-1,0");
    let changed = |other: Vec<_>| (0..first.len()).filter(|&at| first[at] != other[at]).map(|at| at / 320).max();
    assert!(changed(picture("--section 0,7000004,0:0,-1,0")).is_some_and(|row| row < 60));
    let measured = picture("--section 0,7000003,0:0,-1,0 --measure 511990,7000003,85:512030,7000003,85");
    assert!(changed(measured).is_some_and(|row| row > 160));
}

#[test]
fn stretch_changes_the_picture_and_no_coordinate() {
    let folder = Folder::new().with("b.csv", BLOCKS);
    let from_south = "--eye 512010,6999950,110 --target 512010,7000000,110 --ortho 100 --stretch 1,1,3";
    assert_eq!(render(&folder, from_south), ([10 * 30; 3], [50.0; 2]));
    let from_above = "--eye 512010,7000005,200 --target 512010,7000005,0 --fov 9 --stretch 1,1,3";
    let [least, most] = render(&folder, from_above).1;
    assert!((least - 80.0).abs() < 1e-3 && (most - 90.0).abs() < 1e-3, "{least} to {most}");
    // A slab from Z = 104 to 112, and a clip box that leaves out the second block.
    let (counts, _) = render(&folder, &format!("{from_south} --section 0,0,108:0,0,1:8 --clip 0,0,0,512010,inf,116"));
    assert_eq!(counts, [10 * 18, 0, 10 * 6]);
    folder.fails("render b.csv --stretch 1,1,0 -o b.png", 1, "stretch");
}
