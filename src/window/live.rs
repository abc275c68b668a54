//! Live reload: follows the open document's files, and reads them again in the background.

use std::sync::Arc;

use winit::event_loop::EventLoopProxy;

use super::app::App;
use super::jobs::{self, Done, Load};
use super::watch::Watch;
use crate::document::{Document, Reloaded};
use crate::import::Sources;
use crate::render::GpuModel;
use crate::ui::Remark;

/// How many of the things that a setup has lost are named.
const MOST_NAMED: usize = 8;

pub(super) struct Live {
    watch: Watch,
    /// The document's sources when they were last handed to the watch.
    followed: Vec<Arc<Sources>>,
    /// The reload under way, and the document that it started from.
    running: Option<(Load, Document)>,
}

/// What came of a reload.
pub(super) struct Attempt {
    pub tried: Vec<Arc<Sources>>,
    pub result: Result<Option<(Reloaded, GpuModel)>, String>,
}

impl Live {
    pub fn new(proxy: EventLoopProxy<Done>) -> Self {
        Self { watch: Watch::new(move || _ = proxy.send_event(Done::Changed)), followed: Vec::new(), running: None }
    }
}

fn same(a: &[Arc<Sources>], b: &[Arc<Sources>]) -> bool {
    a.iter().map(Arc::as_ptr).eq(b.iter().map(Arc::as_ptr))
}

impl App {
    /// Follows whatever has changed the list of files: opening, adding, saving or undoing.
    pub fn follow_files(&mut self) {
        let sources = self.viewer.document.sources();
        if !same(&sources, &self.live.followed) {
            self.panels.remark.take_if(|remark| remark.lasts());
            self.live.watch.set(sources.clone());
            self.live.followed = sources;
        }
    }

    /// A change during a reload is found when that one ends.
    pub fn reload(&mut self, everything: bool) {
        if everything || self.live.running.is_none() {
            let load = jobs::reload(self.viewer.reload(everything), &self.screen.gpu, &self.proxy);
            self.live.running = Some((load, self.viewer.document.clone()));
        }
    }

    pub fn finish_reload(&mut self, progress: &Arc<crate::import::Progress>, attempt: Attempt) {
        let Some((_, then)) = self.live.running.take_if(|(load, _)| Arc::ptr_eq(&load.progress, progress)) else {
            return;
        };
        let now = &self.viewer.document;
        let whole = matches!(&attempt.result, Ok(Some((reloaded, _))) if reloaded.whole);
        let overtaken = !Arc::ptr_eq(&then.model, &now.model)
            || !same(&then.sources(), &now.sources())
            || (whole && self.viewer.has_unsaved_edits());
        self.live.followed.clear();
        let result = match attempt.result {
            Ok(Some((reloaded, on_gpu))) if !overtaken => self.show_reloaded(&reloaded, on_gpu),
            Err(message) if !overtaken => Err(message),
            _ => Ok(()),
        };
        self.follow_files();
        if let Err(message) = result {
            log::info!("not reloaded: {message}");
            self.live.watch.set(attempt.tried);
            self.panels.remark = Some(Remark::lasting("Not reloaded: waiting for the file to change again", message));
        }
    }

    fn show_reloaded(&mut self, reloaded: &Reloaded, on_gpu: GpuModel) -> Result<(), String> {
        let (lost, title) = (self.viewer.take_reloaded(reloaded)?, &reloaded.title);
        self.on_gpu = (self.viewer.document.model.clone(), on_gpu);
        log::info!("reloaded {title}");
        self.panels.notice.take_if(|notice| notice.starts_with(LOST));
        self.panels.remark = (!reloaded.passed_over).then(|| Remark::brief(format!("Reloaded {title}")));
        if !lost.is_empty() {
            let more = if lost.len() > MOST_NAMED { " and more" } else { "" };
            self.panels.notice = Some(format!(
                "{LOST} {}{more}. What uses these is left out of the setup. It returns if a reload brings them back \
                 before you edit the setup.",
                lost[..lost.len().min(MOST_NAMED)].join(", ")
            ));
        } else if reloaded.passed_over {
            let name = self.viewer.document.title();
            self.panels.notice = Some(format!(
                "Another program changed {name}. It was not reloaded, since you have unsaved edits. Saving will \
                 write over its changes."
            ));
        }
        Ok(())
    }
}

const LOST: &str = "The reloaded model lacks";
