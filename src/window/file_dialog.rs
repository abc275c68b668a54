//! The system's dialog for choosing files.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use winit::window::Window;

use crate::import::EXTENSIONS;
use crate::session::{Purpose, Stage};

/// With no dialog service, rfd answers at once just as if the user had cancelled. Nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

pub(super) enum Choice {
    /// At least one.
    Files(Vec<PathBuf>),
    Cancelled,
    NoDialog,
}

/// It starts in the folder of `near`, and a setup is offered that file's name. `chosen` is called on another thread.
pub(super) fn show(
    purpose: &Purpose,
    window: &Window,
    near: Option<&Path>,
    stage: &Stage,
    chosen: impl FnOnce(Choice) + Send + 'static,
) {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_parent(window);
    if let Some(folder) = near.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned())) {
        dialog = dialog.set_directory(folder);
    }
    let started = Instant::now();
    let answer = move |files: Vec<rfd::FileHandle>| {
        chosen(if !files.is_empty() {
            Choice::Files(files.iter().map(|file| file.path().to_owned()).collect())
        } else if started.elapsed() < QUICKEST_CANCEL {
            Choice::NoDialog
        } else {
            Choice::Cancelled
        });
    };
    // Each is started here because macOS wants the main thread, and awaited elsewhere.
    match purpose {
        Purpose::Open | Purpose::Compare => {
            await_on_thread(offering(dialog, "Models and setups", &["toml", "zip"]).pick_file(), answer)
        }
        Purpose::Locate(_) | Purpose::LocateToOpen(_) => await_on_thread(dialog.pick_file(), answer),
        Purpose::OpenFolder => await_on_thread(dialog.pick_folder(), answer),
        Purpose::Add | Purpose::Prop(_) => {
            let picked = offering(dialog, "Models", &["zip"]).pick_files();
            await_on_thread(async { picked.await.unwrap_or_default() }, answer);
        }
        Purpose::Write(task) => {
            let known = dialog.add_filter(task.extension().to_uppercase(), &[task.extension()]);
            await_on_thread(known.set_file_name(task.file_name(stage)).save_file(), answer);
        }
        Purpose::Save => {
            let stem = near.and_then(Path::file_stem).map_or("setup".into(), |stem| stem.to_string_lossy());
            await_on_thread(
                dialog.add_filter("Setups", &["toml"]).set_file_name(format!("{stem}.toml")).save_file(),
                answer,
            );
        }
    }
}

fn await_on_thread(
    picked: impl Future<Output: IntoIterator<Item = rfd::FileHandle>> + Send + 'static,
    answer: impl FnOnce(Vec<rfd::FileHandle>) + Send + 'static,
) {
    std::thread::spawn(move || answer(Vec::from_iter(pollster::block_on(picked))));
}

/// Offers models and files with these further extensions, or else all files.
fn offering(dialog: rfd::AsyncFileDialog, name: &str, further: &[&str]) -> rfd::AsyncFileDialog {
    // macOS has no list of filters to choose from, so any filter would rule all other files out.
    if cfg!(target_os = "macos") {
        return dialog;
    }
    let pattern = |extension: &&str| if cfg!(windows) { extension.to_string() } else { in_any_case(extension) };
    let patterns: Vec<String> = EXTENSIONS.iter().chain(further).map(pattern).collect();
    dialog.add_filter(name, &patterns).add_filter("All files", &["*"])
}

/// Linux's dialogs match a pattern in its own letter case only.
fn in_any_case(extension: &str) -> String {
    extension.chars().map(|letter| format!("[{letter}{}]", letter.to_ascii_uppercase())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filter_matches_either_case() {
        let pattern = glob::Pattern::new(&format!("*.{}", super::in_any_case("s3d"))).unwrap();
        assert_eq!(["a.s3d", "A.S3D", "a.S3d", "a.sd"].map(|name| pattern.matches(name)), [true, true, true, false]);
    }
}
