//! Work that the library submits between frames, such as sending a large layer.

use super::{Access, Commands, Gpu, Result, Submitter, Timeline};

/// Runs commands on the device's queue, while the CPU gets the next ones ready.
pub(crate) struct Errands {
    // Dropped first, which waits for all that the timeline keeps alive.
    submitter: Submitter,
    timeline: Timeline,
}

impl Errands {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { submitter: Submitter::new(gpu)?, timeline: Timeline::new(gpu) })
    }

    /// Submits what `record` records, to run after all earlier work. It waits for the errand before the last.
    pub fn send<T>(&mut self, record: impl FnOnce(&mut Commands) -> Result<T>) -> Result<T> {
        let (raw, finished) = self.submitter.begin()?;
        // SAFETY: the submitter has waited for `finished`. Its command buffer was just begun, and is submitted once.
        unsafe {
            finished.into_iter().for_each(|errand| _ = self.timeline.finish(errand));
            let mut cmd = self.timeline.begin(raw, false)?;
            cmd.barrier(Access::ANY, Access::ANY);
            let result = record(&mut cmd);
            self.timeline.end(cmd);
            self.submitter.submit(self.timeline.last(), &[], &[])?;
            result
        }
    }

    /// The same, and waits for it.
    pub fn run<T>(&mut self, record: impl FnOnce(&mut Commands) -> Result<T>) -> Result<T> {
        let result = self.send(record)?;
        self.wait()?;
        Ok(result)
    }

    /// Waits for all that were sent.
    pub fn wait(&mut self) -> Result<()> {
        let finished = self.submitter.wait()?;
        // SAFETY: the submitter has waited for it.
        finished.into_iter().for_each(|errand| _ = unsafe { self.timeline.finish(errand) });
        Ok(())
    }
}
