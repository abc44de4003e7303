//! Exports, read back.

use std::fs;

use gigacube::export::{self, ExportError, Format};
use gigacube::glam::{DAffine3, DMat3, DVec3, Quat};
use gigacube::import::{self, ReadOptions};
use gigacube::scene::{Column, Content, Number, VoxelData};
use gigacube::{Boxes, Layer, Look, Voxels};

use crate::support::program::Folder;

const LABELS: [&str; 4] = ["=1+1", "sand, \"wet\"", "größe <b>", "-5 m"];

fn pit() -> Boxes {
    let rows = || (0..12_u32).map(f64::from);
    Boxes::new(rows().map(|at| [512_000.123_456_789 + 10.0 * at, 7_000_000.1, at / 3.0]).collect::<Vec<_>>())
        .sizes(rows().map(|at| [10.0, 0.1, 1.5 + at]))
        .colors((0..12_u8).map(|at| [20 * at, 7, 200]))
        .attribute("Au (g/t)", rows().map(|at| if at == 5.0 { f64::NAN } else { at.sqrt() }).collect::<Column>())
        .attribute("@cu", rows().map(|at| at as f32 / 10.0).collect::<Column>())
        .attribute("id", (0..12).map(|at| (1_i64 << 60) + at).collect::<Column>())
        .attribute("depth", Column::from_iter(0..12_i16).with_missing(7))
        .attribute("rock", Column::categories(Column::from_iter((0..12_u8).map(|at| at % 5)), LABELS))
}

fn exported(layer: &Layer, format: Format) -> Layer {
    let folder = Folder::new();
    let path = folder.path(&format!("out.{}", format.extension()));
    export::write(layer, &path).unwrap();
    import::read(&path, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}")).layers.remove(0)
}

fn boxes_of(layer: &Layer) -> &Boxes {
    let Content::Boxes(boxes) = &layer.content else { panic!("{layer:?}") };
    boxes
}

fn cell(boxes: &Boxes, name: &str, row: usize) -> (Option<String>, Option<Number>) {
    let values =
        &boxes.attributes.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("{name}: {boxes:?}")).values;
    (values.label(row).map(Into::into), values.value(row).filter(|_| values.labels().is_none()))
}

#[test]
fn what_passes_reads_back_as_the_same_boxes_and_values() {
    let look = Look::default().derive("twice = 2 * `@cu`").unwrap().matching("x > 512020 and depth != 9").unwrap();
    let layer = Layer { look, ..Layer::new("pit", Content::Boxes(pit())) };
    let ids = [2, 3, 4, 5, 6, 7, 8, 10, 11];
    let all = pit();
    for format in [Format::Csv, Format::Parquet, Format::Npy, Format::Ply, Format::Vtu] {
        let back = exported(&layer, format);
        let back = boxes_of(&back);
        assert_eq!(back.len(), ids.len(), "{format:?}");
        for (row, id) in ids.into_iter().enumerate() {
            // A hexahedron has only its corners.
            let slack = if format == Format::Vtu { 1e-9 } else { 0.0 };
            assert!(back.centers.get(row).distance(all.centers.get(id)) <= slack, "{format:?}");
            assert_eq!(
                (back.sizes.get(row), back.colors.get(row)),
                (all.sizes.get(id), all.colors.get(id)),
                "{format:?}"
            );
            assert_eq!(cell(back, "row", row).1, Some((id as u64).into()), "{format:?}");
            assert_eq!(cell(back, "twice", row).1, Some((2.0 * f64::from(id as f32 / 10.0)).into()), "{format:?}");
            for name in all.attributes.iter().map(|attribute| &attribute.name) {
                assert_eq!(cell(back, name, row), cell(&all, name, id), "{format:?}: {name}");
            }
        }
    }
}

#[test]
fn turned_boxes_and_mirrored_voxels_stay_where_they_are() {
    let turned = pit().rotations((0..12_u8).map(|at| Quat::from_rotation_z(0.3) * Quat::from_rotation_x(at.into())));
    let voxels = Voxels::from_array([2, 2, 3], &VoxelData::numbers(Column::from_iter(1..13_u8)), |_| true).unwrap();
    let mut scan = Layer::new("scan", Content::Voxels(voxels.with_grid([1.0, 2.0, 3.0], [0.1, 0.2, 0.7]).unwrap()));
    scan.transform = DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(DVec3::new(1.0, -2.0, 1.0));
    for layer in [Layer::new("pit", Content::Boxes(turned)), scan.clone()] {
        let own = if let Content::Voxels(voxels) = &layer.content { &voxels.to_boxes() } else { boxes_of(&layer) };
        let back = exported(&layer, Format::Csv);
        for row in 0..12 {
            let [found, expected] =
                [boxes_of(&back).box_bounds(row), own.box_bounds(row).transformed(&layer.transform)];
            assert!(found.min.distance(expected.min) + found.max.distance(expected.max) < 1e-5, "{found} {expected}");
        }
    }
    scan.transform.matrix3 = DMat3::from_cols(DVec3::X, DVec3::ONE, DVec3::Z);
    assert!(matches!(export::write_to(&scan, Format::Csv, &mut Vec::new()), Err(ExportError::Skewed)));
}

#[test]
fn gltf_has_the_outer_faces_of_blocks_and_sub_blocks_in_their_place() {
    // A block, four sub-blocks that cover one of its sides, and one that covers a quarter of another.
    let mut centers = vec![[0.0; 3], [-1.5, 0.5, 0.5]];
    centers.extend([[0.5, 0.5], [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5]].map(|[y, z]| [1.5, y, z]));
    let centers: Vec<DVec3> =
        centers.into_iter().map(|it| DVec3::from(it) + DVec3::new(512_000.25, 7e6, 30.0)).collect();
    let boxes = Boxes::new(centers).sizes((0..6).map(|at| [if at == 0 { 2.0 } else { 1.0 }; 3]));
    let layer = Layer::new("pit", Content::Boxes(boxes));
    let back = exported(&layer, Format::Glb);
    let Content::Meshes(meshes) = &back.content else { panic!("{back:?}") };
    assert_eq!((meshes.triangles(), back.bounds()), (2 * (5 + 5 + 4 * 3), layer.bounds()));
    let mesh = &meshes.groups[0].mesh;
    for triangle in mesh.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
        assert!((b.position - a.position).cross(c.position - a.position).dot(a.normal) > 0.0);
    }
}

#[test]
fn program_keeps_formulas_as_text_and_leaves_the_old_file_when_it_fails() {
    let folder = Folder::new().with("pit.csv", "x,y,z,au,note\n0,0,0,1,plain\n1,0,0,3,=SUM(A1)\n2,0,0,-4.5,-rich\n");
    folder.run("export pit.csv --filter 'abs(au) > 2' -o ore.csv");
    let expected = "x,y,z,dx,dy,dz,row,au,note\n1,0,0,1,1,1,1,3,'=SUM(A1)\n2,0,0,1,1,1,2,-4.5,'-rich\n";
    folder.fails("export pit.csv --filter 'ua + 1 > 2' -o ore.csv", 1, "did you mean \"au\"?");
    folder.fails("export demo:crowd:2 -o ore.csv", 1, "only boxes and voxels");
    folder.fails("export pit.csv -o pit.csv", 2, "also an input");
    folder.fails("export pit.csv -o ore.xls", 2, ".parquet");
    assert_eq!(fs::read_to_string(folder.path("ore.csv")).unwrap(), expected);
    assert_eq!(folder.names(), ["ore.csv", "pit.csv"]);
}

#[test]
fn many_rows_with_repeats_and_gaps_read_back_across_pieces() {
    let rows = || 0..20_000_u32;
    let grade = |at: u32| if (at / 3).is_multiple_of(7) { f64::NAN } else { f64::from(at / 3) / 8.0 };
    let boxes = Boxes::new(rows().map(|at| [at % 50, at / 50 % 20, at / 1000].map(|at| at as f32)).collect::<Vec<_>>())
        .attribute("au", rows().map(grade).collect::<Column>())
        .attribute("zone", rows().map(|at| (at / 5 % 9) as i8 - 4).collect::<Column>());
    let look = Look::default().derive("twice = 2 * au + zone").unwrap();
    let layer = Layer { look, ..Layer::new("pit", Content::Boxes(boxes.clone())) };
    let twice: Column = rows().map(|at| 2.0 * grade(at) + f64::from(at / 5 % 9) - 4.0).collect();
    for format in [Format::Csv, Format::Parquet, Format::Ply] {
        let back = exported(&layer, format);
        let back = boxes_of(&back);
        let column = |name| &back.attributes.iter().find(|it| it.name == name).unwrap().values;
        assert!(back.centers == boxes.centers && *column("twice") == twice, "{format:?}");
        assert!(*column("zone") == boxes.attributes[1].values, "{format:?}");
    }
    let Content::Meshes(shell) = exported(&layer, Format::Glb).content else { panic!() };
    assert_eq!(shell.triangles(), 4 * (50 * 20 + 50 * 20 + 20 * 20));
}
