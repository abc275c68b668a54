//! Work that must not hold up the window: loading, and the system's file dialog.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event_loop::EventLoopProxy;
use winit::window::Window;

use crate::document::{Document, Origin};
use crate::import::{EXTENSIONS, Progress};
use crate::render::{Gpu, GpuModel};
use crate::viewer::Viewer;

/// With no dialog service, rfd answers at once just as if the user had cancelled. Nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

pub(super) enum Done {
    /// The progress tells which load this was.
    Loaded(Arc<Progress>, Result<Box<(Viewer, GpuModel)>, String>),
    Chose(Choice),
}

pub(super) enum Choice {
    File(PathBuf),
    Cancelled,
    NoDialog,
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

pub(super) fn load(origin: Origin, gpu: &Gpu, proxy: &EventLoopProxy<Done>) -> Load {
    let load = Load { title: origin.title(), progress: Arc::default() };
    let (gpu, proxy, progress, title) = (gpu.clone(), proxy.clone(), load.progress.clone(), load.title.clone());
    std::thread::spawn(move || {
        let work = || {
            let document = Document::open(origin, &progress).map_err(|error| error.to_string())?;
            progress.report("Preparing to draw", 0.93).map_err(|error| error.to_string())?;
            let on_gpu = GpuModel::new(&gpu, &document.model).map_err(|error| format!("{title}: {error}"))?;
            Ok(Box::new((Viewer::new(document), on_gpu)))
        };
        let bug = |_| Err(format!("{title}: reading it ran into a bug in rigscope"));
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug);
        _ = proxy.send_event(Done::Loaded(progress, result));
    });
    load
}

pub(super) fn choose_file(window: &Window, folder: Option<&Path>, proxy: &EventLoopProxy<Done>) {
    let mut dialog = rfd::AsyncFileDialog::new().set_title("Open a model").set_parent(window);
    dialog = dialog.add_filter("Models", EXTENSIONS).add_filter("All files", &["*"]);
    if let Some(folder) = folder {
        dialog = dialog.set_directory(folder);
    }
    // Started here because macOS wants the main thread, and awaited elsewhere.
    let (started, picked, proxy) = (Instant::now(), dialog.pick_file(), proxy.clone());
    std::thread::spawn(move || {
        let choice = match pollster::block_on(picked) {
            Some(file) => Choice::File(file.path().to_owned()),
            None if started.elapsed() < QUICKEST_CANCEL => Choice::NoDialog,
            None => Choice::Cancelled,
        };
        _ = proxy.send_event(Done::Chose(choice));
    });
}
