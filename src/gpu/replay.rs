//! Stretches of commands that are recorded once, and run again for as long as they would come out the same.

use ash::vk;

use super::secondary::Replay;
use super::{Commands, Context, Result};

impl Commands {
    /// Has `record` record some dispatches, or runs again those that it recorded for an earlier frame.
    ///
    /// `key` must hold all that they depend on, with the [serial number](super::Set::serial) of every set that they
    /// bind. They may use only buffers that are in those sets, and `record` may make no set and must change nothing.
    pub(crate) fn replay(&mut self, mut key: Vec<u64>, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        // Not every device lets a query stay open around a secondary command buffer.
        if self.arena.counts_vertices {
            return record(self);
        }
        // A secondary command buffer starts with nothing bound, and leaves the primary one so.
        self.bound = None;
        let number = self.arena.replays.next(&self.gpu)?;
        let start = self.arena.mark();
        key.extend([start.stamps, self.depth].map(u64::from));
        let Replay { commands, valid_for } = &mut self.arena.replays.recorded[number];
        let commands = *commands;
        let spans = match valid_for.take().filter(|(old_key, _)| *old_key == key) {
            Some((_, spans)) => {
                self.arena.repeat(&spans);
                spans
            }
            None => {
                self.record_secondary(commands, record).inspect_err(|_| self.arena.go_back_to(start))?;
                self.arena.spans_since(start)
            }
        };
        self.arena.replays.recorded[number].valid_for = Some((key, spans));
        // SAFETY: the commands are complete and not running. An equal key means that their sets and buffers are alive.
        unsafe { self.gpu.raw().cmd_execute_commands(self.raw, &[commands]) };
        Ok(())
    }

    fn record_secondary(
        &mut self,
        commands: vk::CommandBuffer,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let nothing = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default().inheritance_info(&nothing);
        // SAFETY: the frame that last ran these commands has finished, and their pool lets them be reset.
        unsafe { self.gpu.raw().begin_command_buffer(commands, &info) }.to("begin a command buffer")?;
        let primary = std::mem::replace(&mut self.raw, commands);
        let recorded = record(self);
        self.raw = primary;
        self.bound = None;
        // SAFETY: this ends what was begun above.
        unsafe { self.gpu.raw().end_command_buffer(commands) }.to("end a command buffer").and(recorded)
    }
}
