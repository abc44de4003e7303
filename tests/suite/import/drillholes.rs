//! Drillholes.

use std::f64::consts::FRAC_PI_2;

use gigacube::glam::{DVec3, dvec3};
use gigacube::import::FaultKind::Ambiguous;
use gigacube::import::{DipSign, ReadOptions};
use gigacube::session::Source;
use parquet::basic::Compression;

use super::containers::{gzip, zip};
use super::surfaces::segments;
use super::typed::{batch, floats, parquet};
use super::workbooks::workbook;
use super::{Read, assert_refused, read, read_with};

const COLLARS: &str = "Hole ID,Easting,Northing,RL,Type\n007,450000,7000000,300,DD\nB1,450100,7000000,310,RC\n";
/// The first hole turns by a quarter of a circle, from straight down to east.
const SURVEYS: &str = "Hole ID,Depth,Azimuth,Dip\n007,100,90,0\n007,0,,-90\nB1,10,0,-30\n";
const ASSAYS: &str = "Hole ID,From,To,Au\n007,0,50,0.5\n007,50,100,NS\n007,100,110,<0.01\nB1,0,2,2.5\nB1,2,4,1.5\n";

pub fn holes(collars: &str, surveys: &str, assays: &str) -> Vec<u8> {
    zip(&[("1.csv", assays), ("2.csv", collars), ("3.csv", surveys)])
}

pub fn usual() -> [&'static str; 3] {
    [COLLARS, SURVEYS, ASSAYS]
}

#[track_caller]
fn assert_placed(read: &Read) {
    let collar = dvec3(450_000.0, 7_000_000.0, 300.0);
    let radius = 100.0 / FRAC_PI_2;
    let on_arc = |turn: f64| collar + radius * dvec3(1.0 - turn.cos(), 0.0, -turn.sin());
    let wanted = [
        on_arc(FRAC_PI_2 / 2.0),
        on_arc(FRAC_PI_2),
        on_arc(FRAC_PI_2) + 10.0 * DVec3::X,
        dvec3(450_100.0, 7_000_001.732, 309.0),
    ];
    for ([_, end], wanted) in segments(&read.0.layers[0]).into_iter().zip(wanted) {
        assert!(end.abs_diff_eq(wanted, 2e-3), "{end} is not {wanted}: {}", read.0.report);
    }
}

#[test]
fn intervals_lie_on_the_arcs_between_surveys() {
    let read = read(holes(COLLARS, SURVEYS, ASSAYS));
    assert_placed(&read);
    assert_eq!(read.numbers("Au"), [Some(0.5), None, None, Some(2.5), Some(1.5)]);
    assert_eq!(
        [read.labels("Hole ID")[0], read.labels("Type")[3], read.colored_by()],
        [Some("007"), Some("RC"), Some("Au")]
    );
}

#[test]
fn the_tables_may_be_written_in_many_ways() {
    assert_placed(&read(holes(COLLARS, &SURVEYS.replace('-', ""), ASSAYS)));
    assert_placed(&read(holes(COLLARS, "well,md,azi,inc\n7,0,0,0\n7,100,90,90\nb1,0,0,60\n", ASSAYS)));
    let german =
        format!("Proben 2026\n\n{}", ASSAYS.replace(',', ";").replace('.', ",").replace("Au\n", "Au\n;m;m;g/t\n"));
    assert_placed(&read(holes(COLLARS, SURVEYS, &german)));
    assert_placed(&read(workbook(&[
        ("Assay", &ASSAYS.replace('<', "&lt;")),
        ("Collar", COLLARS),
        ("Survey", SURVEYS),
    ])));
    let typed = batch([("bhid", floats([7.0])), ("from", floats([0.0])), ("to", floats([50.0]))]);
    let files =
        [("a.parquet", parquet(&typed, Compression::SNAPPY)), ("b.csv.gz", gzip(COLLARS)), ("c.txt", SURVEYS.into())];
    assert_placed(&read(zip(&files)));
}

#[test]
fn an_option_says_which_way_dips_point() {
    let options = ReadOptions { dip: Some(DipSign::PositiveDown), ..ReadOptions::default() };
    assert_eq!(segments(&read_with(holes(COLLARS, SURVEYS, ASSAYS), &options).0.layers[0])[3][1].z, 311.0);
    let mixed = read(holes(COLLARS, &SURVEYS.replace("-30", "30"), ASSAYS));
    assert!(mixed.0.report.warnings.concat().contains("1 hole goes up"), "{}", mixed.0.report);
}

#[test]
fn a_message_names_each_hole_that_is_wrong() {
    let read = read(holes(COLLARS, &SURVEYS.replace("B1", "B2"), &format!("{ASSAYS}X9,0,1,1\nB1,3,5,1\nB1,9,8,1\n")));
    let warnings = read.0.report.warnings.join("\n");
    for words in [
        "no collar, and is left out: \"X9\"",
        "no collar, and is left out: \"B2\"",
        "straight down: \"B1\"",
        "overlap: \"B1\" (line 8) at 3",
        "backward, and is left out: \"B1\" (line 9)",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
    assert_eq!((read.0.report.count, read.centers()[6]), (6, dvec3(450_100.0, 7_000_000.0, 306.0)));
    assert_refused(holes(&format!("{COLLARS}B1,1,2,3,RC\n"), SURVEYS, ASSAYS), Ambiguous, &["2.csv, line 4", "\"B1\""]);
    assert_refused(SURVEYS.replace(",,", ",0,"), Ambiguous, &["together with their collars"]);
}

#[test]
fn each_table_of_intervals_is_a_layer_and_with_none_the_traces_are() {
    let rocks = "holeid,from,to,rock\nB1,0,4,granite\nB1,4,6,shale\n";
    let both =
        read(zip(&[("assay.csv", ASSAYS), ("collar.csv", COLLARS), ("litho.csv", rocks), ("survey.csv", SURVEYS)]))
            .json();
    assert_eq!([&both["layers"][1]["name"], &both["layers"][1]["color_by"]], ["litho.csv", "rock"]);
    let traces = read(zip(&[("collar.csv", "hole,x,y,z,eoh\nB1,0,0,0,30\n"), ("survey.csv", SURVEYS)]));
    assert_eq!(segments(&traces.0.layers[0])[1][1], dvec3(0.0, 25.981, -15.0));
}

#[test]
fn only_the_tables_of_holes_are_gathered_into_one_input() {
    let folder = tempfile::tempdir().unwrap();
    let placed = format!("x,y,z,holeid\n{}", "1,2,3,B1\n".repeat(20));
    let paths =
        [("p.csv", &*placed), ("a.csv", ASSAYS), ("b.csv", "x,y,z\n1,2,3"), ("c.csv", COLLARS), ("s.csv", SURVEYS)]
            .map(|(name, text)| {
                std::fs::write(folder.path().join(name), text).unwrap();
                folder.path().join(name)
            });
    let [placed, assays, blocks, collars, surveys] = paths.clone();
    let gathered = Source::gather(paths.map(Source::File));
    assert_eq!(gathered, [Source::File(placed), Source::Files(vec![assays, collars, surveys]), Source::File(blocks)]);
    assert_placed(&Read(gigacube::import::read_together(gathered[1].paths(), &ReadOptions::default()).unwrap()));
    assert_placed(&Read(gigacube::import::read(folder.path(), &ReadOptions::default()).unwrap()));
}

#[test]
fn each_table_may_be_a_workbook_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let more = String::from_iter((4..100).map(|top| format!("B1,{top},{},1\n", top + 1)));
    let assays = ASSAYS.replace('<', "&lt;") + &more + "\nChecked";
    let paths = [("a.xlsx", &*assays), ("b.xlsx", COLLARS), ("c.xlsx", SURVEYS)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), workbook(&[("Sheet1", text)])).unwrap();
        folder.path().join(name)
    });
    assert_eq!(gigacube::import::sets_among(&paths), [[0, 1, 2]]);
    let read = Read(gigacube::import::read_together(&paths, &ReadOptions::default()).unwrap());
    assert_placed(&read);
    assert_eq!(read.0.report.count, 101);
    assert!(read.0.report.warnings.concat().ends_with("left out: A104"), "{}", read.0.report);
}

/// `table` under another header.
fn headed(table: &str, header: &str) -> String {
    format!("{header}\n{}", table.split_once('\n').unwrap().1)
}

fn end_of(read: &Read, interval: usize) -> DVec3 {
    segments(&read.0.layers[0])[interval][1]
}

#[test]
fn columns_are_known_by_a_word_of_their_names() {
    for names in [
        "Depth,Azimuth_MGA,Dip_Angle",
        "SURV_DEPTH,Azi_Mag,Dip",
        "Depth_To,Orig_Azimuth,Orig_Dip",
        "To,GRIDAZIMUTH,Dip",
        "Length,Direction,Dip",
    ] {
        assert_placed(&read(holes(COLLARS, &headed(SURVEYS, &format!("Hole,{names}")), ASSAYS)));
    }
    for names in ["DH_Hole,MGA_E,MGA_N,RL,Type", "DDH_ID,mE,mN,mRL,Type", "DrillholeNo,East,North,AHD,Type"] {
        assert_placed(&read(holes(&headed(COLLARS, names), SURVEYS, ASSAYS)));
    }
    assert_placed(&read(holes(COLLARS, SURVEYS, &headed(ASSAYS, "Hole,Assay_From,Assay_To,A"))));
    assert_placed(&read(holes(COLLARS, SURVEYS, "Hole,From,Length\n7,0,50\n7,50,50\n")));
    let dated = "Hole,X,Y,Z,Start,End\n7,450000,7000000,300,2020-01-01,2020-01-05\n";
    assert_placed(&read(holes(dated, SURVEYS, "Hole,From,To\n7,0,50\n")));
    let level = read(holes(&COLLARS.replace("RL", "Rig"), SURVEYS, ASSAYS));
    assert_eq!(end_of(&level, 3).z, -1.0);
    level.assert_warns("no column for Z");
}

#[test]
fn one_table_may_hold_both_collars_and_surveys() {
    let both = "Hole,X,Y,Z,Depth,Azimuth,Dip\n7,450000,7000000,300,0,0,-90\n7,450000,7000000,300,100,90,0\n";
    assert_placed(&read(zip(&[("collar_survey.csv", both), ("a.csv", "Hole,From,To\n7,0,50\n7,50,100\n")])));
}

#[test]
fn the_map_grid_is_taken_unless_another_is_chosen_and_azimuths_follow_it() {
    let collars = "Hole,Local_East,Local_North,Local_RL,NAT_East,NAT_North,NAT_RL\nA,10,20,30,1000,2000,300\n";
    let surveys = "Hole,Depth,Azi_Mag,Az_True,Local_Azimuth,NAT_Azimuth,Dip\nA,0,270,180,0,90,0\n";
    let file = holes(collars, surveys, "Hole,From,To\nA,0,10\n");
    let usual = read(file.clone());
    assert_eq!(end_of(&usual, 0), dvec3(1010.0, 2000.0, 300.0));
    usual.assert_warns("by NAT_East,NAT_North,NAT_RL, and not by Local_East,Local_North,Local_RL");
    let position = Some(["Local_East", "Local_North", "Local_RL"].map(String::from));
    assert_eq!(
        end_of(&read_with(file, &ReadOptions { position, ..ReadOptions::default() }), 0),
        dvec3(10.0, 30.0, 30.0)
    );
    let no_grid = holes(collars, "Hole,Depth,Azi_Mag,Az_True,Dip\nA,0,270,180,0\n", "Hole,From,To\nA,0,10\n");
    assert_eq!(end_of(&read(no_grid), 0), dvec3(1000.0, 1990.0, 300.0));
}

#[test]
fn degrees_and_feet_become_metres() {
    let surveys = "Hole,Depth,Azimuth,Dip\nA,0,90,0\n";
    let degrees = read(holes("Hole,Longitude,Latitude,RL\nA,0.01,0,300\n", surveys, "Hole,From,To\nA,0,100\n"));
    assert_eq!(end_of(&degrees, 0), dvec3(1213.195, 0.0, 300.0));
    assert!(degrees.0.report.stretch.is_some());
    let feet = read(holes("Hole,East_m,North_m,RL (ft)\nA,0,0,10\n", surveys, "Hole,From_ft,To_ft\nA,0,100\n"));
    assert_eq!((end_of(&feet, 0), feet.numbers("To_ft")), (dvec3(30.48, 0.0, 3.048), vec![Some(100.0)]));
}

#[test]
fn a_wrong_survey_or_a_far_collar_is_named() {
    read(holes(COLLARS, &format!("{SURVEYS}B1,20,0,30\n"), ASSAYS)).assert_warns("\"B1\" at 20");
    let far = read(holes(&format!("{COLLARS}C,0,0,0,RC\n"), SURVEYS, &format!("{ASSAYS}C,0,1,1\n")));
    far.assert_warns("far from the rest: \"C\" (line 4)");
    assert_eq!(far.boxes().sizes.get(0).y, read(holes(COLLARS, SURVEYS, ASSAYS)).boxes().sizes.get(0).y);
}

#[test]
fn structures_and_empty_tables_are_left_out() {
    let planes = "Hole,Depth,Type,Dip,DipDir\nB1,1,vein,45,120\n";
    for other in [planes, "Hole,Depth,Dip,Azimuth\nB1,1,45,120\n", "Hole,From,To,Rock\n"] {
        let tables = [("a", &*ASSAYS.replace('<', "")), ("c", COLLARS), ("survey", SURVEYS), ("other", other)];
        for read in [read(zip(&tables)), read(workbook(&tables))] {
            assert_placed(&read);
            read.assert_warns("other has");
        }
    }
    assert_eq!(end_of(&read(holes(COLLARS, planes, ASSAYS)), 3), dvec3(450_100.0, 7_000_000.0, 308.0));
}

#[test]
fn a_word_in_the_place_of_a_number_is_missing() {
    let [collars, surveys, assays] =
        [[COLLARS, "C,TBA,TBA,TBA,RC\n"], [SURVEYS, "B1,20,NS,-30\n"], [ASSAYS, "B1,4,EOH,\n"]];
    let read = read(holes(&collars.concat(), &surveys.concat(), &assays.concat()));
    assert_placed(&read);
    assert_eq!(read.numbers("To")[4..], [Some(4.0), None]);
    ["\"C\" (line 4)", "\"B1\" (line 5)", "\"B1\" (line 7)"].into_iter().for_each(|words| read.assert_warns(words));
}

#[test]
fn a_refusal_names_the_column_that_a_table_lacks() {
    let tables = [("a.csv", ASSAYS), ("c.csv", COLLARS), ("survey.csv", &SURVEYS.replace("Azimuth", "Q"))];
    assert_refused(zip(&tables), Ambiguous, &["survey.csv has no column for Azimuth"]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), ASSAYS).unwrap();
    std::fs::write(folder.path().join("c.csv"), COLLARS.replace("Easting", "Q")).unwrap();
    let error = gigacube::import::read(folder.path(), &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.contains("a.csv has intervals; c.csv lacks X and Y for collars"), "{error}");
}
