//! Titles, axes and scale bars, posters, and many pictures from one loading.

use std::fs;

use super::with_table;
use crate::support::program::Folder;

/// One white box from (512000, 7000000, 0) to (512400, 7000200, 100).
#[cfg(feature = "legend")]
fn with_block() -> Folder {
    Folder::new().with("block.csv", "x,y,z,dx,dy,dz,r,g,b\n512200,7000100,50,400,200,100,255,0,0\n")
}

/// The runs of pixels in a row that are nearly white.
#[cfg(feature = "legend")]
fn inked(row: &[[u8; 3]]) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for x in (0..row.len()).filter(|&x| row[x][1] > 200) {
        match runs.last_mut() {
            Some(run) if run.end == x => run.end += 1,
            _ => runs.push(x..x + 1),
        }
    }
    runs
}

#[cfg(feature = "legend")]
#[test]
fn ticks_are_at_round_coordinates_and_the_scale_bar_has_a_round_length() {
    // One pixel is one metre, and the box starts at column 113 and ends above row 300.
    let folder = with_block();
    let camera = "--size 640x400 --flat --eye 512207,7000100,900 --target 512207,7000100,0 --ortho 400";
    folder.run(&format!("render block.csv {camera} --axes --scale-bar -o a.png"));
    let (_, pixels) = folder.picture("a.png");
    let rows: Vec<_> = pixels.chunks(640).collect();
    let ticks: Vec<usize> = inked(rows[302]).iter().map(|run| run.start).filter(|&x| x > 110).collect();
    assert_eq!(ticks.len(), 9, "{ticks:?}");
    assert!(ticks.iter().zip((113..).step_by(50)).all(|(&tick, x)| tick.abs_diff(x) <= 1), "{ticks:?}");
    let longest = rows[350..].iter().flat_map(|row| inked(row)).map(|run| run.len()).max();
    assert_eq!(longest, Some(100));

    // Its labels have room for only one tick, which would tell no scale.
    let folder = Folder::new().with("block.csv", "x,y,z,dx,dy,dz\n512260,7000100,50,60,200,100\n");
    folder.run(&format!("render block.csv {camera} --color ff0000 --axes -o a.png"));
    assert_eq!(inked(&folder.picture("a.png").1[302 * 640..][345..402]).len(), 3);
}

#[cfg(feature = "legend")]
#[test]
fn title_is_written_in_any_script_that_has_a_font_and_the_scene_keeps_clear_of_it() {
    let folder = with_block();
    let drawn = |title: &str| {
        folder.run(&format!("render block.csv --size 200x200 --flat --view side --title '{title}' -o a.png"));
        folder.picture("a.png").1
    };
    let pixels = drawn("Pit 3\nEast\nWall");
    let last_text = pixels.iter().rposition(|pixel| pixel[1] > 200).unwrap();
    assert!(last_text > 50 * 200 && last_text < pixels.iter().position(|&pixel| pixel == [255, 0, 0]).unwrap());
    // The built-in fonts have no Georgian, so two words would be the same row of boxes.
    if fs::exists("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf").unwrap() {
        assert!(drawn("მადანი") != drawn("ქვიშას"));
    }
}

#[test]
fn picture_wider_than_the_device_can_draw_shows_the_same_in_tiles() {
    let folder = Folder::new();
    let scene = "demo:lattice:1k --eye 503,-900,551 --target 503,0,551 --ortho 0.07 --minimal-device";
    folder.run(&format!("render {scene} --size 17000x1 --ids wide.npy --depth wide-depth.npy"));
    folder.run(&format!("render {scene} --size 4000x1 --ids middle.npy"));
    let wide = folder.array::<i64>("wide.npy").1;
    let middle = folder.array::<i64>("middle.npy").1;
    assert!(wide[6500..10500].iter().zip(&middle).filter(|(a, b)| a != b).count() <= 2);
    let mut seen = wide.clone();
    seen.retain(|&id| id >= 0);
    seen.dedup();
    assert!(seen.len() == 10 && seen.is_sorted(), "{seen:?}");
    let depths = folder.array::<f32>("wide-depth.npy").1;
    assert!(wide.iter().zip(depths).all(|(&id, depth)| (id >= 0) == depth.is_finite()));
}

#[test]
fn turntable_gives_what_single_cameras_do_as_files_or_as_a_gif() {
    let folder = with_table();
    let scene = "pit.csv --size 48x32 --flat --target -2,-2,-4";
    folder.run(&format!("render {scene} --eye 6,-2,0 --turntable 4 -o t-%02d.png --layers l%d.npy"));
    folder.run(&format!("render {scene} --eye -2,6,0 -o quarter.png"));
    folder.run(&format!("render {scene} --eye 6,-2,0 --turntable 4 --fps 10 -o t.gif"));
    assert!(folder.picture("t-01.png") == folder.picture("quarter.png"));
    assert!(folder.picture("t-00.png") != folder.picture("t-01.png"));
    let (shape, layers) = folder.array::<i32>("l3.npy");
    assert_eq!((shape, layers.iter().min(), layers.iter().max()), (vec![32, 48], Some(&-1), Some(&0)));

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut gif = options.read_info(fs::File::open(folder.path("t.gif")).unwrap()).unwrap();
    for number in 0..4 {
        let frame = gif.read_next_frame().unwrap().unwrap();
        assert_eq!(frame.delay, 10);
        assert!(frame.buffer.chunks(4).map(|pixel| &pixel[..3]).eq(&folder.picture(&format!("t-0{number}.png")).1));
    }
    assert!(gif.read_next_frame().unwrap().is_none());
    folder.fails("render pit.csv --turntable 2 -o t.png", 2, "t-%03d.png");
    let mut no_ffmpeg = folder.command("render pit.csv --size 8x8 --turntable 2 -o t.mp4");
    crate::support::program::assert_fails(no_ffmpeg.env("PATH", folder.path("")), 1, "needs ffmpeg");
    assert!(!folder.names().iter().any(|name| name.starts_with('.') || name.ends_with("mp4")));
}

#[test]
fn sweep_steps_a_slab_through_the_boxes() {
    let folder = with_table();
    folder.run("render pit.csv --size 32x32 --view top --sweep z:3 --ids s%d.npy");
    let seen = [0, 1, 2].map(|number| {
        let mut ids = folder.array::<i64>(&format!("s{number}.npy")).1;
        ids.sort_unstable();
        ids.dedup();
        ids
    });
    assert_eq!(seen, [vec![-1, 2], vec![-1, 0, 1], vec![-1, 0]]);
}

#[test]
fn listed_camera_follows_opencv_or_rolls() {
    // A small box that is 1 to the right of the posed camera, 0.5 below it, and 10 in front.
    let cameras = r#"{"size": [64, 48], "cameras": [
        {"K": [[100, 0, 20], [0, 80, 30], [0, 0, 1]], "pose": [[1, 0, 0, 4], [0, 0, 1, -4], [0, -1, 0, 7.5]]},
        {"eye": [4, -4, 7], "target": [4, 6, 7], "ortho": 4.8, "roll": 90, "size": [47, 47]}]}"#;
    let folder = Folder::new().with("dot.csv", "x,y,z\n5,6,7\n").with("c.json", cameras);
    folder.run("render dot.csv --box-size 0.099 --cameras c.json --depth d%d.npy");
    let seen = |name: &str| {
        let (shape, depths) = folder.array::<f32>(name);
        let hits = (0_u64..).zip(depths).filter(|hit| hit.1.is_finite());
        hits.map(|(at, depth)| (at % shape[1], at / shape[1], (depth * 100.0).round())).collect::<Vec<_>>()
    };
    assert_eq!(seen("d0.npy"), [(30, 34, 995.0)]);
    // Leaning to the right, the camera has that side on top.
    assert_eq!(seen("d1.npy"), [(23, 13, 995.0)]);

    let folder = folder.with("bad.json", r#"[{"eye": [1, 2, 3], "target": [0, 0, 0]}, {"eye": [1, 2, 3], "fovy": 9}]"#);
    folder.fails("render dot.csv --cameras bad.json -o a%d.png", 1, "camera 1: unknown field `fovy`");
}

#[test]
fn axis_order_turns_a_grid_and_keeps_its_ids() {
    let mut array = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    array.extend(format!("{:117}\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3, 5), }").bytes());
    array.extend([1; 30]);
    let folder = Folder::new().with("stack.npy", array);
    let reading = "stack.npy --axis-order zyx --box-size 1,1,4";
    let info = folder.json(&format!("info {reading}"));
    assert_eq!(info["bounds"]["max"], serde_json::json!([5.0, 3.0, 8.0]));
    folder.run(&format!("render {reading} --size 5x3 --eye 2.5,1.5,20 --target 2.5,1.5,0 --ortho 3 --ids ids.npy"));
    assert_eq!(folder.array::<i64>("ids.npy").1, [25, 26, 27, 28, 29, 20, 21, 22, 23, 24, 15, 16, 17, 18, 19]);
}
