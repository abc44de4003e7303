//! Files that are cut short or have bytes changed end in a result or in an error, and never in a panic.

use fastrand::Rng;
use gigacube::import::{LayerKind, ReadOptions, read_bytes};

use super::model::Model;
use super::{arrays, containers, drawings, drillholes, omf, surfaces, typed, workbooks};
use super::{dialects, lidar, points, vox};

const ROUNDS: u64 = 400;

/// Whether the file is read. Whatever comes of it must print as plain text.
fn is_read(bytes: Vec<u8>, options: &ReadOptions) -> bool {
    let result = read_bytes("file", bytes, options);
    let text = result.as_ref().map_or_else(ToString::to_string, |imported| imported.info().to_string());
    assert!(!text.chars().any(|character| character.is_control() && character != '\n'), "{text:?}");
    result.is_ok()
}

/// Damages a file in many ways. One that `knows_its_length` must notice every cut.
pub fn assert_survives_damage(file: &[u8], knows_its_length: bool) {
    assert_survives(ROUNDS, file, knows_its_length);
}

fn assert_survives(rounds: u64, file: &[u8], knows_its_length: bool) {
    assert!(is_read(file.into(), &ReadOptions::default()));
    for seed in 0..rounds {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let kind = rng.choice([None, Some(LayerKind::Boxes), Some(LayerKind::Voxels)]).unwrap();
        let options = ReadOptions { kind, voxel_size: (seed % 5 == 0).then_some(3.0), ..ReadOptions::default() };
        // The last few bytes may be a trailer that nothing reads.
        let is_cut_read = is_read(file[..rng.usize(..file.len() - 4)].into(), &options);
        assert!(!(is_cut_read && knows_its_length));
        let mut changed = file.to_vec();
        for _ in 0..rng.usize(1..4) {
            let within = if rng.bool() { file.len() } else { file.len().min(400) };
            let any = rng.u8(..);
            changed[rng.usize(..within)] = rng.choice([any, 0, 0x7f, 0xff, b'9', b'"', b'\n']).unwrap();
        }
        is_read(changed, &options);
    }
}

fn model() -> Model {
    Model::new(&mut Rng::with_seed(0), 3)
}

#[test]
fn damaged_tables() {
    (0..6).for_each(|seed| {
        assert_survives(ROUNDS / 6, dialects::table(&model(), &mut Rng::with_seed(seed)).as_bytes(), false)
    });
}

#[test]
fn damaged_vox() {
    assert_survives_damage(&vox::scene(), true);
}

#[test]
fn damaged_numpy() {
    let grid = arrays::npy("<f4", true, &[2, 3, 4, 3], &[0.5; 72]);
    assert_survives_damage(&grid, true);
    assert_survives_damage(&arrays::structured(&model()), true);
    assert_survives_damage(&arrays::npz(&[("grid", grid)]), true);
}

#[test]
fn damaged_ply() {
    points::ENCODINGS
        .into_iter()
        .for_each(|encoding| assert_survives_damage(&points::model_ply(&model(), encoding), encoding != "ascii"));
}

#[test]
fn damaged_las_and_laz() {
    for (format, is_compressed) in [(3, false), (7, false), (3, true), (7, true)] {
        assert_survives_damage(&lidar::model_las(&model(), format, is_compressed, 257), true);
    }
}

#[test]
fn damaged_surfaces() {
    assert_survives_damage(surfaces::OBJ.replace("\\\n", "").as_bytes(), false);
    assert_survives_damage(surfaces::STL.as_bytes(), true);
    assert_survives_damage(&surfaces::binary_stl(), true);
    for file in points::ENCODINGS.map(surfaces::mesh_ply) {
        // Its points alone need none of its faces, so only as a surface must it notice a cut among those.
        assert_survives_damage(&file, false);
        assert!(!is_read(file[..file.len() - 4].into(), &ReadOptions::default()));
    }
    assert_survives_damage(drawings::text(drawings::DEFINITIONS, drawings::ENTITIES).as_bytes(), false);
    assert_survives_damage(&drawings::binary(drawings::DEFINITIONS, drawings::ENTITIES), false);
}

#[test]
fn damaged_projects() {
    const FEW: u64 = 60;
    assert_survives_damage(&omf::project_one(|_| {}), true);
    assert_survives(FEW, &omf::project_two([2, 1, 2]), true);
    assert_survives(FEW, &workbooks::workbook(&[("Blocks", workbooks::BLOCKS)]), true);
    assert_survives(FEW, &containers::gzip(workbooks::BLOCKS), true);
    let [file, stream] = typed::ipc(&typed::every_type(), None);
    assert_survives(FEW, &file, true);
    assert_survives(FEW, &stream, false);
    assert_survives(FEW, &typed::parquet(&typed::every_type(), parquet::basic::Compression::UNCOMPRESSED), true);
}

/// An archive would notice any change by its checksums, so the tables are changed before they go in.
#[test]
fn damaged_drillholes() {
    for seed in 0..ROUNDS / 4 {
        let rng = &mut Rng::with_seed(seed);
        let mut tables = drillholes::usual().map(String::from);
        let table = &mut tables[rng.usize(..3)];
        let at = rng.usize(..table.len());
        table.replace_range(
            at..table.len().min(at + rng.usize(..12)),
            rng.choice(["", ",", "\n", "-", "9e99", "x", "\""]).unwrap(),
        );
        is_read(drillholes::holes(&tables[0], &tables[1], &tables[2]), &ReadOptions::default());
    }
}
