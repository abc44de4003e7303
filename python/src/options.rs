//! Keyword arguments, by the library's own tables and serialized names. An option that it gains is here at once.

use gigacube::Camera;
use gigacube::glam::DVec3;
use gigacube::import::{BoxSize, ReadOptions, Spelling};
use gigacube::scene::Lens;
use gigacube::session::{Change, LookOption, Session, Viewpoint};
use serde_json::{Map, Value};

use crate::error::{Failure, Result};

/// A look option's name, whether what it was set to goes first, and its new values.
pub type LookChange = (String, bool, Vec<String>);
/// Settings as a JSON object, and changes to all layers.
pub type Edit = (String, Vec<LookChange>);

/// The parts of a session that are not settings.
const NOT_SETTINGS: [&str; 5] = ["inputs", "changes", "camera", "views", "stats"];
/// The parts whose own fields are.
const GROUPS: [&str; 2] = ["picture", "drawing"];

/// As in `box_size=10` and `position="a,b,c"`.
pub const SPELLING: Spelling = Spelling(|option, value| match value {
    Some(value) if value.parse::<f64>().is_ok() => format!("{}={value}", option.name()),
    Some(value) => format!("{}={value:?}", option.name()),
    None => format!("`{}`", option.name()),
});

type Described = (&'static str, Option<&'static str>, &'static str, bool);

pub fn look_options() -> Result<Vec<Described>> {
    Ok(LookOption::ALL.iter().map(|option| (option.name, option.value_name, option.help, option.repeats)).collect())
}

pub fn read_options() -> Result<String> {
    Ok(serde_json::to_string(&ReadOptions::default())?)
}

pub fn reading(json: &str) -> Result<ReadOptions> {
    let mut given: Map<String, Value> = serde_json::from_str(json)?;
    // JSON has no NaN.
    let is_nan = given.get("empty").is_some_and(|empty| empty == "nan");
    given.retain(|name, _| !(is_nan && name == "empty"));
    if let Some(Value::String(text)) = given.get("box_size") {
        let size: BoxSize = text.parse().map_err(|error| Failure::value(format!("box_size: {error}")))?;
        given.insert("box_size".into(), serde_json::to_value(size)?);
    }
    for (name, value) in &given {
        let alone = Map::from_iter([(name.clone(), value.clone())]);
        serde_json::from_value::<ReadOptions>(alone.into()).map_err(|error| refused(name, &error))?;
    }
    let options: ReadOptions = serde_json::from_value(given.into())?;
    Ok(ReadOptions { empty: options.empty.or(is_nan.then_some(f64::NAN)), spelling: SPELLING, ..options })
}

fn refused(name: &str, error: &serde_json::Error) -> Failure {
    Failure::value(format!("{name}: {error}"))
}

/// Has `session` make `changes` to one layer, or to all that they suit, when it is next shown.
pub fn change_looks(session: &mut Session, layer: Option<usize>, changes: &[LookChange]) -> Result<()> {
    for (name, clears, values) in changes {
        let option = LookOption::ALL.iter().find(|option| option.name == name);
        let option = option.ok_or_else(|| Failure::value(format!("there is no look option {name:?}")))?;
        for (number, settings) in session.layers_mut().enumerate() {
            if *clears && layer.is_none_or(|layer| layer == number) {
                option.unset(settings);
            }
        }
        for value in values {
            session.changes.push(Change::new(layer, name, option.value_name.map(|_| value.as_str()))?);
        }
    }
    Ok(())
}

/// The session less its inputs, which may not be serializable.
fn tree(session: &Session) -> Result<Value> {
    let mut bare = session.clone();
    bare.inputs.clear();
    Ok(serde_json::to_value(bare)?)
}

/// Each setting's name, and its JSON pointer in `tree`.
fn places(tree: &Value) -> Vec<(String, String)> {
    let within = |prefix: String| {
        let names = tree.pointer(&prefix).and_then(Value::as_object).into_iter().flat_map(Map::keys);
        names.map(move |name| (name.clone(), format!("{prefix}/{name}")))
    };
    let own = within(String::new()).filter(|(name, _)| !NOT_SETTINGS.contains(&&**name) && !GROUPS.contains(&&**name));
    own.chain(GROUPS.into_iter().flat_map(|group| within(format!("/{group}")))).collect()
}

pub fn settings(session: &Session) -> Result<Map<String, Value>> {
    let tree = tree(session)?;
    Ok(places(&tree).into_iter().map(|(name, place)| (name, tree.pointer(&place).cloned().into())).collect())
}

/// `session` with `edit` made. A setting that is null takes its default.
pub fn edited(session: &Session, (settings, changes): &Edit) -> Result<Session> {
    let mut edited = session.clone();
    for (name, value) in serde_json::from_str::<Map<String, Value>>(settings)? {
        let mut new = tree(&edited)?;
        let places = places(&new);
        let Some((_, place)) = places.iter().find(|place| place.0 == name) else {
            let looks = LookOption::ALL.iter().map(|option| option.name.replace('-', "_"));
            let known: Vec<String> = places.into_iter().map(|place| place.0).chain(looks).collect();
            return Err(Failure::wrong_type(format!("there is no option {name:?}; choose from {}", known.join(", "))));
        };
        let value = if value.is_null() { tree(&Session::default())?.pointer(place).cloned().into() } else { value };
        if let Some(old) = new.pointer_mut(place) {
            *old = value;
        }
        let inputs = std::mem::take(&mut edited.inputs);
        edited = serde_json::from_value(new).map_err(|error| refused(&name, &error))?;
        edited.inputs = inputs;
    }
    if edited.picture.samples.is_some_and(|samples| !(1..=4096).contains(&samples)) {
        return Err(Failure::value("samples must be from 1 to 4096"));
    }
    // A camera that was placed is in the stretched world, and stays where it is among the data.
    if let Viewpoint::Placed(camera) = &mut edited.camera {
        *camera = stretched(*camera, edited.picture.stretch / session.picture.stretch);
    }
    change_looks(&mut edited, None, changes)?;
    Ok(edited)
}

/// `camera` in a space that is stretched by `factor`. A calibrated one only moves, as in a list of cameras.
pub fn stretched(camera: Camera, factor: DVec3) -> Camera {
    let eye = camera.eye * factor;
    let is_calibrated = matches!(camera.lens, Lens::OffAxis { .. });
    let target = if is_calibrated { camera.target + (eye - camera.eye) } else { camera.target * factor };
    Camera { eye, target, ..camera }
}
