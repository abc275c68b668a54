//! Why the window could not open or go on.

use crate::render::GpuError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("{why} `rigscope render FILE -o OUT.png`, `rigscope info` and `rigscope pose` work without one.")]
    NoDisplay { why: String },
    #[error("the window failed: {0}")]
    EventLoop(#[from] winit::error::EventLoopError),
    #[error("{0}. Your unsaved edits come back on the next start.")]
    WithEditsKept(Box<Error>),
    #[error("{0}. Your unsaved edits could not be kept: {1}")]
    WithEditsLost(Box<Error>, crate::document::Error),
}

impl Error {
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
