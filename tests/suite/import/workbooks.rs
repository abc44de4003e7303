//! Excel workbooks.

use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{BadOption, Malformed};
use gigacube::import::ReadOptions;

use super::containers::zip;
use super::{assert_refused, assert_refused_with, read, read_with};

/// A workbook of named sheets, each written as lines of cells between commas. An empty cell is not stored, and one
/// such as `7@AB12` is stored at that address. `ore^5` is merged down to row 5, and `=A1|7` is a formula with its result.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut files = Vec::new();
    let mut list = String::new();
    let mut links = String::new();
    for (number, (name, text)) in (1..).zip(sheets) {
        list += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        links +=
            &format!(r#"<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="worksheets/{number}.xml"/>"#);
        let mut rows = String::new();
        let mut merged = String::new();
        for (row, line) in (1..).zip(text.lines()) {
            rows += &format!(r#"<row r="{row}">"#);
            for (column, cell) in ('A'..).zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
                let (cell, place) =
                    cell.split_once('@').map_or((cell, format!("{column}{row}")), |(cell, place)| (cell, place.into()));
                let (cell, last) = cell.split_once('^').unwrap_or((cell, ""));
                if !last.is_empty() {
                    merged += &format!(r#"<mergeCell ref="{place}:{column}{last}"/>"#);
                }
                rows += &match (cell.parse::<f64>(), cell.strip_prefix('=').and_then(|own| own.split_once('|'))) {
                    (_, Some((formula, result))) => format!(r#"<c r="{place}"><f>{formula}</f><v>{result}</v></c>"#),
                    (Ok(_), _) => format!(r#"<c r="{place}"><v>{cell}</v></c>"#),
                    _ => format!(r#"<c r="{place}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
                };
            }
            rows += "</row>";
        }
        files.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>"),
        ));
    }
    let root = format!(r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#);
    files.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{list}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ]);
    zip(&files.iter().map(|(name, text)| (name.as_str(), text)).collect::<Vec<_>>())
}

pub const BLOCKS: &str =
    ",Pit 7 model\n\n,X,Y,Z,Au,Rock\n,5,5,2.125,1.234,6\" core\n,15,5,2.125,,ore\n,25,5,2.125,2.5,\n";

#[test]
fn a_sheet_reads_as_the_table_that_it_shows() {
    let read = read(workbook(&[("Notes", "Made by Ann\n1,2,3\n4,5,6"), ("Empty", ""), ("Blocks", BLOCKS)]));
    assert_eq!(read.centers()[2], dvec3(25.0, 5.0, 2.125));
    assert_eq!(read.numbers("Au"), [Some(1.234), None, Some(2.5)]);
    assert_eq!(read.labels("Rock"), [Some("6\" core"), Some("ore"), None]);
    assert!(read.0.report.warnings.concat().contains("left out: Notes;"), "{}", read.0.report);
}

#[test]
fn each_sheet_with_positions_is_a_layer_unless_one_is_chosen() {
    let file = workbook(&[("Blocks", BLOCKS), ("Samples", "east,north,rl\n1,2,3")]);
    let names: Vec<String> = read(file.clone()).0.layers.into_iter().map(|layer| layer.name).collect();
    assert_eq!(names, ["Blocks", "Samples"]);
    let choose = |sheet: &str| ReadOptions { array: Some(sheet.into()), ..ReadOptions::default() };
    assert_eq!(read_with(file.clone(), &choose("samples")).centers(), [dvec3(1.0, 2.0, 3.0)]);
    assert_refused_with(file, &choose("Pit"), BadOption, &["no sheet \"Pit\" among: Blocks, Samples"]);
}

#[test]
fn an_error_names_the_sheet_and_its_row() {
    let file = workbook(&[("Notes", "Made by Ann"), ("Blocks", &format!("{BLOCKS}\n,35,far,2.125,1,ore"))]);
    assert_refused(file, Malformed, &["Blocks, line 8", "\"far\""]);
}

#[test]
fn notes_around_a_table_are_left_out_however_far_they_lie() {
    let sheet = BLOCKS.replace("2.125,,ore", "2.125,,ore,checked@XFD5") + "\nSource: Ann\n7@AB1048576";
    let notes = read(workbook(&[("Blocks", &sheet)]));
    assert_eq!((notes.centers().len(), notes.names()), (3, vec!["Au".into(), "Rock".into()]));
    assert!(notes.0.report.warnings.concat().ends_with("left out: XFD5, A8, AB1048576"), "{}", notes.0.report);
    let far = read(workbook(&[("Blocks", "x,y,z,au@XFD1\n1,2,3,0.5@XFD2\n2,2,3")]));
    assert_eq!((far.names(), far.numbers("au")), (vec!["au".into()], vec![Some(0.5), None]));
}

#[test]
fn a_note_below_a_table_may_have_several_cells() {
    let read = read(workbook(&[("Blocks", &format!("{BLOCKS}\n,Prepared by,J Smith\n,Cut-off,0.5"))]));
    assert_eq!(read.centers().len(), 3);
    read.assert_warns("left out: B8, C8, B9, C9");
}

#[test]
fn a_merged_cell_fills_its_rows() {
    let read = read(workbook(&[("Blocks", "rock,x,y,z\nore^3,1,0,5^1048576\n,2,0\n,3,0")]));
    assert_eq!(read.labels("rock"), [Some("ore"), Some("ore"), None]);
    assert_eq!(read.centers()[2], dvec3(3.0, 0.0, 5.0));
}

#[test]
fn a_last_row_of_sums_is_no_box() {
    let table = "x,y,z,both\n5,5,5,=SUM(A2:B2)|10\n15,5,5,=SUM(A3:B3)|20\n";
    let read = read(workbook(&[("Blocks", &format!("{table}=SUM(A2:A3)|0,=SUM(B2:B3)|0,=SUM(C2:C3)|0"))]));
    assert_eq!(read.numbers("both"), [Some(10.0), Some(20.0)]);
    assert_eq!(read.0.report.warnings, ["the totals in \"Blocks\" are left out, from line 4"]);
}

#[test]
fn formulas_that_were_never_computed_are_named() {
    for result in ["", "0"] {
        let table = format!("x,y,z,twice\n1,0,0,=A2*2|{result}\n2,0,0,=A3*2|{result}");
        read(workbook(&[("Blocks", &table)])).assert_warns("missing or 0: twice (D2)");
    }
}
