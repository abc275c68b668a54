//! The window: the winit loop, the surface, dialogs and background loading.

mod app;
mod checks;
mod fills;
mod jobs;
mod live;
mod preferences;
mod recovery;
mod requests;
mod screen;
mod tasks;
mod watch;

use std::path::PathBuf;
use std::time::Instant;

use app::App;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::import::Options;
use crate::render::GpuError;

/// Why the window could not open or go on.
#[derive(Debug)]
pub(crate) struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self(error.0)
    }
}

impl Error {
    fn no_display(cause: impl std::fmt::Display) -> Self {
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
        Self(format!("{why} `rigscope render FILE -o OUT.png`, `rigscope info` and `rigscope pose` work without one."))
    }
}

/// Opens the window on some files, or on the sample, and returns when it closes.
pub(crate) fn run(files: Vec<PathBuf>, options: Options) -> Result<(), Error> {
    let event_loop = build_event_loop()?;
    let mut handler = Handler { files, options, proxy: event_loop.create_proxy(), app: None, failure: None };
    event_loop.run_app(&mut handler).map_err(|error| Error(format!("the window failed: {error}")))?;
    handler.failure.map_or(Ok(()), Err)
}

/// winit panics if the keyboard library is missing, which is a thing to explain like any other missing library.
fn build_event_loop() -> Result<EventLoop<jobs::Done>, Error> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| log::info!("{panic}")));
    let built = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    built.map_err(|_| Error::no_display("a system library is missing"))?.map_err(Error::no_display)
}

struct Handler {
    options: Options,
    files: Vec<PathBuf>,
    proxy: EventLoopProxy<jobs::Done>,
    app: Option<App>,
    failure: Option<Error>,
}

impl Handler {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        let edited = self.app.as_ref().is_some_and(|app| app.viewer.has_unsaved_edits());
        self.failure = Some(if edited {
            Error(format!("{error}. Your unsaved edits come back on the next start."))
        } else {
            error
        });
        event_loop.exit();
    }
}

impl ApplicationHandler<jobs::Done> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::new(event_loop, self.proxy.clone(), std::mem::take(&mut self.files), self.options.clone()) {
                Ok(app) => self.app = Some(app),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, _: StartCause) {
        if let Some(app) = &mut self.app
            && app.wake_at.take_if(|wake_at| *wake_at <= Instant::now()).is_some()
        {
            app.redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, done: jobs::Done) {
        if let Some(app) = &mut self.app {
            app.finish(done);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.app.as_mut().map(|app| app.handle(event)) {
            self.fail(event_loop, error);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        app.follow_files();
        if app.quitting {
            event_loop.exit();
        }
        event_loop.set_control_flow(app.wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut app) = self.app.take() {
            app.keep_edits(true);
            app.save_preferences();
        }
    }
}
