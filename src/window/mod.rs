//! The window: the winit loop, the surface, dialogs, and the queue that runs jobs.

mod app;
mod error;
mod event;
mod file_dialog;
mod fills;
mod graphics;
mod preferences;
mod queue;
mod screen;
mod still_panels;
mod watch;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use app::App;
pub(crate) use error::Error;
use event::Event;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::import::Options;

/// Opens the window on some files, or on the sample, and returns when it closes. They are compared with `old`.
pub(crate) fn run(files: Vec<PathBuf>, old: Option<PathBuf>, options: Options) -> Result<(), Error> {
    let event_loop = build_event_loop()?;
    let mut handler = Handler { files, old, options, proxy: event_loop.create_proxy(), app: None, failure: None };
    let ran = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut handler)));
    let failure = match ran {
        Ok(ran) => ran.map_err(Error::from).err().or(handler.failure.take()),
        Err(_) => Some(handler.keeping_edits(Error::Bug)),
    };
    drop(handler);
    failure.inspect(Error::show_if_unread).map_or(Ok(()), Err)
}

/// winit panics if the keyboard library is missing, which is a thing to explain like any other missing library.
fn build_event_loop() -> Result<EventLoop<Event>, Error> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| log::info!("{panic}")));
    let built = catch_unwind(|| {
        let mut builder = EventLoop::with_user_event();
        // Its Quit item would end the program at once. Without it, Cmd+Q reaches ours, which asks about unsaved edits.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    });
    std::panic::set_hook(hook);
    built.map_err(|_| Error::no_display("a system library is missing"))?.map_err(Error::no_display)
}

struct Handler {
    options: Options,
    files: Vec<PathBuf>,
    old: Option<PathBuf>,
    proxy: EventLoopProxy<Event>,
    app: Option<App>,
    failure: Option<Error>,
}

impl Handler {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.failure = Some(self.keeping_edits(error));
        event_loop.exit();
    }

    fn keeping_edits(&mut self, error: Error) -> Error {
        let edited = self.app.as_mut().filter(|app| app.session.editor.has_unsaved_edits());
        match edited.map(|app| app.session.keep_edits_now()) {
            Some(Ok(())) => Error::WithEditsKept(Box::new(error)),
            Some(Err(cause)) => Error::WithEditsLost(Box::new(error), cause),
            None => error,
        }
    }
}

impl ApplicationHandler<Event> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::new(event_loop, self.proxy.clone(), std::mem::take(&mut self.files), self.options.clone()) {
                Ok(app) => {
                    let session = &mut self.app.insert(app).session;
                    self.old.take().into_iter().for_each(|old| session.compare_once_open(old, self.options.clone()));
                }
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

    fn user_event(&mut self, _: &ActiveEventLoop, event: Event) {
        if let Some(app) = &mut self.app {
            app.take_event(event);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.app.as_mut().map(|app| app.handle(event)) {
            self.fail(event_loop, error);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        if app.quitting {
            event_loop.exit();
        }
        event_loop.set_control_flow(app.wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut app) = self.app.take() {
            if let Err(error) = app.session.keep_edits_now() {
                log::error!("unsaved edits could not be kept: {error}");
            }
            app.save_preferences();
        }
    }
}
