//! Vendors' layouts, the roles of columns, and tables that are damaged or ambiguous.

use std::sync::{Arc, Mutex};

use gigacube::Color;
use gigacube::glam::{DVec3, Vec3, dvec3};
use gigacube::import::FaultKind::{Ambiguous, BadOption, Malformed, TooLarge, Unsupported};
use gigacube::import::{DecimalMark, LayerKind, ProgressCallback, ReadOptions};
use gigacube::scene::AttributeKind;
use serde_json::json;

use super::{assert_refused, assert_refused_with, read, read_with};

const TWO: [DVec3; 2] = [dvec3(5.0, 15.0, 25.0), dvec3(15.0, 15.0, 25.0)];

fn positioned(columns: [&str; 3]) -> ReadOptions {
    ReadOptions { position: Some(columns.map(String::from)), ..ReadOptions::default() }
}

#[test]
fn vendors_layouts_give_their_rows_and_no_others() {
    let tables = [
        "centroid_x,centroid_y,centroid_z,au\nVariable descriptions:,,,gold\nVariable types:,,,float\nVariable defaults:,,,-99\n5,15,25,1\n15,15,25,2",
        "centroid_x,centroid_y,centroid_z,au\nEast,North,Up,gold\ndouble,double,double,float\n0,0,0,-99\n5,15,25,1\n15,15,25,2",
        "# Model\n#   block size: 10 10 10\n#   minimum corner: 0, 10, 20, 0\nX,Y,Z,au\n5,15,25,1\n15,15,25,2",
        "Origin,0,10,20\nX,Y,Z,au\n5,15,25,1\n15,15,25,2",
        "# x y z au\n5.0e+00 1.5e+01 2.5e+01 1\n1.5e+01 1.5e+01 2.5e+01 2",
        "//X,Y,Z,au\n5,15,25,1\n15,15,25,2",
        "sep=;\nx;y;z;au\n5;15;25;1\n15;15;25;2\n;;;\n\x1a",
        "title, with 3 words\n4\nEasting\nNorthing\nElevation\nau\n  5.0 15.0 25.0 1\n 15.0 15.0 25.0 2",
        "grid\n1 2 1 1 5 15 25 10 10 10\nau\n1\n2",
        "\"x\" \"y\" \"z\" \"au\"\n\"1\" 5 15 25 1\n\"2\" 15 15 25 2",
        "x,y,z,au\n-,-,-,\n5 m,15 m,25 m,1%\n15 m,15 m,25 m,2%",
        "centroid_x,centroid_y,centroid_z,au\nEast,North,Up,gold\ndouble,double,double,float\n5,15,25,1\n15,15,25,2",
        "    x   y   z  au\n0   5  15  25   1\n1  15  15  25   2",
        "E,N,RL,au\n5,15,25,1\n15,15,25,2",
        "x,y,z,au,E,n\n5,15,25,1,2e9,0.3\n15,15,25,2,7e9,0.1",
        ",x,y,z,au\n0,5,15,25,1\n1,15,15,25,2",
        "x,y,z,au\n5,15,25,1\nx,y,z,au\n15,15,25,2",
        "x\t\ty\t\tz\tau\n5\t15\t25\t1\n15\t\t15\t25\t2",
        "x (m) y (m) z (m) au\n5 15 25 1\n15 15 25 2",
        "IJK,IX,IY,IZ,XC,YC,ZC,au\n7,0,1,2,5,15,25,1\n9,1,1,2,15,15,25,2",
        "x,y,z,xworld,yworld,zworld,au\n0,1,2,5,15,25,1\n1,1,2,15,15,25,2",
        "xmin,ymin,zmin,dx,dy,dz,au\n0,10,20,10,10,10,1\n10,10,20,10,10,10,2",
    ];
    for table in tables {
        println!("{table}");
        let read = read(table);
        assert_eq!(read.centers(), TWO);
        assert_eq!(read.numbers("au"), [Some(1.0), Some(2.0)]);
        assert_eq!(read.colored_by(), Some("au"));
        assert_eq!(read.0.report.box_size, Some([10.0; 3]));
    }
}

#[test]
fn without_a_header_row_numbers_and_indices_are_not_coordinates() {
    for table in ["5 15 25\n15 15 25", "1 5 15 25 0.5\n2 15 15 25 0.7", "a,5,15,25\nb,15,15,25", "2\n5 15 25\n15 15 25"]
    {
        assert_eq!(read(table).centers(), TWO, "{table}");
    }
    assert_eq!(read("3 1 2 35 15 25\n0 0 0 5 5 5\n1 2 2 15 25 25").centers()[0], dvec3(35.0, 15.0, 25.0));
}

#[test]
fn without_a_header_sizes_and_colors_are_told_apart() {
    assert_eq!(read("5 15 25 10 10 50\n15 15 25 10 10 50").0.report.box_size, Some([10.0, 10.0, 50.0]));
    let orange_and_blue = [Color::rgb(255, 128, 0), Color::rgb(0, 0, 255)];
    for table in [
        "5 15 25 255 128 0\n15 15 25 0 0 255",
        "5 15 25 1 0.5 0\n15 15 25 0 0 1",
        "5 15 25 200 255 128 0\n15 15 25 90 0 0 255",
        "5 15 25 255 128 0 255\n15 15 25 0 0 255 255",
        "5 15 25 10 10 10 255 128 0\n15 15 25 10 10 10 0 0 255",
        "Blue,x,y,z,Red,Green\n0,5,15,25,65535,32768\n65280,15,15,25,0,0",
        "colour,x,y,z\n#ff8000,5,15,25\n#0000ff,15,15,25",
    ] {
        let read = read(table);
        assert_eq!(
            (read.centers(), read.colors(), read.colored_by()),
            (TWO.into(), orange_and_blue.into(), None),
            "{table}"
        );
    }
    assert_eq!(read("5 15 25 0.6 0.8 0\n15 15 25 0 0 1").0.report.color_columns, None);
}

#[test]
fn without_a_header_what_could_mean_more_gives_a_warning() {
    let warning = |table| read(table).0.report.warnings.concat();
    assert!(warning("0,1,2\n0.5,7.5,2.5").starts_with("line 1 is read as a box"));
    assert!(warning("5 15 25 1.5 2 7\n9 15 25 3.1 4 2").ends_with("`box_size=col3,col4,col5`"));
}

#[test]
fn lone_zinc_is_the_metal() {
    let read = read("XC,YC,ZC,ZINC\n5,15,25,0.3\n15,15,25,0.4");
    assert_eq!((read.colored_by(), read.0.report.box_size), (Some("ZINC"), Some([10.0; 3])));
}

#[test]
fn options_overrule_the_file() {
    let table = "id,a,b,c,w,dx,dy,dz\n1,5,15,25,2,1,1,1\n2,15,15,25,3,1,1,1";
    assert_refused(table, Ambiguous, &["file has no position columns among: id, a, b, c", "`position=a,b,c`"]);
    assert_eq!(read_with(table, &positioned(["A", "2", "c"])).centers(), TWO);
    assert_refused_with(table, &positioned(["a", "b", "q"]), BadOption, &["no column \"q\"", "id, a, b"]);
    let sized = |size: &str| {
        let options = ReadOptions { box_size: Some(size.parse().unwrap()), ..positioned(["a", "b", "c"]) };
        read_with(table, &options).boxes().sizes.get(1)
    };
    assert_eq!(
        [sized("4"), sized("4,5,6"), sized("w"), sized("w,dy,w")],
        [Vec3::splat(4.0), Vec3::new(4.0, 5.0, 6.0), Vec3::splat(3.0), Vec3::new(3.0, 1.0, 3.0)]
    );
    let without = ReadOptions { empty: Some(-99.0), ..ReadOptions::default() };
    assert_eq!(read_with("x,y,z,au\n-99,0,0,-99\n1,0,0,2", &without).numbers("au"), [None, Some(2.0)]);
}

#[test]
fn ambiguous_tables_name_the_option_that_settles_them() {
    assert_refused(
        "x,y,z,east,north,rl\n5,5,5,900.5,70,1\n7,3,5,901.7,80,1",
        Ambiguous,
        &["x,y,z and east,north,rl", "`position`"],
    );
    assert_refused("x,y,z,X\n1,2,3,9\n2,2,3,4\n3,2,3,7", Ambiguous, &["two columns named \"x\"", "`position`"]);
    let table = "x\ty\tz\n1,250\t2\t3\n";
    assert_refused(table, Ambiguous, &["line 2", "\"1,250\"", "`decimal=comma`"]);
    let first = |mark| read_with(table, &ReadOptions { decimal: Some(mark), ..ReadOptions::default() }).centers()[0].x;
    assert_eq!([first(DecimalMark::Point), first(DecimalMark::Comma)], [1250.0, 1.25]);
    assert_refused("x;y;z\n10.550;100.555;405", Ambiguous, &["\"10.550\"", "`decimal=comma`"]);
    assert_refused("id,x,y,z\n1,1,2,3\n2,4,5,6\nTotal,50,70,90", Ambiguous, &["line 4", "sums up"]);
    assert_refused("x;y;z\n1.250;2,5;3\n", Ambiguous, &["\"1.250\"", "`decimal=comma`"]);
}

#[test]
fn spreadsheets_spellings_of_a_number_give_that_number() {
    for row in [
        "\"-1,234.5\",0,0",
        "-1.234,5;0;0",
        "-1\u{a0}234,5;0;0",
        "\u{2212}1234.5,0,0",
        "(1234.5),0,0",
        "1234.5-,0,0",
        "-1.2345D+03,0,0",
    ] {
        let header = if row.contains(';') { "x;y;z" } else { "x,y,z" };
        assert_eq!(read(format!("{header}\n{row}")).centers()[0].x, -1234.5, "{row}");
    }
}

#[test]
fn a_bad_row_is_never_dropped() {
    let cases = [
        ("x,y,z\nn/a,2,3\n4,5,6", "line 2: column \"x\" holds \"n/a\", which is not a position"),
        ("x,y,z\n1,2,3\n#DIV/0!,5,6", "line 3: column \"x\" holds \"#DIV/0!\""),
        ("x,y,z\n1,2,3\n4,5,6\n#####,5,6", "line 4: column \"x\" holds \"#####\""),
        ("x,y,z,au\nlost,lost,lost,5\n4,5,6,1\n5,5,6,1", "line 2: column \"x\" holds \"lost\""),
        ("x,y,z\n1,2,3\n4,,6", "line 3: column \"y\" holds nothing"),
        ("x,y,z\n1,2,3\n4,5,inf", "line 3: column \"z\" holds \"inf\""),
        ("x,y,z\n1,2,3\n4,5,1e30", "line 3: column \"z\" holds \"1e30\""),
        ("x,y,z,au\n1,2,3,1,5\n4,5,6,2,5", "line 2: the row has 5 cells and the table 4 columns"),
        ("x,y,z,au\n1,2,3,1\n4,5,6", "line 3: the row has 3 cells and the table 4 columns, so column \"au\""),
        ("oops 2 3 4\n5 5 6 7\n7 8 9 1\n3 1 1 1", "line 1: column \"col0\" holds \"oops\""),
        ("1 2\n4 5 6\n7 8 9", "line 1: the row has 2 cells"),
        ("x,y,z,a\n1,2,3,\"open\n4,5,6,\"shut\"", "line 2: a quote opens here"),
        ("x,y,z,dx,dy,dz\n1,2,3,1,1,1\n1,2,3,1,-1,1", "line 3: column \"dy\" holds \"-1\", which is not a size"),
        ("x0,y0,z0,x1,y1,z1\n0,0,0,1,-1,1", "line 2: column \"y1\" is less than column \"y0\""),
        ("x,y,z,r,g,b\n1,2,3,9,9,9\n2,2,3,9,300,9", "line 3: column \"g\" holds \"300\""),
    ];
    cases.into_iter().for_each(|(table, phrase)| assert_refused(table, Malformed, &[phrase]));
}

#[test]
fn words_late_in_a_column_make_codes_categories_and_leave_gaps_in_measurements() {
    let rows: String = (0..50_000).map(|row| format!("{row},0,0,007,0.5\n")).collect();
    let read = read(format!("x,y,z,zone,au\n{rows}-1,0,0,7b,<0.01\n"));
    assert_eq!(read.labels("zone")[49_999..], [Some("007"), Some("7b")]);
    assert_eq!(read.numbers("au")[49_999..], [Some(0.5), None]);
    let report = read.0.report.to_string();
    assert!(report.contains("\"7b\" on line 50002") && report.contains("\"<0.01\" on line 50002"), "{report}");
}

#[test]
fn labels_that_look_like_comments_or_gaps_are_kept() {
    let read = read("name,x,y,z\n#1,1,0,0\n# a note\n\"NA\",2,0,0\nNA,3,0,0\nNone,4,0,0\ne\u{301},5,0,0\n\u{e9},6,0,0");
    assert_eq!(read.labels("name"), [Some("#1"), Some("NA"), None, Some("None"), Some("é"), Some("é")]);
}

#[test]
fn one_label_spelt_two_ways_gives_a_warning() {
    let read = read("x,y,z,rock\n1,0,0,Ore\n2,0,0,ORE.\n3,0,0,wet\u{a0}sand\n4,0,0,wet sand");
    assert_eq!(read.labels("rock")[2..], [Some("wet sand"); 2]);
    assert_eq!(read.0.report.warnings, [r#"column "rock" has both "ORE." and "Ore", which are two categories"#]);
}

#[test]
fn windows_1252_symbols_are_decoded() {
    let read = read(b"x,y,z,t/m\xb3,\xb5g,\x80,\xe9,\xb0C\n1,2,3,4,5,6,7,8");
    assert_eq!(read.names(), ["t/m³", "µg", "€", "é", "°C"]);
}

#[test]
fn default_range_leaves_out_huge_penalties() {
    let value = |row: u32| if row.is_multiple_of(3) { -5.7e19 } else { f64::from(row % 7) };
    let rows: String = (0..700).map(|row| format!("{row},0,0,{}\n", value(row))).collect();
    let info = read(format!("x,y,z,au\n{rows}")).0.layers[0].content.attributes().remove(0);
    assert_eq!(info.kind, AttributeKind::Number { range: [-5.7e19, 6.0], typical: [0.0, 6.0] });
}

#[test]
fn what_is_no_table_or_beyond_a_limit_is_refused() {
    assert_refused("", Malformed, &["file is empty"]);
    assert_refused("x,y,z\n", Malformed, &["no rows"]);
    assert_refused("Dear Ann,\nhere is the model.", Unsupported, &["no rows of coordinates"]);
    assert_refused(b"\x7fELF\x02\x01\x01\0\0\0\0\0", Unsupported, &["not text"]);
    assert_refused(b"7z\xbc\xaf", Unsupported, &["archive", "unpack"]);
    let foreign = gigacube::import::read_bytes("castle.VOX", "Not found".into(), &ReadOptions::default());
    assert_eq!(foreign.unwrap_err().to_string(), "castle.VOX is not a MagicaVoxel file: it does not start like one");
    assert_refused("1,".repeat(20_000), TooLarge, &["columns", "16384"]);
    assert_refused(format!("x,y,z\n1,2,3\n{}", "7".repeat(3 << 20)), TooLarge, &["line 3", "1 MiB"]);
    assert_refused(format!("x,y,z\n{}{}", "1,2,3\n".repeat(400_000), "7".repeat(3 << 20)), TooLarge, &["line 400002"]);
}

#[test]
fn names_from_a_file_stay_plain_text() {
    let read = read("x,y,z,\"a\x1b[2J\"\"b\",a\u{202e}\n1,2,3,\x1b]0;hi\x07,1");
    let text = read.0.info().to_string();
    assert!(text.contains("a\\u{1b}[2J\"b") && !text.contains(['\x1b', '\x07', '\u{202e}']), "{text}");
    assert_eq!(read.json()["attributes"][0]["name"], "a\x1b[2J\"b");
    assert_refused("x,y,z\n1,\x1b[2J,3", Malformed, &["\"\\u{1b}[2J\""]);
}

#[test]
fn info_has_the_files_own_figures() {
    let read = read("x,y,z,dx,dy,dz,grade,rock\n0.05,0.05,0.05,0.1,0.1,0.1,0.1,ore\n0.35,0.05,0.05,0.1,0.1,0.1,7.5,");
    let expected = json!({
        "format": "table", "kind": "boxes", "count": 2,
        "bounds": {"min": [0.0, 0.0, 0.0], "max": [0.4, 0.1, 0.1]},
        "centers": {"min": [0.05, 0.05, 0.05], "max": [0.35, 0.05, 0.05]},
        "position_columns": ["x", "y", "z"], "size_columns": ["dx", "dy", "dz"],
        "box_size": [0.1, 0.1, 0.1], "rotation_z": 0.0, "color_by": "grade",
        "attributes": [
            {"name": "grade", "kind": "number", "missing": 0, "min": 0.1, "max": 7.5},
            {"name": "rock", "kind": "category", "missing": 1, "categories": {"ore": 1}},
        ],
    });
    assert_eq!(read.json(), expected);
}

#[test]
fn a_regular_table_becomes_voxels_in_its_own_place() {
    let voxels = ReadOptions { kind: Some(LayerKind::Voxels), ..ReadOptions::default() };
    let read = read_with("x,y,z,rock\n105,15,2.5,a\n115,15,2.5,b\n135,25,7.5,b", &voxels);
    assert_eq!(read.voxels().bounds(), gigacube::Bounds::new([100.0, 10.0, 0.0], [140.0, 30.0, 10.0]));
    assert_eq!(read.json()["attributes"][0]["categories"], json!({"a": 1, "b": 2}));
    assert_refused_with("x,y,z\n1,1,1\n2,1,1\n1,1,1", &voxels, BadOption, &["line 4", "line 2", "`voxel_size`"]);
    assert_refused_with("x,y,z,size\n1,1,1,1\n2.5,1,1,1", &voxels, BadOption, &["line 3", "off the grid"]);
    assert_refused_with("x,y,z,size\n1,1,1,1\n2,1,1,2", &voxels, BadOption, &["differ in size"]);
}

#[test]
fn progress_rises_to_the_files_length() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let progress = Some(ProgressCallback::new(move |progress| log.lock().unwrap().push(progress.done)));
    let table = "1.5,2,3\n".repeat(500_000);
    read_with(table.clone(), &ReadOptions { progress, ..ReadOptions::default() });
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 10 && seen.last() == Some(&(table.len() as u64)), "{seen:?}");
}
