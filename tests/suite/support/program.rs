//! Runs the built program in a folder of its own, and reads what it writes.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

/// An empty folder to run the program in. A command is its arguments as a shell would take them.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// One from which files can be moved to `parent`.
    #[cfg(target_os = "linux")]
    pub fn inside(parent: &std::path::Path) -> Self {
        Self(TempDir::new_in(parent).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Adds a file.
    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// The names of its files, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gigacube"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env("GIGACUBE_STATE_DIR", self.path("state"));
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let stdout = String::from_utf8(stdout).unwrap();
        assert!(status.success(), "{arguments}: {status}\n{stdout}\n{}", String::from_utf8_lossy(&stderr));
        stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// Runs a command that must exit with `status` and give no result, and asserts that its error holds `words`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, words: &str) {
        assert_fails(&mut self.command(arguments), status, words);
    }

    /// A PNG's width and height, and its pixels.
    pub fn picture(&self, name: &str) -> ([u32; 2], Vec<[u8; 3]>) {
        let picture = image::open(self.path(name)).unwrap().into_rgb8();
        (picture.dimensions().into(), picture.pixels().map(|pixel| pixel.0).collect())
    }

    /// A NumPy array's shape and values. Its type must be `T`.
    pub fn array<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let array = npyz::NpyFile::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        assert_eq!(array.order(), npyz::Order::C);
        (array.shape().into(), array.into_vec().unwrap())
    }
}

#[track_caller]
pub fn assert_fails(command: &mut Command, status: i32, words: &str) {
    let output = command.output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{command:?}\n{error}");
    assert!(error.contains("error: ") && error.contains(words), "{command:?}\n{error}");
}
