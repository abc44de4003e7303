//! Adding, changing and removing a scene's layers.

use std::path::PathBuf;

use gigacube::import::{Plain, Report};
use gigacube::scene::Content;
use gigacube::session::{Change, Input, LookOption};
use serde_json::{Map, Value, json};

use crate::bind::Handle;
use crate::error::{Failure, Result};
use crate::files;
use crate::items::Items;
use crate::jobs::Interest;
use crate::options::{self, LookChange};
use crate::state::{Place, Shared};

fn warn_of(stage: &Shared, input: &Input, report: Option<&Report>) {
    let warnings = report.into_iter().flat_map(|report| &report.warnings);
    stage.notes.lock().extend(warnings.map(|text| Plain(&format!("{}: {text}", input.source)).to_string()));
}

/// Gives the new input's key.
pub fn add(stage: Handle<Shared>, items: Handle<Items>) -> Result<u64> {
    let mut state = stage.lock()?;
    let input = Input::new(items.source());
    let entry = state.new_entry(items.report.clone());
    let key = entry.key;
    let mut session = state.session.clone();
    session.inputs.push(input.clone());
    let entries = [&state.entries[..], &[entry]].concat();
    state.commit(session, Some(entries))?;
    warn_of(&stage, &input, items.report.as_ref());
    Ok(key)
}

/// Gives an input other items. Its layer keeps its look, and its place in the renderer.
pub fn replace(stage: Handle<Shared>, key: u64, items: Handle<Items>) -> Result<()> {
    let mut state = stage.lock()?;
    let place = state.entries.iter().position(|entry| entry.key == key).ok_or_else(Failure::removed)?;
    let mut session = state.session.clone();
    let mut entries = state.entries.clone();
    session.inputs[place].source = items.source();
    entries[place].report.clone_from(&items.report);
    let input = session.inputs[place].clone();
    // A loop that feeds a window should not also fill a stage that nobody draws.
    match &items.layer()?.content {
        Content::Boxes(boxes) if state.has_window() => {
            boxes.validate()?;
            state.commit_unshown(session, Some(entries))?;
        }
        Content::Voxels(_) if state.has_window() => state.commit_unshown(session, Some(entries))?,
        _ => state.commit(session, Some(entries))?,
    }
    warn_of(&stage, &input, items.report.as_ref());
    Ok(())
}

/// Gives the new inputs' keys. The scene is free for other calls while they are read.
pub fn open(stage: Handle<Shared>, paths: Vec<PathBuf>, reading: String) -> Result<Vec<u64>> {
    let is_saved = files::is_session(&paths);
    let opened = files::session_of(paths, &reading)?;
    let read = |input: &Input| {
        Interest::current().check()?;
        Ok((input.clone(), input.read(Some(&stage.gpu), None)?))
    };
    let ready: Vec<_> = opened.inputs.iter().filter(|input| !input.is_missing).map(read).collect::<Result<_>>()?;
    let reports: Vec<_> = ready.iter().map(|(input, contents)| (input.clone(), contents.report.clone())).collect();

    let mut state = stage.lock()?;
    let mut session = if is_saved { opened.clone() } else { state.session.clone() };
    session.inputs = [&state.session.inputs[..], &opened.inputs].concat();
    let earlier = state.places().count();
    session.picture.highlight.iter_mut().filter(|_| is_saved).for_each(|item| item.layer += earlier);
    for change in session.changes.iter_mut().filter(|_| is_saved) {
        *change = Change::new(change.layer().map(|layer| layer + earlier), change.option().name, change.value())?;
    }
    let new: Vec<_> = opened.inputs.iter().map(|_| state.new_entry(None)).collect();
    let entries = [&state.entries[..], &new].concat();
    state.ready = ready;
    state.commit(session, Some(entries))?;
    reports.iter().for_each(|(input, report)| warn_of(&stage, input, report.as_ref()));
    Ok(new.iter().map(|entry| entry.key).collect())
}

pub fn remove(stage: Handle<Shared>, places: Vec<Place>) -> Result<()> {
    let mut state = stage.lock()?;
    places.iter().try_for_each(|&place| state.number(place).map(drop))?;
    let goes = |key: u64| places.iter().any(|place| place.0 == key);
    if state.places().any(|place| goes(place.0) && !places.contains(&place)) {
        return Err(Failure::value("the layers of one file go together: remove them all, or set `visible` to False"));
    }
    let mut session = state.session.clone();
    let kept = session.inputs.drain(..).zip(state.entries.clone()).filter(|(_, entry)| !goes(entry.key));
    let (inputs, entries) = kept.unzip();
    session.inputs = inputs;
    session.picture.highlight = session.picture.highlight.and_then(|mut item| {
        let place = state.places().nth(item.layer)?;
        item.layer = state.places().filter(|other| !goes(other.0)).position(|other| other == place)?;
        Some(item)
    });
    state.commit(session, Some(entries))
}

pub fn layers(stage: Handle<Shared>) -> Result<Vec<Place>> {
    Ok(stage.shown()?.places().collect())
}

/// What is known of a layer without reading its items, as JSON.
pub fn describe(stage: Handle<Shared>, place: Place) -> Result<String> {
    let state = stage.shown()?;
    let number = state.number(place)?;
    let layer = &state.stage.loaded().scene.layers[number];
    let settings = state.session.layers().nth(number).ok_or_else(Failure::removed)?;
    let set = LookOption::values(settings).into_iter().map(|(option, mut values)| {
        let value = match option.value_name {
            None => Value::Bool(true),
            Some(_) if values.len() == 1 => values.remove(0).into(),
            Some(_) => values.into(),
        };
        (option.name.to_owned(), value)
    });
    let attributes = state.stage.attributes()[number].iter().filter(|info| !info.is_coordinate());
    let input = state.entries.iter().zip(&state.session.inputs).filter(|(entry, _)| entry.key == place.0);
    let paths: Vec<_> = input.flat_map(|(_, input)| input.source.paths()).map(|path| path.to_string_lossy()).collect();
    let facts = json!({
        "paths": paths,
        "index": number,
        "name": layer.name,
        "kind": layer.content.kind().name(),
        "count": layer.content.count(),
        "attributes": attributes.map(|info| &info.name).collect::<Vec<_>>(),
        "look": set.collect::<Map<_, _>>(),
    });
    Ok(facts.to_string())
}

/// A layer with its look, in its file's coordinates. One that is `to_sum` or export must have all of its filters in force.
pub fn layer_items(stage: Handle<Shared>, place: Place, to_sum: bool) -> Result<Handle<Items>> {
    let state = stage.shown()?;
    let number = state.number(place)?;
    let layer = state.stage.layer_in_file(number).ok_or_else(Failure::removed)?;
    let wanted = state.session.layers().nth(number).map_or(0, |settings| settings.look.filters.len());
    if to_sum && layer.look.filters.len() < wanted {
        return Err(Failure::value(state.stage.lapses().join("; ")));
    }
    let mut report = state.stage.inputs().report_of(number).cloned();
    report.iter_mut().for_each(|report| report.stretch = None);
    Ok(Items::of(vec![layer], report))
}

pub fn bounds(stage: Handle<Shared>) -> Result<Option<[[f64; 3]; 2]>> {
    let state = stage.shown()?;
    let bounds = state.stage.loaded().scene.bounds();
    let corners = [bounds.min, bounds.max].map(|corner| (corner / state.stage.inputs().stretch()).into());
    Ok((!bounds.is_empty()).then_some(corners))
}

pub fn set_look(stage: Handle<Shared>, place: Place, changes: Vec<LookChange>) -> Result<()> {
    let mut state = stage.lock()?;
    let mut session = state.session.clone();
    options::change_looks(&mut session, Some(state.number(place)?), &changes)?;
    state.commit(session, None)
}

/// The look that a layer is drawn with, as JSON. A scale that it shares with others is spelt out in it.
pub fn shown_look(stage: Handle<Shared>, place: Place) -> Result<String> {
    let state = stage.shown()?;
    Ok(serde_json::to_string(&state.stage.loaded().scene.layers[state.number(place)?].look)?)
}

/// Gives a layer a whole look, which may name categories that it lacks.
pub fn put_look(stage: Handle<Shared>, place: Place, look: String) -> Result<()> {
    let mut state = stage.lock()?;
    let mut session = state.session.clone();
    let number = state.number(place)?;
    session.layers_mut().nth(number).ok_or_else(Failure::removed)?.look = serde_json::from_str(&look)?;
    state.commit(session, None)
}

pub fn save_session(stage: Handle<Shared>, path: PathBuf) -> Result<()> {
    Ok(stage.lock()?.session.save(path)?)
}
