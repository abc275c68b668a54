//! Runs a [`Task`] on a thread, one at a time.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use super::app::App;
use super::jobs::Done;
use crate::capture::Canvas;
use crate::document::Origin;
use crate::import::Progress;
use crate::ui::{Loading, Remark};
use crate::viewer::Task;

/// Writes the file, or after a failure or a cancel leaves nothing. Its errors name the file where it is at fault.
type Work = Box<dyn FnOnce(&Path, &Progress) -> Result<(), Box<dyn Error>> + Send>;

/// A task under way. Dropping it cancels it, and waits until it has cleared up.
pub(super) struct Writing {
    title: String,
    progress: Arc<Progress>,
    cancelled: bool,
    thread: Option<JoinHandle<()>>,
}

impl Writing {
    pub fn cancel(&mut self) {
        self.cancelled = true;
        self.progress.cancel();
    }

    pub fn status(&self) -> Loading {
        let (stage, share) = self.progress.stage();
        Loading { title: self.title.clone(), stage: if self.cancelled { "Cancelling" } else { stage }, share }
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl App {
    /// The work takes its own copy of what it needs, so the user can go on meanwhile.
    fn work(&self, task: Task) -> Work {
        match task {
            Task::Picture(picture) => {
                let (work, gpu) = (picture.work(&self.viewer), self.screen.gpu.clone());
                Box::new(move |path, progress| {
                    work(&mut Canvas::new(&gpu.another()?, picture.order.size, true)?, path, progress)
                })
            }
            Task::Export(export) => {
                let document = self.viewer.document.clone();
                Box::new(move |path, progress| Ok(document.export(&export, path, progress)?))
            }
        }
    }

    pub fn start_task(&mut self, task: Task, path: PathBuf) {
        self.panels.notice = match &self.writing {
            Some(writing) => Some(format!("{} is still being written. Wait for it, or cancel it.", writing.title)),
            None => self.viewer.document.check_output(&path).err().map(|error| format!("Could not save {error}")),
        };
        if self.panels.notice.is_some() {
            return;
        }
        let (title, progress) = (Origin::File(path.clone()).title(), Arc::<Progress>::default());
        let (work, proxy, watched) = (self.work(task), self.proxy.clone(), progress.clone());
        let thread = std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&path, &watched).map_err(|error| error.to_string())));
            _ = proxy.send_event(Done::Wrote(result.unwrap_or_else(|_| Err("it ran into a bug in rigscope".into()))));
        });
        self.writing = Some(Writing { title, progress, cancelled: false, thread: Some(thread) });
    }

    pub fn finish_task(&mut self, result: Result<(), String>) {
        let Some(writing) = self.writing.take() else { return };
        log::info!("wrote {}: {result:?}", writing.title);
        match result {
            Ok(()) => self.panels.remark = Some(Remark::brief(format!("Saved {}", writing.title))),
            Err(_) if writing.cancelled => self.panels.remark = Some(Remark::brief("Nothing was saved".to_owned())),
            Err(cause) => {
                self.panels.notice = Some(format!("Nothing was saved: {}", crate::model::escape_controls(&cause)))
            }
        }
    }
}
