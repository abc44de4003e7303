//! Text that is laid out otherwise than as named rows of X, Y and Z, and files of formats that have no reader.

use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Ambiguous, Malformed, Unsupported};
use gigacube::import::{ReadOption, ReadOptions, Spelling, read_bytes};
use gigacube::{Bounds, Color};

use super::{assert_refused, read};

#[test]
fn positions_are_found_under_looser_names() {
    let headers = [
        "XCOLLAR,YCOLLAR,ZCOLLAR",
        "collar_x,collar_y,collar_rl",
        "Easting_MGA,Northing_MGA,RL",
        "\"X, m\",\"Y, m\",\"Z, m\"",
        "X_UTM33,Y_UTM33,Ground elevation",
        "Easting,Northing,H",
    ];
    for header in headers {
        assert_eq!(read(format!("{header},v\n1,2,3,9")).centers(), [dvec3(1.0, 2.0, 3.0)], "{header}");
    }
    assert_eq!(read("vel_x,vel_y,vel_z,hitX,hitY,hitZ\n9,9,9,1,2,3").centers(), [dvec3(1.0, 2.0, 3.0)]);
    assert_refused("startx,starty,startz,endx,endy,endz\n1,2,3.5,4,5,9.5\n7,1,2.5,3,3,1", Ambiguous, &["two sets"]);
}

#[test]
fn a_depth_runs_downward() {
    assert_eq!(read("x,y,Depth (m)\n1,2,3").centers(), [dvec3(1.0, 2.0, -3.0)]);
    assert_eq!(read("x,y,depth\n1,2,-3").centers(), [dvec3(1.0, 2.0, -3.0)]);
    assert_eq!(read("x,y,depth,RL\n1,2,3,400").centers(), [dvec3(1.0, 2.0, 400.0)]);
}

#[test]
fn rows_with_no_z_lie_at_zero() {
    let tables = [
        "x,y,lead\n1.5,2,7\n3,4,8\n5,1,9",
        "Easting;Northing;rock\n1,5;2;a\n3;4;b\n5;1;a",
        "x y\n1.5 2\n3 4\n5 1",
        "1.5 2\n3 4\n5 1",
        "soil\n2\nXlocation\nYlocation\n1.5 2\n3 4\n5 1",
    ];
    for table in tables {
        assert_eq!(
            read(table).centers(),
            [dvec3(1.5, 2.0, 0.0), dvec3(3.0, 4.0, 0.0), dvec3(5.0, 1.0, 0.0)],
            "{table}"
        );
    }
}

#[test]
fn gslib_grids_take_their_shape_from_either_line() {
    let unit = Bounds::new([0.0; 3], [3.0, 2.0, 1.0]);
    let placed = Bounds::new([100.0, 200.0, 10.0], [130.0, 220.0, 14.0]);
    let headers = [
        ("3 2 1\n1", unit),
        ("3 2\n1", unit),
        ("image (3x2x1)\n1", unit),
        ("image\n1 3 2 1", unit),
        ("image\n1 3 2 1 105 205 12 10 10 4 1", placed),
        ("3 2 1 10 10 4 100 200 10\n1", placed),
    ];
    for (header, bounds) in headers {
        let read = read(format!("{header}\nfacies\n0\n1\n2\n3\n4\n5\n"));
        assert_eq!(read.boxes().bounds(), bounds, "{header}");
        assert!(read.centers()[1].x > read.centers()[0].x && read.centers()[3].y > read.centers()[0].y);
    }
    assert_refused("image\n1 3 2 1\nv\n1\n2\n3\n4", Malformed, &["3 × 2 × 1 cells", "4 rows"]);
    assert_refused("image\n1\nv\n1\n2\n3\n4", Ambiguous, &["nx ny nz"]);
    assert_eq!(read("holes\n3\nx\ny\nz\n1,2,3\n4,5,6").centers()[1], dvec3(4.0, 5.0, 6.0));
}

#[test]
fn each_realization_is_an_attribute() {
    let read = read("runs\n2 2 1 1\nau\ncu\n1 10\n2 20\n3 30\n4 40\n");
    assert_eq!(
        (read.names(), read.colored_by()),
        (["au_1", "cu_1", "au_2", "cu_2"].map(String::from).into(), Some("au_1"))
    );
    assert_eq!(read.numbers("cu_2"), [Some(30.0), Some(40.0)]);
}

#[test]
fn every_scan_of_a_pts_file_is_read() {
    let read = read("2\n1 2 3 -800 255 0 0\n4 5 6 90 0 255 0\n1\n7 8 9 12 0 0 255\n");
    assert_eq!((read.centers()[2], read.colors()[2]), (dvec3(7.0, 8.0, 9.0), Color::rgb(0, 0, 255)));
    assert_refused("1 2 3\n4 5 6\n1\n7 8 9\n", Malformed, &["line 3"]);
}

#[test]
fn a_packed_color_is_unpacked() {
    for word in ["16744448", "4294934528", "-32768", &format!("{:e}", f32::from_bits(0xff_8000))] {
        assert_eq!(read(format!("x,y,z,rgb\n1,2,3,{word}")).colors(), [Color::rgb(255, 128, 0)], "{word}");
    }
}

fn matrix(rows: u32, columns: u32, mut value: impl FnMut(f64, f64) -> f64) -> String {
    let mut line = |row: u32| {
        (0..columns).map(|column| format!("{:.2}", value(row.into(), column.into()))).collect::<Vec<_>>().join(",")
    };
    (0..rows).map(|row| line(row) + "\n").collect()
}

#[test]
fn a_matrix_is_one_cell_for_each_value() {
    let hill = |row: f64, column: f64| 400.0 + 0.7 * row + 8.0 * (column / 4.0).sin();
    for (rows, columns) in [(12, 16), (5, 6), (300, 40)] {
        let read = read(matrix(rows, columns, hill));
        assert_eq!(read.boxes().bounds(), Bounds::new([0.0; 3], [rows.into(), columns.into(), 1.0]));
        assert_eq!(read.numbers("value")[columns as usize], Some(400.7));
    }
    let with_holes = read(matrix(12, 16, |row, column| if row + column < 3.0 { -9999.0 } else { hill(row, column) }));
    assert_eq!(with_holes.numbers("value")[..2], [None, None]);
    let rng = &mut fastrand::Rng::with_seed(0);
    assert_refused(matrix(30, 30, |_, _| rng.f64()), Ambiguous, &["matrix"]);
    assert_refused(matrix(30, 6, |_, _| 100.0 + rng.f64()), Ambiguous, &["matrix"]);
    assert_eq!(read(matrix(30, 6, |_, _| rng.f64())).0.report.count, 30);
    assert_eq!(
        read(matrix(30, 40, |_, column| if column < 3.0 { 100.0 * rng.f64() } else { rng.f64() })).0.report.count,
        30
    );
}

#[test]
fn a_format_with_no_reader_is_named() {
    let files: [(&[u8], &str); _] = [
        (b"ncols 3\nnrows 1\ncellsize 1\n1 2 3\n", "Esri"),
        (b"[[1, 2, 3],\n[4, 5, 6]]", "JSON"),
        (b"SQLite format 3\0", "SQLite"),
    ];
    for (file, name) in files {
        assert_refused(file, Unsupported, &[name, "which gigacube does not read"]);
    }
    assert_eq!(read("kind x y z\nsolid 1 2 3\nv 4 5 6\nf 7 8 9").0.report.count, 3);
}

#[test]
fn the_caller_spells_the_options_that_a_message_names() {
    let table = "a,b,c\n1,2,3";
    let plain = read_bytes("file", table.into(), &ReadOptions::default()).unwrap_err();
    assert_eq!(plain.fault.option(), Some(ReadOption::Position));
    assert!(plain.to_string().ends_with("for example `position=a,b,c`"), "{plain}");
    let spelling = Spelling(|option, value| format!("<{} {}>", option.name(), value.unwrap_or("")));
    let spelt = read_bytes("file", table.into(), &ReadOptions { spelling, ..ReadOptions::default() }).unwrap_err();
    assert!(spelt.to_string().ends_with("for example <position a,b,c>"), "{spelt}");
}

#[test]
fn longitude_and_latitude_are_drawn_in_metres() {
    let read = read("lat,lon,elevation\n60,10,5\n60.001,10.001,7");
    let way = read.centers()[1] - read.centers()[0];
    assert!(way.abs_diff_eq(dvec3(55.8, 111.41, 2.0), 0.01), "{way}");
    assert_eq!(read.json()["centers"]["min"], serde_json::json!([10.0, 60.0, 5.0]));
    assert_eq!(super::read("lat,lon,x,y,z\n60,10,1,2,3").centers(), [dvec3(1.0, 2.0, 3.0)]);
}
