//! Classes, log scales and the user's own colours, in tables, legends and pictures.

use gigacube::glam::{DAffine3, DVec3};
use gigacube::scene::{Attribute, ColorBy, ColorTable, Colormap, Column, Content, Instance, Legend, Lens, Scale};
use gigacube::session::{Change, Session, Stage};
use gigacube::{Boxes, Camera, Color, Layer, Look, Mesh, Meshes, Renderer, Voxels};

use crate::support::gpu::Checked;

fn look(by: ColorBy) -> Look {
    Look { color: Some(by), ..Look::default() }
}

fn table(by: &ColorBy, values: impl Into<Column>) -> ColorTable {
    look(by.clone()).resolve(&[Attribute::new("v", values).info()]).unwrap().colors.unwrap()
}

/// The title, and then each label.
fn legend(by: &ColorBy, values: impl Into<Column>) -> String {
    let mut legend = Legend::default();
    legend.add("pit", &look(by.clone()), &[Attribute::new("v", values).info()]).unwrap();
    let entry = &legend.entries()[0];
    let labels: Vec<&str> = match &entry.scale {
        Scale::Bar { ticks, .. } => ticks.iter().map(|tick| tick.label.as_str()).collect(),
        Scale::Swatches { swatches, .. } => swatches.iter().map(|swatch| swatch.label.as_str()).collect(),
    };
    format!("{}: {}", entry.title, labels.join("|"))
}

fn classes(text: &str) -> ColorBy {
    ColorBy { classes: Some(text.parse().unwrap()), ..ColorBy::new("v") }
}

#[test]
fn value_on_a_boundary_belongs_to_the_upper_class() {
    let mut by = ColorBy { title: "Gold".into(), unit: "g/t".into(), ..classes("0.7,2") };
    by.set_colors("0000ff,00ff00,ff0000").unwrap();
    // The nearest `f32` to 0.7 is below it.
    let values = [0.69_f32, 0.7, 1.99, 2.0];
    let table = table(&by, values);
    assert_eq!(values.map(|it| table.color(Some(it.into())).to_string()), ["0000ff", "00ff00", "00ff00", "ff0000"]);
    assert_eq!(legend(&by, values), "Gold (g/t): ≥ 2|0.7 – 2|< 0.7");
    for wrong in ["2,1", "1,1", "1,x", "nan", "quantiles:1", "quantiles:25"] {
        assert!(wrong.parse::<gigacube::scene::Classes>().is_err(), "{wrong}");
    }
}

#[test]
fn quantiles_put_as_many_items_in_each_class() {
    let values: Vec<f64> = (1..=1000).map(|at| (f64::from(at) / 100.0).exp()).collect();
    let table = table(&classes("quantiles:4"), &values);
    for color in &table.colors {
        let count = values.iter().filter(|&&value| table.color(Some(value.into())) == *color).count();
        assert!(count.abs_diff(250) <= 2, "{count}");
    }
    assert_eq!(legend(&classes("quantiles:4"), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.3, 0.3]), "v: ≥ 0.3|< 0.3");
}

#[test]
fn log_scale_gives_equal_ratios_equal_steps_and_may_be_reversed() {
    let values = [0.0, 0.01, 1.001, 100.0];
    let by = ColorBy { log: true, ..ColorBy::new("v") };
    let colors = |by: &ColorBy| values.map(|value| table(by, values).color(Some(value.into())));
    assert_eq!(colors(&by), [0.0, 0.0, 128.0 / 255.0, 1.0].map(|at| Colormap::Viridis.sample(at)));
    assert_eq!(colors(&ColorBy { reversed: true, ..by.clone() })[3], Colormap::Viridis.sample(0.0));
    assert_eq!(legend(&by, values), "v: ≤ 0.01|0.1|1|10|100");
}

fn rocks(labels: &[&str]) -> Column {
    Column::categories(Column::from_iter(0..labels.len() as u8), labels.iter().copied())
}

#[test]
fn category_has_one_color_in_any_file_and_none_shares_it() {
    let by = ColorBy::new("v");
    let all = table(&by, rocks(&["air", "clay", "ore", "waste"])).colors;
    assert_eq!(table(&by, rocks(&["waste", "ore"])).colors, [all[3], all[2]]);
    let names: Vec<String> = (0..18).map(|number| format!("rock {number}")).collect();
    let colors = table(&by, rocks(&names.iter().map(String::as_str).collect::<Vec<_>>())).colors;
    assert_eq!(colors.into_iter().collect::<std::collections::HashSet<_>>().len(), 18);
}

#[test]
fn categories_keep_their_steps_of_a_map_when_their_file_gains_one() {
    let gpu = Checked::new();
    let mut stage = Stage::new(Renderer::new(gpu.gpu()).unwrap());
    let pit = |labels: &[&str]| Boxes::new(vec![[0.0; 3]; labels.len()]).attribute("rock", rocks(labels));
    let mut session = Session::of([pit(&["clay", "ore"])]);
    session.changes = ["0:color-by=rock", "0:colormap=turbo"].map(|text| text.parse::<Change>().unwrap()).into();
    let mut swatches = |session: &mut Session| {
        stage.show(session).unwrap();
        let Scale::Swatches { swatches, .. } = &stage.legend().entries()[0].scale else { panic!() };
        swatches.clone()
    };
    let before = swatches(&mut session);
    session.inputs[0].source = pit(&["air", "clay", "ore"]).into();
    let after = swatches(&mut session);
    assert_eq!(after[1..], before);
    assert!(before.iter().all(|swatch| swatch.color != after[0].color));
}

#[test]
fn pictures_show_classes_logs_heights_and_a_layers_one_color() {
    let cells: Vec<_> = (0..24).map(|at| [at % 6, at / 6, at % 5].into()).collect();
    let grades = Column::from_iter((0..24).map(|at| f64::from(at * at) / 10.0));
    let voxels = Voxels::from_cells(&cells, &gigacube::scene::VoxelData::numbers(grades)).unwrap();
    let voxels = voxels.with_grid([0.0, 0.0, 0.5], [1.0; 3]).unwrap();
    let instances = cells.iter().map(|&cell| Instance::new(DAffine3::from_translation(voxels.center(cell)), [9; 3]));
    let meshes = Meshes::new(Mesh::bevelled_cube(0.0), instances.collect());
    let solid = Look { solid: Some(Color::rgb(250, 20, 120)), ..Look::default() };
    let classed = look(ColorBy { attribute: "value".into(), ..classes("0.4,2.5,10") });
    let log = look(ColorBy { log: true, reversed: true, ..ColorBy::new("value") });
    let heights = Look::color_by("z");
    let camera =
        Camera::look_at(DVec3::new(3.1, 2.1, 50.0), [3.1, 2.1, 0.0]).with_lens(Lens::Orthographic { height: 5.0 });
    let mut renderer = Checked::new();
    for (content, looks) in [
        (Content::Boxes(voxels.to_boxes().colors([[9_u8; 3]; 24])), vec![&solid, &classed, &log]),
        (Content::Voxels(voxels), vec![&solid, &heights]),
        (Content::Meshes(meshes), vec![&solid, &heights]),
    ] {
        for look in looks {
            let mut layer = Layer { look: look.clone(), ..Layer::new("pit", content.clone()) };
            layer.derive().unwrap();
            assert!(layer.content.attributes().iter().all(|info| info.codes.is_empty()));
            renderer.show(std::slice::from_ref(&layer));
            renderer.assert_colors(&[layer], &camera, [32, 24], 0);
            let middle = renderer.read_picture().unwrap().pixels[12 * 32 + 16];
            assert_eq!(Some(middle) == look.solid, look.color.is_none());
        }
    }
}
