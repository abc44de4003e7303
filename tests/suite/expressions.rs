//! Expressions: what they mean, how mistakes are told, and that the GPU gets the CPU's very bits.

use gigacube::glam::{DAffine3, DVec3};
use gigacube::scene::{Attribute, Column, Content, Instance, Lens, Per, SceneError, VoxelData};
use gigacube::{Boxes, Camera, Layer, Look, Mesh, Meshes, Voxels};

use crate::support::gpu::Checked;

/// Five blocks in a row at map coordinates.
fn pit() -> Boxes {
    let rock = Column::categories(vec![0, 1, 1, 2, Column::MISSING_CODE], ["air", "ore", "sand and gravel"]);
    Boxes::new((0..5).map(|at| [512_000.05 + f64::from(at), 7e6, 0.1]).collect::<Vec<_>>())
        .attribute("au", vec![0.5, 2.0, 3.5, f64::NAN, 10.0])
        .attribute("cu", vec![0.1_f32, 0.7, 0.2, 1.5, 0.0])
        .attribute("rock", rock)
        .attribute("Au (g/t)", vec![1, 2, 3, 4, 5])
        .attribute("au-cu", vec![9, 0, 0, 0, 0])
        .attribute("id", (0..5).map(|at| (1_u64 << 53) + at).collect::<Vec<_>>())
        .attribute("zone", Column::categories(vec![0_u8, 1, 2, 1, 0], ["3", "17", "200"]))
}

fn derived(boxes: Boxes, look: Look) -> Result<(Boxes, Look), SceneError> {
    let mut layer = Layer { look, ..Layer::new("pit", Content::Boxes(boxes)) };
    layer.derive()?;
    let Content::Boxes(boxes) = layer.content else { unreachable!() };
    Ok((boxes, layer.look))
}

/// The rows that pass on the CPU.
fn passing(boxes: Boxes, filter: &str) -> Result<Vec<usize>, SceneError> {
    let (boxes, look) = derived(boxes, Look::default().matching(filter)?)?;
    let look = look.resolve(&boxes.summaries())?;
    Ok((0..boxes.len()).filter(|&row| look.keeps(|it| boxes.attributes[it].values.value(row))).collect())
}

fn values(boxes: Boxes, expression: &str) -> Column {
    let look = Look::default().derive(&format!("result = {expression}")).unwrap();
    derived(boxes, look).unwrap().0.attributes.pop().unwrap().values
}

#[test]
fn filters_keep_the_rows_that_they_say() {
    let cases: &[(&str, &[usize])] = &[
        ("au > 2 and (rock == \"ore\" or cu + 0.6 * au >= 1)", &[2, 4]),
        ("au >= 2 AND NOT rock in ('air', 'ore')", &[4]),
        ("rock not in [air, ore]", &[3, 4]),
        ("1 < au <= 3.5", &[1, 2]),
        ("-au ^ 2 < -5 || 2 ** 3 ** 0 == au", &[1, 2, 4]),
        ("au != cu", &[0, 1, 2, 3, 4]),
        // A comparison with a missing value is false, but for `!=`.
        ("au + 0 < 100", &[0, 1, 2, 4]),
        ("au + 0 != 2", &[0, 2, 3, 4]),
        ("not au > 2", &[0, 1, 3]),
        ("missing(au) or missing(rock)", &[3, 4]),
        ("au / cu > 1", &[0, 1, 2]),
        ("default(au, 7) > 5", &[3, 4]),
        ("if(rock == ore, au, cu) > 1", &[1, 2, 3]),
        // Typed numbers mean what they do in a filter on one attribute.
        ("cu >= 0.7 or cu == 0.1", &[0, 1, 3]),
        ("id == 9007199254740993 or id > 9007199254740995", &[1, 4]),
        ("x >= 512002.05 and z == 0.1", &[2, 3, 4]),
        ("zone > 10", &[1, 2, 3]),
        ("zone * 2 == 34 or zone == 200", &[1, 2, 3]),
        ("`Au (g/t)` % 2 == 0", &[1, 3]),
        // What was a filter on one attribute still is.
        ("Au (g/t)>3", &[3, 4]),
        ("au-cu>1", &[0]),
        ("au - cu>1", &[1, 2, 4]),
        ("rock=sand and gravel", &[3]),
        ("rock=ore and au>3", &[2]),
        ("au=2..3.5", &[1, 2]),
    ];
    for (filter, rows) in cases {
        assert_eq!(passing(pit(), filter).unwrap_or_else(|error| panic!("{error}")), *rows, "{filter}");
    }
}

#[test]
fn boolean_equals_either_spelling_whether_it_is_a_number_or_a_category() {
    let flags = [1_u8, 0, 0, 1, 0];
    for column in [Column::from(flags.to_vec()), Column::categories(flags.to_vec(), ["false", "true"])] {
        for filter in ["cut=true", "cut=1", "cut == True", "cut == 1", "not cut == false", "cut + 1 > 1"] {
            assert_eq!(passing(pit().attribute("cut", column.clone()), filter), Ok(vec![0, 3]), "{filter}");
        }
    }
}

#[test]
fn sizes_can_be_named_unless_an_attribute_has_their_name() {
    let blocks = pit().sizes(vec![[2.0, 3.0, 0.1], [2.0, 3.0, 5.0], [1.0; 3], [1.0; 3], [1.0; 3]]);
    assert_eq!([0, 1].map(|row| values(blocks.clone(), "dx * dy * dz").get(row)), [Some(6.0 * 0.1), Some(30.0)]);
    assert_eq!(passing(blocks.attribute("DZ", vec![0, 0, 9, 0, 0]), "dz > 2"), Ok(vec![2]));
}

#[test]
fn bound_on_a_coordinate_is_not_rounded_to_its_single_precision() {
    let boxes = Boxes::new(vec![[0.0_f32, 7_000_002.5, 0.0], [0.0, 7_000_003.5, 0.0]]);
    assert_eq!(passing(boxes, "y >= 7000002.6").unwrap(), [1]);
}

#[test]
fn mistake_is_pointed_at_with_the_nearest_name() {
    for (filter, words, marked) in [
        ("au > 2 and rokc == \"ore\"", "did you mean \"rock\"?", "rokc"),
        ("au > 2 and rock == \"oer\"", "did you mean \"ore\"?", "\"oer\""),
        ("sqr(au) > 2", "did you mean \"sqrt\"?", "sqr"),
        ("au > 2 and (rock == \"ore\"", "never closed", "("),
        ("rock == \"ore", "never closed", "\""),
        ("au + * 2 > 1", "is missing", "*"),
        ("rock + 1 > 2", "a number is needed", "rock"),
        ("au > 1 and cu", "compare this", "cu"),
        ("pow(au) > 1", "takes 2 values, not 1", "pow(au)"),
    ] {
        let error = passing(pit(), filter).unwrap_err();
        let SceneError::InExpression { text, place, .. } = &error else { panic!("{filter}: {error}") };
        assert!(error.to_string().contains(words) && text[place.clone()] == *marked, "{error}");
    }
    let error = passing(pit(), "cu < 1 or aau > 2").unwrap_err().to_string();
    assert!(error.ends_with("\n  cu < 1 or aau > 2\n            ^^^"), "{error}");
}

#[test]
fn expression_beyond_a_limit_is_refused_and_one_within_it_works() {
    let nested = |depth: usize| format!("{}au{} > 3", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(passing(pit(), &nested(32)).unwrap(), [2, 4]);
    assert_eq!(passing(pit(), &format!("{}au > 3000", "au+".repeat(900))).unwrap(), [2, 4]);
    let many = (0..13).fold(pit(), |boxes, number| boxes.attribute(format!("a{number}"), vec![0; 5]));
    let sum: Vec<String> = (0..13).map(|number| format!("a{number}")).collect();
    for (filter, words) in [
        (nested(33), "more than 32 deep"),
        (nested(100_000), "the limit is 4096"),
        ((1..20).map(|power| format!("au^{power}.5 + ")).collect::<String>() + "au > 1", "1000 steps"),
        (format!("{} > 1", sum.join("+")), "more than 12 attributes"),
    ] {
        let error = passing(many.clone(), &filter).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

/// Numbers of many sizes, with the cases that rounding finds hard.
fn awkward(random: &mut fastrand::Rng, count: usize) -> Vec<f64> {
    let mut one = || {
        let sign = if random.bool() { 1.0 } else { -1.0 };
        sign * match random.u8(..8) {
            0 => f64::from(random.u8(..4)),
            1 => f64::from(random.u16(..)) / 100.0,
            2 => 1.0 + f64::from(random.u8(..4)) * f64::EPSILON,
            3 => 2_f64.powi(random.i32(-56..56)),
            4 => f64::from_bits(random.u64(..)),
            5 => random.f64(),
            _ => random.f64() * 10_f64.powi(random.i32(-3..3)),
        }
    };
    (0..count).map(|_| one()).collect()
}

fn grid(columns: Vec<(&str, Column)>) -> Boxes {
    let centers: Vec<_> = (0..columns[0].1.len() as u32).map(|at| [at % 32, at / 32, 0].map(f64::from)).collect();
    columns.into_iter().fold(Boxes::new(centers), |boxes, (name, values)| boxes.attribute(name, values))
}

#[test]
fn functions_are_as_good_as_the_systems_and_exact_where_they_can_be() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sample = || (0..300).map(|_| (random.f64() - 0.4) * 10_f64.powi(random.i32(-2..3))).collect::<Vec<_>>();
    let a = sample();
    let b = sample();
    let boxes = grid(vec![("a", (&a).into()), ("b", (&b).into())]);
    type Function = fn(f64, f64) -> f64;
    let cases: [(&str, Function); 17] = [
        ("ln(a)", |a, _| a.ln()),
        ("log2(a)", |a, _| a.log2()),
        ("log10(a)", |a, _| a.log10()),
        ("exp(a)", |a, _| a.exp()),
        ("a ^ b", f64::powf),
        ("a ^ 3", |a, _| a.powf(3.0)),
        ("sin(a)", |a, _| a.sin()),
        ("cos(a)", |a, _| a.cos()),
        ("tan(a)", |a, _| a.tan()),
        ("asin(a)", |a, _| a.asin()),
        ("acos(a)", |a, _| a.acos()),
        ("atan2(a, b)", f64::atan2),
        ("hypot(a, b)", f64::hypot),
        ("abs(a) % abs(b)", |a, b| a.abs() % b.abs()),
        ("round(a) + ceil(b)", |a, b| a.round() + b.ceil()),
        ("min(a, b) * max(a, b, 0)", |a, b| a.min(b) * a.max(b).max(0.0)),
        ("clamp(a, -1, 2) * sign(b)", |a, b| a.clamp(-1.0, 2.0) * b.signum()),
    ];
    for (expression, function) in cases {
        for ((found, &a), &b) in values(boxes.clone(), expression).iter().zip(&a).zip(&b) {
            let expected = Some(function(a, b)).filter(|it| it.is_finite());
            let is_near = found.zip(expected).is_some_and(|(x, y)| (x - y).abs() <= 1e-15 * y.abs() + 1e-299);
            assert!(is_near || found == expected, "{expression} of {a}, {b}: {found:?}, not {expected:?}");
        }
    }
    for (expression, expected) in [
        ("log10(1000) + log10(0.1) + log2(8) + ln(1)", 5.0),
        ("9 ^ 1.5 + 10 ^ 15 + (-2) ^ 3 + 0 ^ 0", 1e15 + 20.0),
        ("round(2.5) + round(1234.567, -2) + -7 % 3", 1205.0),
        ("round(1.236, 2)", 1.24),
    ] {
        assert_eq!(values(pit(), expression).get(0), Some(expected), "{expression}");
    }
}

#[test]
fn formula_may_give_categories_and_build_on_another() {
    let look = Look::default().derive("eq = cu + au").unwrap().derive("class = if(eq > 2, 'high', rock)").unwrap();
    let class = derived(pit(), look).unwrap().0.attributes.pop().unwrap().values;
    let labels: Vec<_> = (0..5).map(|row| class.label(row).unwrap()).collect();
    assert_eq!(labels, ["air", "high", "high", "sand and gravel", "high"]);
    let error = derived(pit(), Look::default().derive("au = 2 * au").unwrap()).unwrap_err();
    assert!(error.to_string().contains("already"), "{error}");
}

fn from_above(center: DVec3, height: f64) -> Camera {
    Camera::look_at(center + DVec3::Z * 100.0, center).with_lens(Lens::Orthographic { height })
}

/// Each result is derived on the CPU. A filter then has the GPU work it out again, and hides the rows where both agree.
#[test]
fn gpu_gets_the_very_bits_of_the_cpu() {
    const COUNT: usize = 1024;
    let mut random = fastrand::Rng::with_seed(2);
    let boxes = grid(vec![
        ("a", awkward(&mut random, COUNT).into()),
        ("b", awkward(&mut random, COUNT).into()),
        ("single", (0..COUNT).map(|_| f32::from_bits(random.u32(..) >> random.u32(..12))).collect()),
        ("grade", (0..COUNT).map(|_| f64::from(random.i16(..)) / 100.0).collect()),
        ("long", (0..COUNT).map(|_| random.i64(..) >> random.u32(..20)).collect()),
        ("huge", (0..COUNT).map(|_| random.u64(..)).collect()),
        ("small", Column::from_iter((0..COUNT).map(|_| random.i8(-5..5))).with_missing(-3)),
    ]);
    let mut renderer = Checked::on_device(true);
    for expression in [
        "a + b",
        "a - b",
        "a * b",
        "a / b",
        "sqrt(a) + floor(b)",
        "single * grade",
        "long + huge * small",
        "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (small in (-3, -1, 4)) + 16 * (long > -5) + 32 * (a < -0.5)",
        "a ^ b",
    ] {
        let differs = format!("{expression} != result and not (missing({expression}) and missing(result))");
        let agrees = format!("{expression} == result");
        let expected = values(boxes.clone(), expression).iter().flatten().count() as u64;
        assert!(expected > COUNT as u64 / 4, "{expression}");
        for (filter, count) in [(differs, 0), (agrees, expected)] {
            let look = Look::default().derive(&format!("result = {expression}")).unwrap().matching(&filter).unwrap();
            let id = renderer.show(&[Layer { look, ..Layer::new("grid", Content::Boxes(boxes.clone())) }])[0];
            renderer.surface(&from_above(DVec3::ZERO, 10.0), [8, 8]);
            assert_eq!(renderer.passing_count(id).unwrap(), Some(count), "{filter}");
        }
    }
}

#[test]
fn every_kind_of_layer_draws_what_the_reference_does_at_map_coordinates() {
    let origin = DVec3::new(512_000.05, 7_000_000.15, 12.35);
    // Two chunks, the first of which has an odd number of records, so that they end within a word.
    let places = || 1..69 * 5_usize;
    let cells: Vec<_> = places().map(|at| [at as i32 % 69, at as i32 / 69, 0].into()).collect();
    let attributes = vec![
        Attribute::new("au", places().map(|at| (at % 37) as f64 / 10.0).collect::<Column>()),
        Attribute::new("cu", places().map(|at| (at % 11) as f32 / 7.0).collect::<Column>()),
        Attribute::new(
            "rock",
            Column::categories(Column::from_iter(places().map(|at| (at % 3) as u8)), ["a", "b", "c"]),
        ),
    ];
    let data = VoxelData { attributes: attributes.clone(), ..VoxelData::default() };
    let voxels = Voxels::from_cells(&cells, &data).unwrap().with_grid(origin, [0.7; 3]).unwrap();
    let place = |&cell| DAffine3::from_translation(voxels.center(cell)) * DAffine3::from_scale(DVec3::splat(0.6));
    let instances = cells.iter().map(|cell| Instance::new(place(cell), [200; 3])).collect();
    let mut meshes = Meshes::new(Mesh::bevelled_cube(0.0), instances);
    meshes.attributes = attributes.into_iter().map(|attribute| (Per::Instance, attribute)).collect();

    let edge = voxels.center([9, 0, 0].into()).x;
    let filter = format!("x >= {edge} and (rock == 'b' or cu + 0.6 * au >= 1.2) or y - 7000000 < 0.6");
    let look = Look::color_by("depth").derive("depth = au * 2 - z").unwrap().matching(&filter).unwrap();
    let camera = from_above(voxels.bounds().center(), 4.3);
    let mut renderer = Checked::new();
    let mut counts = Vec::new();
    for content in [Content::Boxes(voxels.to_boxes()), Content::Meshes(meshes), Content::Voxels(voxels)] {
        let mut layer = Layer { look: look.clone(), ..Layer::new("pit", content) };
        let id = renderer.show(std::slice::from_ref(&layer))[0];
        layer.derive().unwrap();
        renderer.assert_colors(&[layer], &camera, [240, 20], 0);
        counts.push(renderer.passing_count(id).unwrap().unwrap());
    }
    let passes = |at: usize| {
        let grade = f64::from((at % 11) as f32 / 7.0) + 0.6 * ((at % 37) as f64 / 10.0);
        (at % 69 >= 9 && (at % 3 == 1 || grade >= 1.2)) || at < 69
    };
    assert_eq!(counts, [places().filter(|&at| passes(at)).count() as u64; 3]);
}
