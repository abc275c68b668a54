//! Runs rigscope in a folder of its own, away from the user's display and preferences.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::fixture;

/// A temporary working directory that starts with `flag.gltf` in it.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("flag.gltf", fixture::flag().to_string());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a file from `tests/fixtures`.
    pub fn copy(&self, fixture: &str) {
        let from = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture);
        std::fs::copy(&from, self.0.path().join(from.file_name().unwrap())).unwrap();
    }

    /// `line` holds the arguments, between spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rigscope"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env("XDG_CONFIG_HOME", self.path("config"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "RIGSCOPE_LOG"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds().stdout).unwrap()
    }

    /// With this status, no result, and a message that has each of the phrases.
    #[track_caller]
    pub fn fails(&self, status: i32, phrases: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{self:?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in {:?}", self.stderr);
        }
    }
}
