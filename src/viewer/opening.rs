//! Opening, adding and reloading inputs in a window.

use std::path::PathBuf;

use super::clip::Clip;
use super::error::Result;
use super::loader::{Job, Loaded, Purpose};
use super::state::State;
use super::steering::Steering;
use crate::session::{Drawing, Input, Session, Source, Stage, Viewpoint};

impl State {
    fn input(&self, source: Source) -> Input {
        Input { reading: self.reading.clone(), ..Input::new(source) }
    }

    pub fn open(&mut self, sources: impl IntoIterator<Item = Source>) {
        let inputs = sources.into_iter().map(|source| self.input(source)).collect();
        self.loader.request(Job {
            purpose: Purpose::Open,
            session: Session { inputs, ..Session::default() },
            kept: Vec::new(),
        });
    }

    /// Opens a path or a built-in scene as a person types or pastes it, alone or beside what is open.
    pub fn open_typed(&mut self, text: &str, is_added: bool) {
        let text = text.trim().trim_matches(['"', '\'']);
        let at_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        match Source::parse(at_home.unwrap_or_else(|| PathBuf::from(text))) {
            Ok(source) if is_added && self.has_loaded => self.load_again(Some(self.input(source))),
            Ok(source) => self.open([source]),
            Err(error) => self.notices.fail(error),
        }
    }

    /// Loads the inputs that are open and one that is `added`, or else reads the files among them again.
    pub fn load_again(&mut self, added: Option<Input>) {
        let purpose = if added.is_some() { Purpose::Add } else { Purpose::Reload };
        let kept = self.session.inputs.iter().filter(|input| added.is_some() || input.source.path().is_none());
        let kept = kept.filter_map(|input| Some((input.clone(), self.stage.contents(input)?))).collect();
        let inputs = self.session.inputs.iter().cloned().chain(added).collect();
        self.loader.request(Job { purpose, session: Session { inputs, ..Session::default() }, kept });
    }

    /// Gives what has loaded. It is an error only if there is nothing else to show.
    pub fn poll_loader(&mut self) -> Result<Option<Loaded>> {
        if self.has_loaded && self.loader.take_stale() {
            self.load_again(None);
        }
        match self.loader.poll().transpose() {
            Err(error) if self.has_loaded => {
                self.notices.fail(error);
                Ok(None)
            }
            polled => polled,
        }
    }

    /// Changes to another stage. No frame of the old one may be in flight.
    pub fn take(&mut self, Loaded { purpose, mut inputs, stage, details, watch, events }: Loaded) {
        let warnings_of = |stage: &Stage| -> Vec<String> {
            stage
                .inputs()
                .reports()
                .flat_map(|(_, report)| &report.warnings)
                .map(|warning| warning.to_string())
                .collect()
        };
        let mut warnings = warnings_of(&stage);
        let session = &mut self.session;
        match purpose {
            Purpose::Start => {}
            Purpose::Open => {
                session.inputs = inputs;
                session.changes.clear();
                session.camera = Viewpoint::default();
                session.time = 0.0;
                session.drawing = Drawing::default();
                session.picture.measurements.clear();
                self.clip = Clip::default();
                self.own_step = None;
                self.tool = Default::default();
                self.is_playing = true;
                self.has_own_size = true;
            }
            Purpose::Add => session.inputs.extend(inputs.pop()),
            Purpose::Reload => {}
        }
        if matches!(purpose, Purpose::Open | Purpose::Reload) {
            session.picture.highlight = None;
        }
        if matches!(purpose, Purpose::Add | Purpose::Reload) {
            // The same warnings at every save would only be in the way.
            let known = warnings_of(&self.stage);
            warnings.retain(|warning| !known.contains(warning));
            self.notices.tell(if purpose == Purpose::Add { "Added" } else { "Reloaded" });
        }
        if matches!(purpose, Purpose::Start | Purpose::Open) {
            let layers = &stage.loaded().scene.layers;
            self.current = layers.iter().position(|layer| layer.look.color.is_some()).unwrap_or(0);
        }
        self.notices.error = None;
        self.notices.warnings = warnings;
        self.notices.events.extend(events);
        let unwatched =
            |error: &notify::Error| self.notices.warn(format!("changes on disk will go unnoticed: {error}"));
        self._watch = watch.inspect_err(unwatched).ok();
        self.notices.warn_of_new(stage.lapses(), self.stage.lapses());

        self.stage = stage;
        self.details = details;
        self.has_loaded = true;
        self.timing = None;
        self.steering = Steering::default();
        self.follow_layers();
        // If the session now fails, it is the one to go back to all the same: the old one's stage has gone.
        if let Some(shown) = &mut self.shown {
            *shown = Session { drawing: Drawing::default(), changes: Vec::new(), ..self.session.clone() };
            shown.picture.highlight = None;
        }
    }
}
