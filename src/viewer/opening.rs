//! Opening, adding, changing, removing and reloading inputs in a window.

use std::path::{Path, PathBuf};

use super::clip::Clip;
use super::error::Result;
use super::loader::{Job, Loaded, Purpose};
use super::question::Question;
use super::state::State;
use super::steering::Steering;
use crate::import::{Plain, ReadOptions};
use crate::scene::Bounds;
use crate::session::{Drawing, Input, Session, SessionError, Source, Stage, Viewpoint};

/// A scene that is read anew is framed again if a corner has moved by more than this share of its diagonal.
const MOVED_SHARE: f64 = 0.2;

/// A path as a person types or pastes it.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let at_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    at_home.unwrap_or_else(|| text.into())
}

impl State {
    /// Opens files, a session or built-in scenes, alone or beside what is open. A JSON file is a list of cameras.
    pub fn open(&mut self, sources: Vec<Source>, is_added: bool) {
        if let [Source::File(path)] = &sources[..]
            && self.has_loaded
            && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            return self.open_cameras(path).unwrap_or_else(|error| self.notices.fail(error));
        }
        let is_session = |source: &Source| source.path().is_some_and(Session::is_file_name);
        let (sessions, others): (Vec<_>, Vec<_>) = sources.into_iter().partition(is_session);
        let mut session = Session::default();
        let mut purpose = Purpose::Open;
        for path in sessions.iter().filter_map(Source::path) {
            match Session::load(path) {
                Ok(loaded) if purpose == Purpose::Open => session = loaded,
                Ok(loaded) => session.inputs.extend(loaded.inputs),
                Err(error) => return self.notices.fail(error),
            }
            purpose = Purpose::Resume(path.into());
        }
        session.inputs.iter_mut().for_each(|input| input.reading.spelling = self.reading.spelling);
        let input = |source| Input { reading: self.reading.clone(), ..Input::new(source) };
        session.inputs.extend(Source::gather(others).into_iter().map(input));
        if is_added && self.has_loaded {
            let count = session.inputs.len();
            self.load_inputs(Purpose::Add(count), [&self.session.inputs[..], &session.inputs].concat());
        } else {
            self.loader.request(Job { purpose, session, kept: Vec::new() });
        }
    }

    /// The same for a path or a built-in scene as a person types or pastes it.
    pub fn open_typed(&mut self, text: &str, is_added: bool) {
        match Source::parse(typed_path(text)) {
            Ok(source) => self.open(vec![source], is_added),
            Err(error) => self.notices.fail(error),
        }
    }

    /// Reads the files that are open again, and those that had gone if they are back.
    pub fn reload(&mut self) {
        let mut inputs = self.session.inputs.clone();
        inputs.iter_mut().filter(|input| input.is_missing).for_each(Input::look_for_files);
        self.load_inputs(Purpose::Reload, inputs);
    }

    /// Reads an input from where its file is now.
    pub fn relocate(&mut self, input: usize, path: &Path) {
        let mut inputs = self.session.inputs.clone();
        inputs.get_mut(input).into_iter().for_each(|input| input.relocate(path));
        self.load_inputs(Purpose::Change, inputs);
    }

    /// Asks how an input that is open should be read instead.
    pub fn ask_about(&mut self, input: usize) {
        let first_layer = self.session.inputs[..input].iter().map(|input| input.layers.len()).sum();
        self.question = Some(Question {
            purpose: Purpose::Change,
            session: Session { inputs: self.session.inputs.clone(), ..Session::default() },
            input,
            first_rows: self.stage.inputs().report_of(first_layer).and_then(|report| report.first_rows.clone()),
            failure: None,
            is_answered: false,
        });
    }

    /// Tries the loading that the question is about with these options.
    pub fn answer(&mut self, reading: ReadOptions) {
        let Some(question) = &mut self.question else { return };
        question.is_answered = true;
        question.session.inputs[question.input].reading = reading;
        let purpose = question.purpose.clone();
        let session = question.session.clone();
        if purpose == Purpose::Start {
            self.session.inputs.clone_from(&session.inputs);
        }
        self.load(purpose, session);
    }

    /// Drops the question. It is an error if there is then nothing to show.
    pub fn decline(&mut self) {
        let failure = self.question.take().and_then(|question| question.failure);
        self.refusal = failure.filter(|_| !self.has_loaded).map(|failure| SessionError::from(failure).into());
    }

    /// Takes a layer away, and with the last of an input's layers that input.
    pub fn remove_layer(&mut self, input: usize, layer: usize) {
        let Some(own) = self.session.inputs.get_mut(input) else { return };
        own.removed.push(layer);
        own.layers.get_mut(layer).into_iter().for_each(|settings| settings.visible = false);
        if own.is_missing || (0..own.layers.len()).all(|layer| own.removed.contains(&layer)) {
            self.session.inputs.remove(input);
        }
        self.session.picture.highlight = None;
        self.current = self.session.layers().position(|settings| settings.visible).unwrap_or(0);
    }

    fn load_inputs(&mut self, purpose: Purpose, inputs: Vec<Input>) {
        self.load(purpose, Session { inputs, ..Session::default() });
    }

    /// Starts to load `session`. What the stage holds of it is not read again, unless that is the purpose.
    pub fn load(&mut self, purpose: Purpose, session: Session) {
        let kept = session.inputs.iter().filter(|input| purpose != Purpose::Reload || input.source.path().is_none());
        let kept = kept.filter_map(|input| Some((input.clone(), self.stage.contents(input)?))).collect();
        self.loader.request(Job { purpose, session, kept });
    }

    /// Gives the result of a loading that has ended. It is an error if a question at the start was declined.
    pub fn poll_loader(&mut self) -> Result<Option<Result<Loaded>>> {
        self.refusal.take().map_or(Ok(()), Err)?;
        if self.has_loaded && self.question.is_none() && self.loader.take_stale() {
            self.reload();
        }
        Ok(self.loader.poll())
    }

    /// Acts on the `result` of a loading. It is an error only if there is nothing else to show, and nothing to ask.
    /// No frame may be in flight.
    pub fn finish_loading(&mut self, result: Result<Loaded>) -> Result<()> {
        let steered = self.end_preview();
        let asked = self.question.take();
        let error = match result {
            Ok(loaded) => {
                self.take(loaded);
                self.session.camera = steered.map_or(self.session.camera, Viewpoint::Placed);
                return Ok(());
            }
            Err(error) => error,
        };
        let request = self.loader.take_request().filter(|_| self.may_ask);
        self.question = request.and_then(|(purpose, session)| Question::about(&error, purpose, session, asked));
        match self.question {
            Some(_) => {}
            None if self.has_loaded => self.notices.fail(error),
            None => return Err(error),
        }
        Ok(())
    }

    /// Changes to another stage.
    fn take(&mut self, Loaded { purpose, session, stage, details, watch, events }: Loaded) {
        let warnings_of = |stage: &Stage| -> Vec<String> {
            let warnings = stage.inputs().reports().flat_map(|(_, report)| &report.warnings);
            warnings.map(|warning| warning.to_string()).collect()
        };
        let mut warnings = warnings_of(&stage);
        let is_fresh = matches!(purpose, Purpose::Start | Purpose::Open | Purpose::Resume(_));
        if is_fresh {
            let layers = &stage.loaded().scene.layers;
            let colored = layers.iter().position(|layer| layer.visible && layer.look.color.is_some());
            self.current = colored.or_else(|| layers.iter().position(|layer| layer.visible)).unwrap_or(0);
        } else {
            // The same warnings at every save would only be in the way.
            let known = warnings_of(&self.stage);
            warnings.retain(|warning| !known.contains(warning));
        }
        self.notices.error = None;
        self.notices.warnings = warnings;
        self.notices.events.extend(events);
        let is_read_anew = self.session.inputs.iter().zip(&session.inputs).any(|(old, new)| old.reading != new.reading);
        self.adopt(&purpose, session);
        let missing = self.session.inputs.iter().filter(|input| is_fresh && input.is_missing);
        self.notices.warnings.extend(missing.map(|input| {
            format!(
                "{} has gone. \"Find\" under Layers points to it, and its settings are kept",
                Plain(&input.source.to_string())
            )
        }));
        let unwatched =
            |error: &notify::Error| self.notices.warn(format!("changes on disk will go unnoticed: {error}"));
        self._watch = watch.inspect_err(unwatched).ok();
        self.notices.warn_of_new(stage.lapses(), self.stage.lapses());

        let old_model = self.clip.model;
        self.stage = stage;
        self.details = details;
        self.has_loaded = true;
        self.timing = None;
        self.steering = Steering::default();
        self.follow_layers();
        if purpose == Purpose::Change && is_read_anew && has_moved(old_model, self.clip.model) {
            self.session.camera = Viewpoint::default();
        }
        // If the session now fails, it is the one to go back to all the same: the old one's stage has gone.
        if let Some(shown) = &mut self.shown {
            *shown = Session { drawing: Drawing::default(), changes: Vec::new(), ..self.session.clone() };
            shown.picture.highlight = None;
        }
    }

    /// Takes from a session that was `loaded` what its `purpose` asks for. The rest may have been edited meanwhile.
    fn adopt(&mut self, purpose: &Purpose, mut loaded: Session) {
        match purpose {
            Purpose::Start => self.work.begin(&loaded.inputs, self.work.file.clone()),
            Purpose::Open | Purpose::Resume(_) => self.start_over(purpose, loaded),
            Purpose::Retrace => self.session = loaded,
            Purpose::Add(count) => {
                let added = loaded.inputs.split_off(loaded.inputs.len() - count);
                added.iter().for_each(|input| self.work.remember_input(input));
                self.session.inputs.extend(added);
                self.notices.tell("Added");
            }
            Purpose::Reload | Purpose::Change => {
                for (own, read) in self.session.inputs.iter_mut().zip(loaded.inputs) {
                    if !matches!(own.source, Source::Memory(_)) {
                        own.source = read.source;
                        own.reading = read.reading;
                        own.is_missing = read.is_missing;
                    }
                }
                self.session.picture.highlight = None;
                self.notices.tell("Reloaded");
            }
        }
    }

    /// Puts other work in the window, once what was there has been kept.
    fn start_over(&mut self, purpose: &Purpose, mut loaded: Session) {
        self.keep_work().unwrap_or_else(|error| self.notices.fail(error));
        self.work.leave_file();
        let file = if let Purpose::Resume(path) = purpose { Some(path.clone()) } else { None };
        self.is_playing = file.is_none();
        if file.is_none() {
            // How the picture is lit is a taste, and what it says belongs to the old files.
            loaded.picture.clone_from(&self.session.picture);
            loaded.picture.highlight = None;
            loaded.picture.measurements.clear();
            loaded.picture.title.clear();
            loaded.picture.length_unit.clear();
        }
        self.work.begin(&loaded.inputs, file);
        self.session = loaded;
        self.clip = Clip::default();
        self.own_step = None;
        self.cameras = None;
        self.tool = Default::default();
        self.has_own_size = true;
    }
}

fn has_moved(old: Bounds, new: Bounds) -> bool {
    let moved = old.min.distance(new.min).max(old.max.distance(new.max));
    !old.is_empty() && moved > MOVED_SHARE * old.size().length()
}
