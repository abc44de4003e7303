//! A scene: its session, the stage that shows it, and the window that may be editing it too.

use std::sync::Arc;

use gigacube::import::Report;
use gigacube::lab::Comparisons;
use gigacube::session::{Contents, Input, Session, Source, Stage};
use gigacube::viewer::Viewer;
use gigacube::{Gpu, GpuOptions, Renderer};
use parking_lot::{Mutex, MutexGuard};

use crate::bind::Handle;
use crate::error::{Failure, Result};
use crate::jobs::Interest;
use crate::options::{self, Edit};
use crate::window::{Notes, Window};

/// The key of a layer's input, and the layer's position there. Its number changes as others go, and this does not.
pub type Place = (u64, usize);

/// What Python holds of a scene.
pub struct Shared {
    state: Mutex<State>,
    pub notes: Notes,
    pub gpu: Gpu,
}

pub struct State {
    pub stage: Stage,
    /// It has been shown, though the stage may have shown another since.
    pub session: Session,
    /// One for each of the session's inputs.
    pub entries: Vec<Entry>,
    /// Inputs that have been read, and that the stage is about to ask for.
    pub ready: Vec<(Input, Contents)>,
    keys_given: u64,
    options: GpuOptions,
    window: Option<Arc<Window>>,
    notes: Notes,
    lapses: Vec<String>,
}

#[derive(Clone)]
pub struct Entry {
    pub key: u64,
    /// How a table or a grid in memory was read.
    pub report: Option<Report>,
}

pub fn new_stage(device: Option<String>, gpu_memory: Option<String>) -> Result<(Handle<Shared>, String)> {
    let memory_limit = gpu_memory.map(|text| gigacube::gpu::parse_bytes(&text)).transpose().map_err(Failure::value)?;
    let options = GpuOptions { device, memory_limit, ..GpuOptions::default() };
    let gpu = Gpu::new(&options)?;
    let notes = Notes::default();
    let state = State {
        stage: Stage::new(Renderer::new(&gpu)?).with_techniques(Some(&Comparisons)),
        session: Session::default(),
        entries: Vec::new(),
        ready: Vec::new(),
        keys_given: 0,
        options,
        window: None,
        notes: notes.clone(),
        lapses: Vec::new(),
    };
    let name = gpu.adapter().name.clone();
    Ok((Handle::new(Shared { state: Mutex::new(state), notes, gpu }), name))
}

/// What there has been to warn of since the last call.
pub fn take_notes(stage: Handle<Shared>) -> Result<Vec<String>> {
    Ok(std::mem::take(&mut *stage.notes.lock()))
}

/// Opens a window on the scene.
pub fn show(stage: Handle<Shared>, size: Option<(u32, u32)>) -> Result<Handle<Window>> {
    let mut state = stage.lock()?;
    let mut session = state.session.clone();
    session.size = size.map(Into::into);
    let mut viewer = Viewer::new(session);
    viewer.options.gpu = state.options.clone();
    viewer.options.techniques = Some(&Comparisons);
    let window = Window::open(viewer, stage.notes.clone())?;
    state.window = Some(window.clone());
    Ok(Handle(window))
}

impl Shared {
    /// Waits for its turn, and takes in what was done in the window.
    pub fn lock(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock();
        Interest::current().check()?;
        state.ready.clear();
        state.follow_window();
        Ok(state)
    }

    /// The same, with the stage showing the session.
    pub fn shown(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.lock()?;
        let session = state.session.clone();
        state.session = state.show(session, None)?;
        Ok(state)
    }
}

impl State {
    pub fn new_entry(&mut self, report: Option<Report>) -> Entry {
        self.keys_given += 1;
        Entry { key: self.keys_given, report }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        let inputs = self.entries.iter().zip(&self.session.inputs);
        inputs.flat_map(|(entry, input)| (0..input.layers.len()).map(|layer| (entry.key, layer)))
    }

    pub fn number(&self, place: Place) -> Result<usize> {
        self.places().position(|other| other == place).ok_or_else(Failure::removed)
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    /// Has the stage show the session with `edit` made, for one call.
    pub fn show_edited(&mut self, edit: &Edit) -> Result<Session> {
        self.show(options::edited(&self.session, edit)?, None)
    }

    /// Has the stage show `session`, whose inputs have these `entries` or else the scene's own. Gives it settled.
    pub fn show(&mut self, mut session: Session, entries: Option<&[Entry]>) -> Result<Session> {
        let entries = entries.unwrap_or(&self.entries);
        let sources: Vec<Source> = session.inputs.iter().map(|input| input.source.clone()).collect();
        let ready = &mut self.ready;
        self.stage.show_with(&mut session, |input, gpu| {
            if let Some(place) = ready.iter().position(|ready| ready.0 == *input) {
                return Ok(ready.swap_remove(place).1);
            }
            let mut contents = input.read(Some(gpu), None)?;
            let entry = sources.iter().position(|source| *source == input.source).and_then(|place| entries.get(place));
            contents.report = contents.report.or_else(|| entry?.report.clone());
            Ok::<_, Failure>(contents)
        })?;
        Ok(session)
    }

    /// Makes `session` the scene's, if it can be shown.
    pub fn commit(&mut self, session: Session, entries: Option<Vec<Entry>>) -> Result<()> {
        let session = self.show(session, entries.as_deref())?;
        let lapses = self.stage.lapses();
        self.notes.lock().extend(lapses.iter().filter(|lapse| !self.lapses.contains(lapse)).cloned());
        self.lapses = lapses.into();
        self.commit_unshown(session, entries)
    }

    /// Makes `session` the scene's. The stage catches up when it is next needed.
    pub fn commit_unshown(&mut self, session: Session, entries: Option<Vec<Entry>>) -> Result<()> {
        Interest::current().check()?;
        let old = std::mem::replace(&mut self.session, session);
        if let Some(entries) = entries {
            self.entries = entries;
        }
        // The window's user may be moving the camera meanwhile.
        let tell = |theirs: &mut Session| {
            let mut new = self.session.clone();
            new.size = theirs.size;
            new.camera = if new.camera == old.camera { theirs.camera } else { new.camera };
            new.time = if new.time == old.time { theirs.time } else { new.time };
            *theirs = new;
        };
        self.window = self.window.take().filter(|window| window.remote.edit(tell).is_ok());
        Ok(())
    }

    fn follow_window(&mut self) {
        let Some(window) = &self.window else { return };
        let open = window.remote.edit(|session| session.clone());
        let Some(mut session) = open.ok().or_else(|| self.window.take()?.last_session()) else { return };
        session.size = self.session.size;

        // The window's user may have opened and closed files, or undone a change.
        let mut old: Vec<_> = self.session.inputs.drain(..).zip(self.entries.drain(..)).collect();
        let is_own = |input: &Input| matches!(input.source, Source::Memory(_));
        let is_wanted = |old: &Input| session.inputs.iter().any(|input| input.source == old.source);
        for input in &session.inputs {
            let same = old.iter().position(|old| old.0.source == input.source);
            let earlier = || old.iter().position(|old| is_own(input) && is_own(&old.0) && !is_wanted(&old.0));
            let entry = same.or_else(earlier).map_or_else(|| self.new_entry(None), |place| old.remove(place).1);
            self.entries.push(entry);
        }
        self.session = session;
    }
}
