//! Work that must not hold up the window: loading, and the system's file dialog.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event_loop::EventLoopProxy;
use winit::window::Window;

use super::live::Attempt;
use super::recovery::Draft;
use crate::document::{Document, File, Origin, Reload, Wanted};
use crate::import::{EXTENSIONS, Options, Progress};
use crate::model::{Finding, Model};
use crate::render::{Gpu, GpuModel, Preparer};
use crate::viewer::{Purpose, Viewer};

/// With no dialog service, rfd answers at once just as if the user had cancelled. Nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

pub(super) enum Done {
    /// The progress tells which load this was.
    Loaded(Arc<Progress>, Result<Loaded, String>),
    Chose(Purpose, Choice),
    Checked(Arc<Model>, Vec<Finding>),
    /// A file of the open document has changed on disk.
    Changed,
    Reloaded(Arc<Progress>, Box<Attempt>),
    /// The task has ended.
    Wrote(Result<(), String>),
}

/// What to load.
pub(super) enum Job {
    Open(Vec<Origin>, Box<Options>),
    SampleSetup,
    Restore(Draft),
    /// The open document's new list of files.
    Files(Vec<Wanted>),
}

pub(super) struct Opened {
    pub viewer: Viewer,
    pub on_gpu: GpuModel,
    /// The unsaved edits that it came from.
    pub draft: Option<Draft>,
}

pub(super) enum Loaded {
    Opened(Box<Opened>),
    Files(Vec<File>),
}

pub(super) enum Choice {
    /// At least one.
    Files(Vec<PathBuf>),
    Cancelled,
    NoDialog,
}

/// In the window, a clip is there to be seen.
pub(super) fn watchable(options: Options) -> Options {
    Options { watchable: true, ..options }
}

/// A load under way. Dropping it cancels it.
pub(super) struct Load {
    pub title: String,
    pub progress: Arc<Progress>,
}

impl Drop for Load {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

pub(super) fn load(job: Job, preparer: Preparer, proxy: &EventLoopProxy<Done>) -> Load {
    let title = match &job {
        Job::Open(origins, _) => origins.first().map(Origin::title).unwrap_or_default(),
        Job::Files(wanted) => wanted.last().map(|wanted| wanted.origin.title()).unwrap_or_default(),
        Job::SampleSetup => Origin::Sample.title(),
        Job::Restore(draft) => draft.title().to_owned(),
    };
    let load = Load { title: title.clone(), progress: Arc::default() };
    let (proxy, progress) = (proxy.clone(), load.progress.clone());
    std::thread::spawn(move || {
        let work = || -> Result<Loaded, Box<dyn std::error::Error>> {
            let mut draft = None;
            let document = match job {
                Job::Files(wanted) => {
                    return Ok(Loaded::Files(File::load(wanted, &progress).map_err(|(_, error)| error)?));
                }
                Job::Open(origins, options) => Document::open_with(&origins, &watchable(*options), &progress)?,
                Job::SampleSetup => Document::sample_setup(&progress)?,
                Job::Restore(orphan) => draft.insert(orphan).open(&progress)?,
            };
            progress.report("Preparing to draw", 0.93)?;
            let viewer = Viewer::new(document);
            let on_gpu = preparer.prepare(viewer.model(), &viewer.palette, &viewer.scene());
            Ok(Loaded::Opened(Box::new(Opened {
                on_gpu: on_gpu.map_err(|error| format!("{title}: {error}"))?,
                viewer,
                draft,
            })))
        };
        let result = guarded(&title, work);
        _ = proxy.send_event(Done::Loaded(progress, result));
    });
    load
}

pub(super) fn reload(job: Reload, gpu: &Gpu, proxy: &EventLoopProxy<Done>) -> Load {
    let load = Load { title: job.document.title(), progress: Arc::default() };
    let (gpu, proxy, progress, title) = (gpu.clone(), proxy.clone(), load.progress.clone(), load.title.clone());
    std::thread::spawn(move || {
        let mut tried = Vec::new();
        let result = guarded(&title, || {
            let Some(reloaded) = job.run(&mut tried, &progress)? else { return Ok(None) };
            let on_gpu = GpuModel::new(&gpu, &reloaded.document.model).map_err(|error| format!("{title}: {error}"))?;
            Ok(Some((reloaded, on_gpu)))
        });
        _ = proxy.send_event(Done::Reloaded(progress, Box::new(Attempt { tried, result })));
    });
    load
}

fn guarded<T>(title: &str, work: impl FnOnce() -> Result<T, Box<dyn std::error::Error>>) -> Result<T, String> {
    let bug = |_| Err(format!("{title}: reading it ran into a bug in rigscope").into());
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug).map_err(|error| error.to_string())
}

/// The dialog starts in the folder of `near`, and a setup is offered its name.
pub(super) fn choose(
    purpose: Purpose,
    window: &Window,
    near: Option<&Path>,
    viewer: &Viewer,
    proxy: &EventLoopProxy<Done>,
) {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_parent(window);
    if let Some(folder) = near.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned())) {
        dialog = dialog.set_directory(folder);
    }
    let (started, proxy) = (Instant::now(), proxy.clone());
    let answer = move |files: Vec<rfd::FileHandle>| {
        let choice = if !files.is_empty() {
            Choice::Files(files.iter().map(|file| file.path().to_owned()).collect())
        } else if started.elapsed() < QUICKEST_CANCEL {
            Choice::NoDialog
        } else {
            Choice::Cancelled
        };
        _ = proxy.send_event(Done::Chose(purpose, choice));
    };
    // Each is started here because macOS wants the main thread, and awaited elsewhere.
    match purpose {
        Purpose::Open => {
            let known = dialog.add_filter("Models and setups", &[EXTENSIONS, &["toml"]].concat());
            let picked = known.add_filter("All files", &["*"]).pick_file();
            std::thread::spawn(move || answer(Vec::from_iter(pollster::block_on(picked))));
        }
        Purpose::Add => {
            let picked = dialog.add_filter("Models", EXTENSIONS).add_filter("All files", &["*"]).pick_files();
            std::thread::spawn(move || answer(pollster::block_on(picked).unwrap_or_default()));
        }
        Purpose::Write(task) => {
            let known = dialog.add_filter(task.extension().to_uppercase(), &[task.extension()]);
            let picked = known.set_file_name(task.file_name(viewer)).save_file();
            std::thread::spawn(move || answer(Vec::from_iter(pollster::block_on(picked))));
        }
        Purpose::Save => {
            let stem = near.and_then(Path::file_stem).map_or("setup".into(), |stem| stem.to_string_lossy());
            let picked = dialog.add_filter("Setups", &["toml"]).set_file_name(format!("{stem}.toml")).save_file();
            std::thread::spawn(move || answer(Vec::from_iter(pollster::block_on(picked))));
        }
    }
}
