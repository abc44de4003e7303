//! TIFF stacks.

use gigacube::import::FaultKind::{Malformed, TooLarge, Unsupported};
use gigacube::import::ReadOptions;
use serde_json::json;

use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, read, read_with};
use super::{array, counting, read_among};

/// A file whose pages are 2 × 1 bytes, with four pixels to a unit. Each has some `more` tags, and the `pixels` follow.
fn tiff_with(description: &str, pages: u32, more: &[(u16, u32)], pixels: &[u8]) -> Vec<u8> {
    const SHORT: u16 = 3;
    const LONG: u16 = 4;
    let text = format!("{description:<8}\0");
    let page_bytes = 6 + 12 * (9 + more.len() as u32);
    let first_page = 16 + text.len() as u32;
    let mut file = [b"II*\0".as_slice(), bytemuck::cast_slice(&[first_page, 4, 1]), text.as_bytes()].concat();
    for page in 0..pages {
        let start = first_page + pages * page_bytes + 2 * page;
        let numbers = [(256, 2), (257, 1), (258, 8), (262, 1), (273, start), (279, 2)];
        let numbers =
            numbers.iter().chain(more).map(|&(tag, value)| (tag, if tag == 273 { LONG } else { SHORT }, 1, value));
        let mut tags: Vec<_> =
            numbers.chain([(270, 2, text.len() as u32, 16), (282, 5, 1, 8), (283, 5, 1, 8)]).collect();
        tags.sort_by_key(|tag| tag.0);
        file.extend((tags.len() as u16).to_le_bytes());
        for (tag, kind, count, value) in tags {
            file.extend([bytemuck::cast_slice(&[tag, kind]), bytemuck::cast_slice(&[count, value])].concat::<u8>());
        }
        file.extend(u32::to_le_bytes(if page + 1 < pages { first_page + (page + 1) * page_bytes } else { 0 }));
    }
    [&file, pixels].concat()
}

/// Both pixels of a page hold its number, from one.
fn tiff(description: &str, pages: u8) -> Vec<u8> {
    tiff_with(description, pages.into(), &[], &Vec::from_iter((1..=pages).flat_map(|page| [page; 2])))
}

fn pages_of(file: Vec<u8>, name: &str) -> Vec<f64> {
    read_with(file, &array(name)).in_order().into_iter().step_by(2).collect()
}

const HYPERSTACK: &str = "ImageJ=1.54\nimages=12\nchannels=2\nslices=3\nframes=2\nunit=\\u00B5m\nspacing=2\n";

#[test]
fn imagej_gives_spacing_channels_and_times() {
    let first = read(tiff(HYPERSTACK, 12));
    first.assert_at(5.0, [0.125, 0.125, 5.0]);
    assert_eq!(first.json()["grid"]["unit"], "µm");
    assert_eq!(pages_of(tiff(HYPERSTACK, 12), "3"), [8.0, 10.0, 12.0]);
    let tagged_once = tiff_with(HYPERSTACK, 1, &[], &Vec::from_iter((1..=12).flat_map(|page| [page; 2])));
    assert_eq!(pages_of(tagged_once, "3"), [8.0, 10.0, 12.0]);
    assert_refused(tiff_with(HYPERSTACK, 1, &[], &[1; 23]), Malformed, &["promises 12 planes"]);
}

#[test]
fn planes_with_one_slice_are_stacked() {
    let read = read(tiff("ImageJ=1.11a\nimages=6\nchannels=6", 6));
    assert_eq!(read.json()["grid"]["shape"], json!([2, 1, 6]));
    assert!(read.0.report.warnings[0].contains("6 channels"));
}

fn ome(planes: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><OME UUID="a"><Image><Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="2" SizeT="1"
        PhysicalSizeX="0.5" PhysicalSizeY="0.5" PhysicalSizeZ="3000" PhysicalSizeZUnit="nm">
        <Channel Name="DAPI"/><Channel Name="GFP"/>{planes}</Pixels></Image></OME>"#
    )
}

#[test]
fn ome_gives_spacing_names_and_the_place_of_each_plane() {
    let file = tiff(&ome("<TiffData/>"), 4);
    read_with(file.clone(), &array("gfp")).assert_at(4.0, [0.25, 0.25, 4.5]);
    assert_eq!(read_with(file, &array("all")).names(), ["DAPI", "GFP"]);
    let apart = ome(r#"<TiffData PlaneCount="2"><UUID FileName="old.tif">a</UUID></TiffData>
        <TiffData FirstC="1" FirstZ="1" IFD="0"><UUID FileName="b.tif">b</UUID></TiffData>
        <TiffData FirstC="1" IFD="2"><UUID FileName="b.tif">b</UUID></TiffData>"#);
    let files = [("a.tif", tiff(&apart, 2)), ("b.tif", tiff("", 3))];
    for name in ["a.tif", ""] {
        assert_eq!(read_among(&files, name, &array("1")).unwrap().in_order(), [3.0, 3.0, 1.0, 1.0]);
    }
}

#[test]
fn tifffile_gives_the_shape() {
    assert_eq!(pages_of(tiff(r#"{"shape": [2, 3, 1, 2]}"#, 6), "1"), [4.0, 5.0, 6.0]);
    assert_eq!(pages_of(tiff(r#"{"shape": [2, 3, 1, 2], "axes": "ZCYX"}"#, 6), "1"), [2.0, 5.0]);
}

#[test]
fn a_palette_or_an_inverted_scale_changes_no_value() {
    for photometric in [0, 3] {
        let mut file = tiff_with("", 1, &[], &[0, 200]);
        let entry = file.windows(4).position(|entry| entry == [6, 1, 3, 0]).unwrap();
        file[entry + 8] = photometric;
        assert_eq!(read(file).in_order(), [200.0]);
    }
}

#[test]
fn zstandard_is_unpacked() {
    let packed = zstd::encode_all([7, 9].as_slice(), 1).unwrap();
    let mut file = tiff_with("", 1, &[(259, 50_000)], &packed);
    let length = file.windows(4).position(|entry| entry == bytemuck::bytes_of(&[279_u16, 3])).unwrap();
    file[length + 8] = packed.len() as u8;
    assert_eq!(read(file).in_order(), [7.0, 9.0]);
}

#[test]
fn a_folder_holds_slices_or_times() {
    let slice = |value| tiff_with("", 1, &[], &[value, 0]);
    let slices = [("z10.tif", slice(3)), ("z9.TIF", slice(2)), ("z1.tiff", slice(1))];
    let stack = read_among(&slices, "", &ReadOptions::default()).unwrap();
    assert_eq!(stack.in_order(), counting(1..=3));
    stack.assert_at(3.0, [0.5, 0.5, 2.5]);
    let times = [("t0.tif", tiff("", 2)), ("t1.tif", tiff_with("", 2, &[], &[5, 6, 7, 8]))];
    assert_eq!(read_among(&times, "", &array("1")).unwrap().in_order(), counting(5..=8));
    let signed = [("z1.tif", slice(1)), ("z2.tif", tiff_with("", 1, &[(339, 2)], &[1, 1]))];
    assert!(read_among(&signed, "", &ReadOptions::default()).err().unwrap().contains("z2.tif has a slice of"));
}

/// Gives a `tag` that was written as one number a list of `count` values of another type, at the end of the file.
fn set_list(file: &mut Vec<u8>, tag: u16, kind: u16, count: u32, values: &[u8]) {
    let entry = file.windows(4).position(|entry| entry == bytemuck::bytes_of(&[tag, 3])).unwrap();
    let place = [count, file.len() as u32];
    file[entry + 2..entry + 12].copy_from_slice(&[&kind.to_le_bytes(), bytemuck::bytes_of(&place)].concat());
    file.extend(values);
}

#[test]
fn a_geotiff_lies_on_the_map_without_its_holes() {
    const TEXT: u16 = 2;
    const DOUBLE: u16 = 12;
    let mut file = tiff_with("", 1, &[(33550, 0), (33922, 0), (42113, 0)], &[255, 0]);
    set_list(&mut file, 33550, DOUBLE, 3, bytemuck::bytes_of(&[10.0_f64, 20.0, 0.0]));
    set_list(&mut file, 33922, DOUBLE, 6, bytemuck::bytes_of(&[0.0_f64, 0.0, 0.0, 5e5, 7e6, 0.0]));
    set_list(&mut file, 42113, TEXT, 6, b"255.0\0");
    let read = read(file);
    assert_eq!(read.in_order(), [0.0]);
    read.assert_at(0.0, [500_015.0, 6_999_990.0, 5.0]);
}

#[test]
fn what_a_page_claims_is_checked_before_it_is_decoded() {
    assert_refused(tiff_with("", 1, &[(32997, 4)], &[1; 8]), Unsupported, &["several slices in one page"]);
    let mut long_list = tiff_with("", 1, &[(339, 1)], &[1, 1]);
    set_list(&mut long_list, 339, 3, 8_000_000, &[]);
    assert_refused(long_list, Malformed, &["the values of a tag"]);
    let mut file = tiff("", 2);
    for tag in [256_u16, 257] {
        for entry in 0..file.len() - 12 {
            if file[entry..].starts_with(bytemuck::bytes_of(&[tag, 3, 1, 0])) {
                file[entry + 8..entry + 10].fill(0xff);
            }
        }
    }
    assert_refused(file, TooLarge, &["unpacks to more than"]);
}

#[test]
fn damaged_stacks() {
    assert_survives_damage(&tiff("ImageJ=1\nimages=2\nslices=2", 2), true);
    assert_survives_damage(&tiff(&ome("<TiffData/>"), 4), false);
}
