//! Programs that run beside a test, and waiting for what they do.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::program::Folder;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(40);

/// A program whose output goes to files. Dropping it ends it.
pub struct Process {
    child: Child,
    logs: [PathBuf; 2],
}

impl Process {
    pub fn start(command: &mut Command, folder: &Folder, name: &str) -> Self {
        let logs = ["out", "err"].map(|stream| folder.path(&format!("{name}.{stream}")));
        let [stdout, stderr] = logs.each_ref().map(|log| File::create(log).unwrap());
        let child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("cannot start {name}: {error}; run tools/setup test")), logs }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The whole lines of its standard output so far.
    pub fn lines(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.logs[0]).unwrap();
        text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(Into::into).collect()
    }

    pub fn errors(&self) -> String {
        fs::read_to_string(&self.logs[1]).unwrap()
    }

    /// Asks until there is an `answer`. Fails at once if the program ends first.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut answer: impl FnMut(&Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let ended = self.child.try_wait().unwrap();
            if let Some(answer) = answer(self) {
                return answer;
            }
            assert!(ended.is_none() && start.elapsed() < PATIENCE, "never saw {what} ({ended:?})\n{}", self.errors());
            std::thread::sleep(POLL);
        }
    }

    /// Waits for it to end with this exit status.
    #[track_caller]
    pub fn ends_with(&mut self, status: i32) {
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(POLL);
        }
        let ended = self.child.try_wait().unwrap();
        assert_eq!(ended.and_then(|ended| ended.code()), Some(status), "{ended:?}\n{}", self.errors());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A server that is asked to end removes its socket. One that is killed does not.
        if self.child.try_wait().is_ok_and(|ended| ended.is_none()) {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.id())]).status();
            let _ = self.child.wait();
        }
    }
}
