//! Filling a whole new stage on another thread, while the window goes on showing the old one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use parking_lot::{Mutex, MutexGuard};

use super::details::Details;
use super::error::{Result, ViewerError};
use super::host::Event;
use super::sample;
use super::watch::Watch;
use crate::import::{self, Plain, ProgressCallback};
use crate::session::{Contents, Drawing, Input, Session, Stage, Techniques};
use crate::{Camera, Frame, Gpu, Renderer};

/// The side of the frame that carries the uploads and compiles the pipelines before the window needs them.
const WARM_UP_PIXELS: u32 = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The session that the window was opened with.
    Start,
    /// Other inputs, in place of those that are open.
    Open,
    /// The whole session in this file, in place of what is open.
    Resume(PathBuf),
    /// The whole session, as it was before or after a step of the history.
    Retrace,
    /// The same inputs, and so many more at the end.
    Add(usize),
    /// The same inputs, of which some are read in another way or from another place.
    Change,
    /// The same inputs, read again.
    Reload,
}

#[derive(Debug)]
pub struct Job {
    pub purpose: Purpose,
    pub session: Session,
    /// What need not be read again.
    pub kept: Vec<(Input, Contents)>,
}

/// What a [`Job`] gives.
pub struct Loaded {
    pub purpose: Purpose,
    /// As it was asked for.
    pub session: Session,
    pub stage: Stage,
    pub details: Vec<Details>,
    pub watch: notify::Result<Watch>,
    /// One for each file that was read.
    pub events: Vec<Event>,
}

/// A sample of what a [`Job`] will give.
pub struct Preview {
    pub purpose: Purpose,
    /// As the stage shows it.
    pub session: Session,
    pub stage: Stage,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub doing: String,
    /// The share that is done, if it can be known.
    pub share: Option<f32>,
}

/// What a loading thread shares with the window's.
struct Shared {
    gpu: Gpu,
    techniques: Option<&'static dyn Techniques>,
    progress: Mutex<Progress>,
    preview: Mutex<Option<Preview>>,
    /// Held while the thread uses the GPU, which it must not once this is true: the program may be ending.
    is_closed: Mutex<bool>,
    /// Set when a file has changed on disk.
    is_stale: AtomicBool,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// Runs one job at a time. A newer job waits its turn, and the older one's result is thrown away.
pub struct Loader {
    shared: Arc<Shared>,
    running: Option<JoinHandle<Result<Loaded>>>,
    waiting: Option<Job>,
    /// What the last job was, unless it has succeeded.
    request: Option<(Purpose, Session)>,
}

impl Loader {
    /// `wake` is called, from any thread, when a file that was loaded changes or there is a preview.
    pub fn new(
        gpu: &Gpu,
        techniques: Option<&'static dyn Techniques>,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let shared = Shared {
            gpu: gpu.clone(),
            techniques,
            progress: Mutex::default(),
            preview: Mutex::default(),
            is_closed: Mutex::new(false),
            is_stale: AtomicBool::new(false),
            wake: Box::new(wake),
        };
        Self { shared: Arc::new(shared), running: None, waiting: None, request: None }
    }

    pub fn request(&mut self, job: Job) {
        self.request = Some((job.purpose.clone(), job.session.clone()));
        self.waiting = Some(job);
    }

    /// What the job that has just failed was.
    pub fn take_request(&mut self) -> Option<(Purpose, Session)> {
        self.request.take()
    }

    /// How far it has got, unless it is idle.
    pub fn progress(&self) -> Option<Progress> {
        (self.running.is_some() || self.waiting.is_some()).then(|| self.shared.progress.lock().clone())
    }

    /// Whether something is being loaded, or is about to be.
    pub fn is_busy(&self) -> bool {
        self.progress().is_some() || self.shared.is_stale.load(Ordering::Acquire)
    }

    /// Says, once and when no job is under way, that a file has changed on disk.
    pub fn take_stale(&self) -> bool {
        self.progress().is_none() && self.shared.is_stale.swap(false, Ordering::Acquire)
    }

    /// Gives the latest sample of the job that is under way, once.
    pub fn take_preview(&self) -> Option<Preview> {
        self.shared.preview.lock().take().filter(|_| self.waiting.is_none())
    }

    /// Gives the result of a job that has ended, and starts the next.
    pub fn poll(&mut self) -> Option<Result<Loaded>> {
        let ended = self.running.take_if(|running| running.is_finished());
        self.shared.preview.lock().take_if(|_| ended.is_some());
        if let Some(job) = self.waiting.take_if(|_| self.running.is_none()) {
            let shared = self.shared.clone();
            self.running = thread::Builder::new().name("load".into()).spawn(move || shared.load(job)).ok();
            return self.running.is_none().then_some(Err(ViewerError::Loader));
        }
        let result = ended?.join().unwrap_or(Err(ViewerError::Loader));
        self.request.take_if(|_| result.is_ok());
        Some(result)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        *self.shared.is_closed.lock() = true;
        *self.shared.preview.lock() = None;
    }
}

impl Shared {
    fn begin(&self, doing: &str, inputs: &[Input]) {
        *self.progress.lock() = Progress { doing: format!("{doing} {}", title(inputs)), share: None };
    }

    fn load(self: Arc<Self>, Job { purpose, mut session, mut kept }: Job) -> Result<Loaded> {
        let shared = Arc::downgrade(&self);
        let watch =
            Watch::new(session.inputs.iter().flat_map(|input| input.source.paths()).map(AsRef::as_ref), move || {
                if let Some(shared) = shared.upgrade() {
                    shared.is_stale.store(true, Ordering::Release);
                    (shared.wake)();
                }
            });
        self.begin("Reading", &session.inputs);
        // What is read again, or in another way, is on the screen already.
        let is_new = |input: &Input| {
            matches!(purpose, Purpose::Start | Purpose::Open | Purpose::Resume(_) | Purpose::Add(_))
                && kept.iter().all(|kept| kept.0 != *input)
        };
        let are_new: Vec<bool> = session.inputs.iter().map(is_new).collect();
        let sample_of = |(input, &is_new): (&Input, &bool)| is_new.then(|| sample::of_text(input))?;
        let samples: Vec<_> = session.inputs.iter().zip(&are_new).map(sample_of).collect();
        if samples.iter().any(Option::is_some) {
            let of_kept = |input: &Input| kept.iter().find(|kept| kept.0 == *input).map(|kept| sample::of(&kept.1));
            let all = samples.into_iter().zip(&session.inputs).map(|(sample, input)| sample.or_else(|| of_kept(input)));
            self.preview(&purpose, &session, all.map(|sample| sample.unwrap_or_else(sample::none)).collect());
        }

        let mut events = Vec::new();
        let mut contents = Vec::new();
        for input in &session.inputs {
            contents.push(match kept.iter().position(|kept| kept.0 == *input) {
                Some(place) => kept.swap_remove(place).1,
                None => {
                    let read = self.read(input, &purpose)?;
                    events.extend(read.report.clone().map(|report| Event::Read(input.source.clone(), report.into())));
                    read
                }
            });
        }

        self.begin("Preparing", &session.inputs);
        if contents.iter().zip(are_new).any(|(contents, is_new)| is_new && sample::is_large(contents)) {
            self.preview(&purpose, &session, contents.iter().map(sample::of).collect());
        }
        let _gpu = self.lock_gpu()?;
        let asked_for = session.clone();
        // Culling is frozen for the window's own picture, whose size is not known here.
        session.drawing.frozen_at = None;
        let mut stage = self.stage(&mut session, contents)?;
        let mut details = Vec::new();
        Details::update(&mut details, &stage);
        warm_up(&mut stage, session.time)?;
        Ok(Loaded { purpose, session: asked_for, stage, details, watch, events })
    }

    /// A new stage that shows `session`, whose inputs have these `contents`.
    fn stage(&self, session: &mut Session, contents: Vec<Contents>) -> Result<Stage> {
        let mut contents = contents.into_iter();
        let mut stage = Stage::new(Renderer::new(&self.gpu)?).with_techniques(self.techniques);
        stage.show_with(session, |_, _| contents.next().ok_or(ViewerError::Loader))?;
        Ok(stage)
    }

    /// Offers the window these `samples` of the inputs. Whatever goes wrong with them, the whole will tell.
    fn preview(&self, purpose: &Purpose, session: &Session, samples: Vec<Contents>) {
        let Ok(_gpu) = self.lock_gpu() else { return };
        let mut session = Session { drawing: Drawing::default(), ..session.clone() };
        session.picture.samples = Some(1);
        session.picture.highlight = None;
        let changes = std::mem::take(&mut session.changes);
        let Ok(mut stage) = self.stage(&mut session, samples) else { return };
        // A sample may lack the category, or the layer, that a change names.
        for change in changes {
            let mut changed = Session { changes: vec![change], ..session.clone() };
            if stage.show(&mut changed).is_ok() {
                session = changed;
            }
        }
        if warm_up(&mut stage, session.time).is_ok() {
            *self.preview.lock() = Some(Preview { purpose: purpose.clone(), session, stage });
            (self.wake)();
        }
    }

    fn lock_gpu(&self) -> Result<MutexGuard<'_, bool>> {
        Some(self.is_closed.lock()).filter(|is_closed| !**is_closed).ok_or(ViewerError::Closed)
    }

    fn read(self: &Arc<Self>, input: &Input, purpose: &Purpose) -> Result<Contents> {
        self.begin("Reading", std::slice::from_ref(input));
        let shared = self.clone();
        let show = move |bytes: import::Progress| {
            shared.progress.lock().share = Some(bytes.done as f32 / bytes.total.max(1) as f32);
        };
        let reread = input.source.path().filter(|_| *purpose == Purpose::Reload && !input.is_missing);
        let before = reread.map(version);
        let contents = input.read(Some(&self.gpu), Some(ProgressCallback::new(show)))?;
        match reread {
            Some(path) if Some(version(path)) != before => Err(ViewerError::BeingWritten(path.into())),
            Some(path) if contents.scene.count() == 0 => Err(ViewerError::Emptied(path.into())),
            _ => Ok(contents),
        }
    }
}

fn warm_up(stage: &mut Stage, time: f64) -> Result<()> {
    let camera = stage.inputs().own_camera().unwrap_or_else(|| Camera::framing(stage.loaded().renderer.bounds()));
    let renderer = &mut stage.loaded_mut().renderer;
    renderer.render(&Frame::new(camera, [WARM_UP_PIXELS; 2]).at(time))?;
    renderer.wait()?;
    renderer.take_timings();
    Ok(())
}

/// What changes when a file is written.
fn version(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The inputs' names, without their folders.
pub fn title(inputs: &[Input]) -> String {
    let name = |input: &Input| match input.source.path().and_then(|path| path.file_name()) {
        Some(name) => name.display().to_string(),
        None => input.source.to_string(),
    };
    Plain(&inputs.iter().map(name).collect::<Vec<_>>().join(", ")).to_string()
}
