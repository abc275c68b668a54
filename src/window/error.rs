//! Why the window could not open or go on.

use std::io::IsTerminal;

use crate::model::escape_controls;
use crate::render::GpuError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("{why} `rigscope render FILE -o OUT.png`, `rigscope info` and `rigscope pose` work without one.")]
    NoDisplay { why: String },
    #[error("the window failed: {0}")]
    EventLoop(#[from] winit::error::EventLoopError),
    #[error("rigscope ran into a bug of its own")]
    Bug,
    #[error("{0}. Your unsaved edits come back on the next start.")]
    WithEditsKept(Box<Error>),
    #[error("{0}. Your unsaved edits could not be kept: {1}")]
    WithEditsLost(Box<Error>, crate::document::Error),
}

impl Error {
    /// A program that was started from an icon has no terminal, and would just vanish.
    pub(super) fn show_if_unread(&self) {
        if !is_stderr_read() {
            // A log file gets it even if nobody closes the box.
            log::error!("{}", escape_controls(&self.to_string()));
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title("rigscope has to close").set_description(escape_controls(&self.to_string())).show();
        }
    }

    pub(super) fn no_display(cause: impl std::fmt::Display) -> Self {
        log::info!("no window: {cause}");
        let named = ["DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()));
        let why = if !cfg!(target_os = "linux") {
            format!("the window could not be opened ({cause}).")
        } else if named {
            "the display could not be opened. Check DISPLAY or WAYLAND_DISPLAY, and that the X11 libraries are there \
             (on Debian or Ubuntu: sudo apt-get install libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)."
                .to_owned()
        } else {
            "there is no display to open a window on.".to_owned()
        };
        Self::NoDisplay { why }
    }
}

/// Whether standard error is a terminal, or goes to a script that would wait for ever on a message box.
fn is_stderr_read() -> bool {
    let handle = same_file::Handle::stderr();
    // Desktops send it to a journal's socket or a log file, and scripts to a pipe.
    #[cfg(unix)]
    let is_captured = handle
        .and_then(|it| it.as_file().metadata())
        .is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_fifo(&it.file_type()));
    #[cfg(not(unix))]
    let is_captured = handle.is_ok();
    is_captured || std::io::stderr().is_terminal()
}
