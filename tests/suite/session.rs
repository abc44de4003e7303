//! Sessions as values, and the stage that shows them.

use gigacube::scene::{Colormap, Column, Content, LegendEntry, Scale};
use gigacube::session::{Change, Framing, History, Input, Session, SessionError, Source, Stage, Viewpoint};
use gigacube::{Boxes, Camera, Layer, Look, Renderer};

use crate::support::gpu::Checked;

/// A row of cubes along X, one for each rock, whose `Au g/t` counts from 1.
fn pit(rocks: &[&str]) -> Layer {
    let centers: Vec<[f64; 3]> = (0..rocks.len()).map(|x| [x as f64, 0.0, 0.0]).collect();
    let grades: Vec<f64> = centers.iter().map(|center| center[0] + 1.5).collect();
    let codes: Vec<u8> = (0..rocks.len() as u8).collect();
    let boxes = Boxes::new(centers).attribute("Au g/t", grades);
    let boxes = boxes.attribute("rock", Column::categories(codes, rocks.iter().copied()));
    Layer { look: Look::color_by("rock"), ..Layer::new("pit", Content::Boxes(boxes)) }
}

fn stage(gpu: &Checked) -> Stage {
    Stage::new(Renderer::new(gpu.gpu()).unwrap())
}

fn changes(texts: &[&str]) -> Vec<Change> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

/// The items that a view from the front shows.
fn seen(stage: &mut Stage, session: &mut Session) -> Vec<(usize, u64)> {
    session.size = Some([64, 16]);
    session.picture.flat = true;
    session.camera = Viewpoint::Placed(Camera::look_at([1.0, -4.0, 0.0], [1.0, 0.0, 0.0]));
    stage.show(session).unwrap();
    let frame = stage.frame(session).unwrap();
    stage.picture(session, &frame).unwrap();
    let mut ids: Vec<_> = stage.surface(&frame).unwrap().ids.iter().flatten().map(|id| (id.layer, id.item)).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

#[test]
fn session_survives_being_written_as_json() {
    let gpu = Checked::new();
    let mut session = Session::of([Source::parse("demo:blocks:1k").unwrap()]);
    session.changes = changes(&["all:filter=grade>0.5", "0:colormap=magma", "all:clip=-inf,0,0,inf,1,2"]);
    stage(&gpu).show(&mut session).unwrap();
    assert_eq!(session.inputs[0].layers[0].look.color.as_ref().unwrap().colormap, Some(Colormap::Magma));

    session.inputs.push(Input::new(Source::File("größe.csv".into())));
    session.inputs[1].reading.box_size = Some("2,2,1".parse().unwrap());
    session.changes = changes(&["1:hide"]);
    session.camera = Viewpoint::Placed(Camera::look_at([1.0, 2.0, 3.0], [0.0; 3]));
    let json = serde_json::to_string(&session).unwrap();
    assert_eq!(serde_json::from_str::<Session>(&json).unwrap(), session, "{json}");
}

#[test]
fn stage_does_only_what_has_changed() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let mut session = Session::of(["demo:cloud:10", "demo:blocks:8"].map(|name| Source::parse(name).unwrap()));
    // What it reads, whether the renderer's layers change, and their numbers there.
    let mut show = |session: &mut Session| {
        let revision = stage.loaded().renderer.revision();
        let mut read = Vec::new();
        let shown = stage.show_with(session, |input, gpu| {
            read.push(input.source.to_string());
            input.read(Some(gpu), None)
        });
        shown.unwrap();
        let loaded = stage.loaded();
        assert_eq!(loaded.renderer.layers().count(), session.layers().count());
        let ids: Vec<usize> = loaded.ids.iter().map(|id| id.index()).collect();
        (read.join(" "), loaded.renderer.revision() != revision, ids)
    };
    assert_eq!(show(&mut session), ("demo:cloud:10 demo:blocks:8".into(), true, vec![0, 1]));
    assert_eq!(show(&mut session), (String::new(), false, vec![0, 1]));
    session.inputs[1].layers[0].look = Look::color_by("rock");
    assert_eq!(show(&mut session), (String::new(), true, vec![0, 1]));
    session.inputs.insert(1, Input::new(Source::parse("demo:swarm:5").unwrap()));
    assert_eq!(show(&mut session), ("demo:swarm:5".into(), true, vec![0, 2, 1]));
    session.inputs[2].source = Source::parse("demo:blocks:27").unwrap();
    assert_eq!(show(&mut session), ("demo:blocks:27".into(), true, vec![0, 2, 1]));
    session.inputs.remove(0);
    assert_eq!(show(&mut session), (String::new(), true, vec![2, 1]));
    let scene = &stage.loaded().scene;
    assert_eq!((scene.count(), &scene.layers[1].look), (32, &Look::color_by("rock")));
    assert!(scene.motion_of(0).is_some() && scene.motion_of(1).is_none());
}

#[test]
fn change_that_suits_no_layer_leaves_the_session_as_it_was() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let mut session = Session::of([pit(&["ore", "air"])]);
    for (wrong, words) in [("all:color-by=gold", "Au g/t"), ("0:filter=rock=clay", "ore"), ("1:hide", "0 (pit)")] {
        session.changes = changes(&["0:hide", wrong]);
        let before = session.clone();
        let error = stage.show(&mut session).unwrap_err();
        assert!(error.to_string().contains(words) && session == before, "{error}");
    }
    session.changes = changes(&["all:own-colors", "0:range=0..1"]);
    assert!(matches!(stage.show(&mut session), Err(SessionError::NeedsColor { layer: Some(0) })));
    session.changes.clear();
    assert_eq!(seen(&mut stage, &mut session), [(0, 0), (0, 1)]);
}

#[test]
fn changes_give_fresh_inputs_every_layers_settings_again() {
    let gpu = Checked::new();
    for count in 1..=3 {
        let mut layer = pit(&["it's $(ore), maybe", "air"]);
        layer.look = layer.look.hide("rock", ["air"]);
        let fresh = Session::of(vec![layer; count]);
        let mut session = fresh.clone();
        let mut look = Look::color_by("Au g/t").only("rock", ["it's $(ore), maybe"]).filter("Au g/t", -2.0..7.0);
        look.color.iter_mut().for_each(|by| by.range = Some([-1.0, 2.5]));
        session.inputs[0].layers[0].look = look;
        if let [_, second, ..] = &mut session.inputs[..] {
            second.layers[0].look.color = None;
            second.layers[0].visible = false;
        }
        session.changes = changes(&["all:clip=-inf,-inf,0,inf,inf,1", "0:colormap=magma"]);
        let mut stage = stage(&gpu);
        stage.show(&mut session).unwrap();

        let mut again = fresh;
        again.changes = stage.changes(&session).iter().map(|change| change.to_string().parse().unwrap()).collect();
        assert_eq!(again.changes[0].layer(), None, "the clip box is given once");
        stage.show(&mut again).unwrap();
        assert_eq!(again, session);
    }
}

#[test]
fn filters_outlast_an_input_that_lacks_their_category_or_attribute_for_a_while() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let whole = pit(&["waste", "ore", "air"]);
    let mut session = Session::of([whole.clone()]);
    session.changes = changes(&["0:filter=rock!=air", "0:filter=rock=ore,air"]);
    assert_eq!(seen(&mut stage, &mut session), [(0, 1)]);

    session.inputs[0].source = pit(&["waste"]).into();
    assert_eq!(seen(&mut stage, &mut session), []);
    assert_eq!(stage.lapses(), [""; 0]);
    let written: Vec<String> = stage.changes(&session).iter().map(Change::to_string).collect();
    assert_eq!(written[1..], ["all:filter=rock=waste", "all:filter=rock!=waste"]);

    session.inputs[0].source = Boxes::new(vec![[0.0; 3]]).into();
    assert_eq!(seen(&mut stage, &mut session), [(0, 0)]);
    assert!(stage.lapses().iter().any(|lapse| lapse.contains("rock!=air")), "{:?}", stage.lapses());

    session.inputs[0].source = whole.into();
    assert_eq!(seen(&mut stage, &mut session), [(0, 1)]);
}

#[test]
fn filter_on_one_attribute_is_one_again_after_being_written_as_text() {
    let gpu = Checked::new();
    let look = Look::default().filter("Au g/t", -5.0..3.0).hide("rock", ["sand and gravel"]);
    let mut session = Session::of([pit(&["ore", "sand and gravel"])]);
    session.inputs[0].layers[0].look = serde_json::from_str(&serde_json::to_string(&look).unwrap()).unwrap();
    assert_eq!(seen(&mut stage(&gpu), &mut session), [(0, 0)]);
    assert_eq!(session.inputs[0].layers[0].look, look);
}

#[test]
fn derived_attributes_come_and_go_with_the_look_and_outlast_a_reload() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let mut session = Session::of([pit(&["waste", "ore", "air"])]);
    let names = |stage: &Stage| stage.attributes()[0].iter().skip(2).map(|info| info.name.clone()).collect::<Vec<_>>();
    session.changes = changes(&["0:derive=rich = `Au g/t` > 2", "0:filter=rich == 1 and rock != 'air' and z < 1e9"]);
    assert_eq!((seen(&mut stage, &mut session), names(&stage)), (vec![(0, 1)], vec!["z".into(), "rich".into()]));

    session.changes = changes(&["0:derive=rich = `Au g/t` < 2"]);
    assert_eq!(seen(&mut stage, &mut session), [(0, 0)]);
    session.inputs[0].source = pit(&["ore", "clay"]).into();
    assert_eq!(seen(&mut stage, &mut session), [(0, 0)]);
    assert_eq!(stage.lapses(), [""; 0]);

    session.inputs[0].layers[0].look = Default::default();
    assert_eq!((seen(&mut stage, &mut session).len(), names(&stage).len()), (2, 0));
}

/// The title and the labels of each entry of the legend.
fn legend(stage: &Stage) -> Vec<String> {
    let text = |entry: &LegendEntry| {
        let labels: Vec<&str> = match &entry.scale {
            Scale::Bar { ticks, .. } => [&ticks[0], &ticks[ticks.len() - 1]].map(|tick| tick.label.as_str()).into(),
            Scale::Swatches { swatches, .. } => swatches.iter().map(|swatch| swatch.label.as_str()).collect(),
        };
        format!("{}: {}", entry.title, labels.join("|"))
    };
    stage.legend().entries().iter().map(text).collect()
}

#[test]
fn layers_share_one_legend_for_numbers_categories_and_codes() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let zoned = |rocks: &[&str], zones: Vec<i32>| {
        let mut layer = pit(rocks);
        let Content::Boxes(boxes) = layer.content else { unreachable!() };
        layer.content = Content::Boxes(boxes.attribute("zone", zones));
        layer
    };
    let mut session =
        Session::of([zoned(&["air", "ore"], vec![20, 3]), zoned(&["ore", "clay", "sand"], vec![3, 1, 5])]);
    for (change, expected) in [
        ("all:color-by=rock", "rock: air|ore|clay|sand"),
        ("all:color-by=Au g/t", "Au g/t: 1.5|3.5"),
        ("all:color-by=zone", "zone: 1|3|5|20"),
        ("all:filter=zone>=3", "zone: 3|5|20"),
        ("all:range=0..20", "zone: 0|20"),
    ] {
        session.changes = changes(&[change]);
        stage.show(&mut session).unwrap();
        assert_eq!(legend(&stage), [expected]);
    }
}

/// A LAS file of points on a 10 × 10 grid from `corner`, a `step` apart, of the classes ground and building in turn.
fn scan(corner: [f64; 2], step: f64, system: Option<&str>) -> tempfile::NamedTempFile {
    let mut header = las::Builder::from((1, 4));
    let transform = |offset| las::Transform { scale: step / 100.0, offset };
    header.transforms = las::Vector { x: transform(corner[0]), y: transform(corner[1]), z: Default::default() };
    let mut header = header.into_header().unwrap();
    system.into_iter().for_each(|text| header.set_wkt_crs(text.into()).unwrap());
    let file = tempfile::Builder::new().suffix(".las").tempfile().unwrap();
    let mut writer = las::Writer::from_path(file.path(), header).unwrap();
    for n in 0..100_u8 {
        let [x, y] = [corner[0] + step * f64::from(n % 10), corner[1] + step * f64::from(n / 10)];
        let classification = las::point::Classification::new([2, 6][usize::from(n % 2)]).unwrap();
        writer.write_point(las::Point { x, y, classification, ..Default::default() }).unwrap();
    }
    writer.close().unwrap();
    file
}

#[test]
fn legend_names_las_classes() {
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let file = scan([0.0; 2], 1.0, None);
    let mut session = Session::of([Source::File(file.path().into())]);
    session.changes = changes(&["all:color-by=classification"]);
    stage.show(&mut session).unwrap();
    assert_eq!(legend(&stage), ["classification: 2 ground|6 building"]);
}

#[test]
fn tiles_in_degrees_meet_and_take_a_clip_box_and_a_camera_in_degrees() {
    const WGS84: &str = r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],UNIT["degree",0.0174532925199433]]"#;
    let gpu = Checked::new();
    let mut stage = stage(&gpu);
    let tiles = [60.0, 60.001].map(|latitude| scan([10.0, latitude], 1e-4, Some(WGS84)));
    let mut session = Session::of(tiles.iter().map(|tile| Source::File(tile.path().into())));
    session.changes = changes(&["all:clip=10.00025,60.00085,-1,10.00035,60.00105,1"]);
    let [eye, target] = [100.0, 0.0].map(|z| Some([10.0003, 60.00095, z].into()));
    session.camera = Viewpoint::Framed(Framing { eye, target, ..Framing::default() });
    session.size = Some([64, 64]);
    stage.show(&mut session).unwrap();
    let [south, north] = [0, 1].map(|layer| stage.loaded().scene.layers[layer].bounds().center());
    assert!((north.x - south.x).abs() < 1e-6 && (north.y - south.y - 111.4).abs() < 0.3, "{south} {north}");

    let frame = stage.frame(&session).unwrap();
    stage.picture(&session, &frame).unwrap();
    let mut ids: Vec<_> = stage.surface(&frame).unwrap().ids.iter().flatten().map(|id| (id.layer, id.item)).collect();
    ids.dedup();
    assert_eq!(ids, [(1, 3), (0, 93)]);
}

#[test]
fn history_drops_what_was_undone_at_a_new_step_and_keeps_no_replaced_layers() {
    let mut session = Session::of([pit(&["ore"])]);
    let mut history = History::default();
    for title in ["a", "b", "b", "c"] {
        session.picture.title = title.into();
        session.time += 1.0;
        history.record(&session);
    }
    session = history.undo(&session).unwrap();
    assert_eq!((&session.picture.title[..], session.time), ("b", 4.0));
    session.picture.axes = true;
    assert!(history.can_redo() && history.record(&session) && !history.can_redo());
    session = history.undo(&session).and_then(|session| history.undo(&session)).unwrap();
    assert!(session.picture.title == "a" && history.undo(&session).is_none());

    session.inputs[0].source = pit(&["waste"]).into();
    assert!(history.record(&session) && !history.can_undo());
}
