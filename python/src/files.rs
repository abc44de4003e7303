//! What needs no GPU: reading an input, and describing, summing and exporting layers.

use std::path::{self, PathBuf};

use gigacube::export::{self, ExportError};
use gigacube::import::{Imported, ReadOptions};
use gigacube::scene::{Stats, StatsQuery};
use gigacube::session::{Contents, Input, Session, Source, caveats_of_sums, choose_layers};

use crate::bind::Handle;
use crate::error::{Failure, Result};
use crate::items::Items;
use crate::options::{self, LookChange};

pub fn is_session(paths: &[PathBuf]) -> bool {
    matches!(paths, [path] if Session::is_file_name(path))
}

/// What the program would open for these arguments. Its paths stay good if the program changes its folder.
pub fn session_of(paths: Vec<PathBuf>, reading: &str) -> Result<Session> {
    let reading = options::reading(reading)?;
    let is_saved = is_session(&paths);
    let mut session = match &paths[..] {
        [] => return Err(Failure::value("name at least one input")),
        [path] if is_saved => Session::load(path)?,
        _ => {
            let sources: Vec<_> = paths.into_iter().map(Source::parse).collect::<std::result::Result<_, _>>()?;
            let input = |source| Input { reading: reading.clone(), ..Input::new(source) };
            let mut session = Session::default();
            session.inputs = Source::gather(sources).into_iter().map(input).collect();
            session
        }
    };
    let is_read = !is_saved && session.inputs.iter().any(|input| input.source.path().is_some());
    if reading != ReadOptions::default() && !is_read {
        return Err(Failure::value("reading options apply to files, and not to a built-in scene or a session"));
    }
    for own in session.inputs.iter_mut().flat_map(|input| input.source.paths_mut()) {
        *own = path::absolute(&own).map_err(|error| Failure::io(error.kind(), error))?;
    }
    Ok(session)
}

pub fn read(paths: Vec<PathBuf>, reading: String) -> Result<Handle<Items>> {
    let [input] = &session_of(paths, &reading)?.inputs[..] else {
        return Err(Failure::value("those are several inputs: name one at a time"));
    };
    let Contents { scene, report } = input.read(None, None)?;
    Ok(Items::of(scene.layers, report))
}

/// One layer of an input, with its look.
pub fn read_layer(
    paths: Vec<PathBuf>,
    reading: String,
    changes: Vec<LookChange>,
    layer: Option<String>,
) -> Result<Handle<Items>> {
    let mut session = session_of(paths, &reading)?;
    options::change_looks(&mut session, None, &changes)?;
    let read = session.read_layers_with(|input| input.read(None, None))?;
    let (layers, reports): (Vec<_>, Vec<_>) = choose_layers(read, layer.as_deref())?.into_iter().unzip();
    if layers.len() > 1 {
        let names: Vec<_> = layers.iter().map(|layer| &layer.name).collect();
        return Err(Failure::value(format!("choose a layer from {names:?}")));
    }
    Ok(Items::of(layers, reports.into_iter().flatten().find(|report| report.are_points)))
}

pub fn info(items: Handle<Items>) -> Result<String> {
    let layers = items.scene.layers.clone();
    let imported = match items.report.clone() {
        Some(report) => Imported { layers, report },
        None => Imported::generated(layers),
    };
    Ok(serde_json::to_string(&imported.info())?)
}

pub fn stats(
    items: Handle<Items>,
    of: Option<String>,
    cutoffs: Vec<f64>,
    by: Option<String>,
    density: Option<String>,
) -> Result<String> {
    let density = density.map(|text| text.parse()).transpose().map_err(Failure::value)?;
    Ok(serde_json::to_string(&Stats::of(items.layer()?, &StatsQuery { of, cutoffs, by, density })?)?)
}

pub fn caveats(items: Handle<Items>) -> Result<Vec<&'static str>> {
    Ok(caveats_of_sums(&items.scene.layers, items.report.as_ref().is_some_and(|report| report.are_points)))
}

pub fn export(items: Handle<Items>, path: PathBuf) -> Result<u64> {
    export::write(items.layer()?, &path).map_err(|error| match error {
        ExportError::Write(cause) => Failure::unwritten(&path, &cause),
        _ => Failure::value(error),
    })
}
