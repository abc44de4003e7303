//! TIFF stacks.

use std::collections::BTreeMap;

use gigacube::import::FaultKind::{Malformed, TooLarge, Unsupported};
use gigacube::import::ReadOptions;
use serde_json::json;

use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, read, read_with};
use super::{array, counting, read_among};

const TEXT: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIO: u16 = 5;
const DOUBLE: u16 = 12;

/// A file whose pages are 2 × 1 bytes, with four pixels to a unit. Each has some `more` tags, and the `pixels` follow.
fn tiff_with(description: &str, pages: u32, more: &[(u16, u32)], pixels: &[u8]) -> Vec<u8> {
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
    let mut file = tiff_with("", 1, &[(33550, 0), (33922, 0), (42113, 0)], &[255, 0]);
    set_list(&mut file, 33550, DOUBLE, 3, bytemuck::bytes_of(&[10.0_f64, 20.0, 0.0]));
    set_list(&mut file, 33922, DOUBLE, 6, bytemuck::bytes_of(&[0.0_f64, 0.0, 0.0, 5e5, 7e6, 0.0]));
    set_list(&mut file, 42113, TEXT, 6, b"255.0\0");
    let read = read(file);
    assert_eq!(read.in_order(), [0.0]);
    read.assert_at(0.0, [500_015.0, 6_999_990.0, 5.0]);
}

/// A tag, its type, and the bytes of its values.
type Tag = (u16, u16, Vec<u8>);

fn shorts(tag: u16, values: &[u16]) -> Tag {
    (tag, SHORT, bytemuck::cast_slice(values).into())
}

fn doubles(tag: u16, values: &[f64]) -> Tag {
    (tag, DOUBLE, bytemuck::cast_slice(values).into())
}

fn text(tag: u16, text: &str) -> Tag {
    (tag, TEXT, format!("{text}\0").into())
}

/// A file of equal pages, whose `chunks` are strips unless the tags give a tile's size. An empty one is absent.
fn pages(size: [u16; 2], tags: &[Tag], chunks: &[&[u8]], count: usize) -> Vec<u8> {
    let mut file = b"II*\0\0\0\0\0".to_vec();
    let append = |file: &mut Vec<u8>, bytes: &[u8]| {
        file.extend(bytes);
        (file.len() - bytes.len()) as u32
    };
    let starts = Vec::from_iter(chunks.iter().map(|it| if it.is_empty() { 0 } else { append(&mut file, it) as u16 }));
    let lengths = Vec::from_iter(chunks.iter().map(|chunk| chunk.len() as u16));
    let places = if tags.iter().any(|tag| tag.0 == 322) { [324, 325] } else { [273, 279] };
    let usual = [(256, size[0]), (257, size[1]), (258, 8), (262, 1)].map(|(tag, value)| shorts(tag, &[value]));
    let all = usual.into_iter().chain([shorts(places[0], &starts), shorts(places[1], &lengths)]).chain(tags.to_vec());
    let all = BTreeMap::from_iter(all.map(|(tag, kind, bytes)| (tag, (kind, bytes))));
    let mut page = (all.len() as u16).to_le_bytes().to_vec();
    for (tag, (kind, mut bytes)) in all {
        let count = match kind {
            TEXT => bytes.len(),
            SHORT => bytes.len() / 2,
            LONG => bytes.len() / 4,
            _ => bytes.len() / 8,
        } as u32;
        if bytes.len() > 4 {
            bytes = append(&mut file, &bytes).to_le_bytes().into();
        }
        bytes.resize(4, 0);
        page.extend([bytemuck::bytes_of(&[tag, kind]), &count.to_le_bytes(), &bytes].concat());
    }
    let mut link = 4;
    for _ in 0..count {
        let start = append(&mut file, &page);
        file[link..link + 4].copy_from_slice(&start.to_le_bytes());
        link = append(&mut file, &[0; 4]) as usize;
    }
    file
}

fn tiles(side: u16) -> Vec<Tag> {
    vec![shorts(322, &[side]), shorts(323, &[side])]
}

fn floats() -> Vec<Tag> {
    vec![shorts(258, &[32]), shorts(339, &[3])]
}

fn rgb(samples: u16, planar: u16) -> Vec<Tag> {
    vec![shorts(262, &[2]), shorts(277, &[samples]), shorts(284, &[planar])]
}

#[test]
fn an_absent_tile_or_strip_holds_no_data() {
    let tile = bytemuck::bytes_of(&[1.5_f32, 0.0, 2.5, 9.0]);
    let file = pages([3, 2], &[tiles(2), floats(), vec![text(42113, "-7")]].concat(), &[&[], tile], 1);
    assert_eq!(read(file.clone()).in_order(), [1.5, 2.5]);
    assert_survives_damage(&file, false);
    assert_eq!(read(pages([2, 2], &[shorts(278, &[1])], &[&[], &[3, 4]], 1)).in_order(), [3.0, 4.0]);
}

#[test]
fn tiles_of_every_plane_may_reach_beyond_the_page() {
    let tags = [tiles(2), vec![shorts(277, &[2]), shorts(284, &[2])]].concat();
    let file = pages([2, 3], &tags, &[&[9; 4], &[9; 4], &[1, 2, 3, 4], &[5, 6, 9, 9]], 1);
    assert_eq!(read_with(file, &array("1")).in_order(), counting(1..=6));
    let huge = [tiles(60_000), floats()].concat();
    assert_refused(pages([1, 1], &huge, &[&[1; 4]], 1), TooLarge, &["unpacks to more than"]);
}

#[test]
fn a_tile_of_lzw_may_reach_beyond_the_page() {
    // Codes of nine bits: a start, a 7, runs of two to eleven more, and the end. The last run spans two rows.
    let codes = [256, 7].into_iter().chain(258..=267).chain([257]);
    let bits = Vec::from_iter(codes.flat_map(|code: u16| (0..9).rev().map(move |bit| (code >> bit & 1) as u8)));
    let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len());
    let coded = Vec::from_iter(bits.chunks(8).map(byte));
    let file = pages([5, 8], &[tiles(8), vec![shorts(259, &[5])]].concat(), &[&coded], 1);
    assert_eq!(read(file).in_order(), [7.0; 40]);
}

#[test]
#[cfg(feature = "cli")]
fn a_decoders_panic_shows_only_as_our_error() {
    // The decoder's count of strips overflows.
    let tags = [rgb(3, 2), vec![(257, LONG, vec![0xff; 4]), shorts(278, &[1])]].concat();
    let folder = crate::support::program::Folder::new().with("a.tif", pages([1, 1], &tags, &[&[1]], 1));
    let error = String::from_utf8(folder.command("info a.tif").output().unwrap().stderr).unwrap();
    assert!(error.starts_with("error: a.tif is damaged") && !error.contains("panicked"), "{error}");
}

#[test]
fn resolution_is_spacing_unless_it_is_a_printers() {
    let grid = |[x, y]: [[u32; 2]; 2], unit: u16, description: &str| {
        let ratio = |tag: u16, ratio: [u32; 2]| (tag, RATIO, bytemuck::bytes_of(&ratio).to_vec());
        let tags = [ratio(282, x), ratio(283, y), shorts(296, &[unit]), text(270, description)];
        let grid = &read(pages([1, 1], &tags, &[&[1]], 2)).json()["grid"];
        json!([grid["spacing"], grid["unit"]])
    };
    let of_itk = [[u32::MAX, 84_546_601], [u32::MAX, 42_273_300]];
    assert_eq!(grid(of_itk, 2, ""), json!([[0.5, 0.25, 0.5], "mm"]));
    let per_centimetre = [[20_000, 1], [40_000, 1]];
    assert_eq!(grid(per_centimetre, 3, ""), json!([[0.5, 0.25, 0.5], "µm"]));
    for (resolution, unit) in [([[2, 1], [4, 1]], 2), (per_centimetre, 3)] {
        let told = r#"{"shape": [2, 1, 1], "spacing": 3, "unit": "um"}"#;
        assert_eq!(grid(resolution, unit, told), json!([[0.5, 0.25, 3.0], "um"]));
    }
    for (resolution, unit) in [([72, 1], 2), ([300, 1], 2), ([2835, 100], 3), ([5, 1], 1)] {
        assert_eq!(grid([resolution; 2], unit, ""), json!([[1.0, 1.0, 1.0], null]));
    }
}

#[test]
fn a_stand_in_among_floats_is_empty() {
    let file = pages([3, 1], &floats(), &[bytemuck::bytes_of(&[400.5_f32, -9999.0, 450.5])], 1);
    assert_eq!(read(file).in_order(), [400.5, 450.5]);
    let saturated = pages([2, 1], &[shorts(258, &[16])], &[&[7, 0, 255, 255]], 1);
    assert_eq!(read(saturated).in_order(), [7.0, 65_535.0]);
}

#[test]
fn an_array_keeps_its_axes_however_tifffile_tags_it() {
    let three = |bits: u16, description: &str| {
        let tags = [rgb(3, 2), vec![shorts(258, &[bits]), text(270, description)]].concat();
        read(pages([1, 1], &tags, &[&[1, 0], &[2, 0], &[3, 0]], 1))
    };
    assert_eq!(three(16, r#"{"shape": [3, 1, 1]}"#).in_order(), counting(1..=3));
    assert_eq!(three(8, r#"{"shape": [3, 1, 1], "axes": "ZYX"}"#).in_order(), counting(1..=3));
    assert_eq!(three(8, r#"{"shape": [3, 1, 1]}"#).voxels().len(), 1);
    let rows = pages([2, 3], &[text(270, r#"{"shape": [2, 4, 3, 2]}"#)], &[&[9, 1, 9, 2, 9, 3]], 8);
    let second = read_with(rows.clone(), &array("1"));
    assert_eq!((&second.json()["grid"]["shape"], second.in_order()), (&json!([3, 4, 2]), counting(1..=3).repeat(8)));
    assert_survives_damage(&rows, false);
}

#[test]
fn names_of_files_give_their_channels_and_times() {
    let name = |file: u8| format!("img_t{}_z{:02}_ch{:02}.tif", file / 6, file / 2 % 3, file % 2);
    let names = Vec::from_iter((0..12).map(name));
    let folder = |slices: usize| {
        let file = |value: u8| pages([1, 1], &[], &[&[value]], slices);
        Vec::from_iter(names.iter().map(String::as_str).zip((1..).map(file)))
    };
    let values =
        |files: &[(&str, Vec<u8>)], name: &str| read_among(files, "", &array(name)).map(|read| read.in_order());
    assert_eq!(values(&folder(1), "0"), Ok(vec![1.0, 3.0, 5.0]));
    assert_eq!(values(&folder(1), "1:1"), Ok(vec![8.0, 10.0, 12.0]));
    assert_eq!(values(&folder(2), "1:2"), Ok(vec![6.0; 2]));
    assert_eq!(values(&folder(2), "all:2"), Ok(vec![5.0; 2]));
    assert!(values(&folder(1)[..5], "0").unwrap_err().contains("more files for some"));
}

#[test]
fn a_map_in_degrees_has_true_proportions() {
    let keys = shorts(34735, &[1, 1, 0, 1, 1024, 0, 1, 2]);
    let tags = [doubles(33550, &[0.001, 0.001, 0.0]), doubles(33922, &[0.0, 0.0, 0.0, 10.0, 60.0, 0.0]), keys];
    let read = read(pages([1, 1], &tags, &[&[1]], 1));
    assert_eq!(read.voxels().cell_size().round().to_array(), [56.0, 111.0, 56.0]);
    let info = read.json();
    for figures in ["grid", "bounds"] {
        assert!((info[figures]["min"][1].as_f64().unwrap() - 59.999).abs() < 1e-9, "{info}");
    }
}

#[test]
fn gdal_scales_each_band_but_not_its_no_data() {
    let items = r#"<G><Item sample="1" role="offset">5</Item><Item sample="1" role="scale">0.5</Item></G>"#;
    let file = pages([2, 1], &[shorts(277, &[2]), text(42112, items), text(42113, "9")], &[&[1, 3, 9, 9]], 1);
    assert_eq!(["0", "1"].map(|band| read_with(file.clone(), &array(band)).in_order()), [[1.0], [6.5]]);
}

#[test]
fn a_band_after_the_colour_is_left_out_with_a_warning() {
    // Each pixel is stored as its difference from the last.
    let tags = [rgb(4, 1), vec![shorts(338, &[0]), shorts(317, &[2])]].concat();
    let read = read(pages([2, 1], &tags, &[&[10, 20, 30, 0, 1, 1, 1, 0]], 1));
    assert_eq!(read.voxels().get([1, 0, 0]).unwrap().color(), [11, 21, 31].into());
    assert!(read.0.report.warnings[0].contains("1 band"));
}

#[test]
fn a_faxs_black_is_one() {
    // A run of two white pixels and one of three black, the end of the row, and the end of the page.
    let coded: &[u8] = &[0b0010_1111, 0b0100_0000, 0b0000_0100, 0b0000_0000, 0b0100_0000];
    for photometric in [0, 1] {
        let tags = [shorts(258, &[1]), shorts(259, &[4]), shorts(262, &[photometric])];
        let fax = read(pages([8, 1], &tags, &[coded], 1));
        assert_eq!(fax.placed(), read(pages([8, 1], &tags[..1], &[&[0b0011_1000]], 1)).placed());
    }
    assert_refused(tiff_with("", 1, &[(266, 2)], &[1, 1]), Unsupported, &["reverse order"]);
}

#[test]
fn a_compression_that_is_not_read_is_named() {
    for (code, name) in [(34_925, "with LZMA"), (34_712, "with JPEG 2000"), (34_887, "with LERC"), (99, "method 99")] {
        assert_refused(tiff_with("", 1, &[(259, code)], &[1, 1]), Unsupported, &[name]);
    }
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
