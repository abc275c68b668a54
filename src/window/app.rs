//! Ties the session, the panels and the screen together, one event at a time.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy, OwnedDisplayHandle};
use winit::window::Window;

use super::error::Error;
use super::event::Event;
use super::file_dialog::{self, Choice};
use super::graphics::JobGraphics;
use super::preferences::{Preferences, Store};
use super::queue::Queue;
use super::screen::{Frame, Screen};
use super::watch::Watch;
use crate::capture::Canvas;
use crate::document::folder::PreviewCache;
use crate::document::{DraftFolder, file_title};
use crate::import::Options;
use crate::render::{GpuError, wanted_adapter};
use crate::session::{CrowdView, FileAction, JobKind, Notice, PlayCommand, Purpose, Request, Session};
use crate::ui::{self, Dialog, Panels};

/// In points.
const LEAST_SIZE: [f32; 2] = [720.0, 420.0];
/// After a longer stall, playback goes on from where it was rather than leaping.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// How soon to draw again while waiting: for a load to progress, or for the surface to come back.
const POLL: Duration = Duration::from_millis(50);
/// Slower, since on a software renderer each frame of the window takes time from the frames being saved.
const WRITING_POLL: Duration = Duration::from_millis(300);
/// The window gives up on a device that is lost more often than this within that time.
const MOST_LOSSES: usize = 3;
const LOSSES_FORGOTTEN_AFTER: Duration = Duration::from_secs(60);

pub(super) struct App {
    pub session: Session,
    panels: Panels,
    /// Before the screen, so that a picture being drawn ends before the device does.
    queue: Queue,
    screen: Screen,
    display: OwnedDisplayHandle,
    /// When the device was lately lost.
    losses: Vec<Instant>,
    preferences: Preferences,
    proxy: EventLoopProxy<Event>,
    watch: Watch,
    thumbnails: Arc<Mutex<Option<Canvas>>>,
    /// Whether the system's file dialog is open.
    choosing: bool,
    /// The files of one drop arrive one by one, and are acted on together.
    dropped: Vec<PathBuf>,
    input: egui_winit::State,
    store: Store,
    occluded: bool,
    /// An adapter that the user has just chosen, which takes over between two frames.
    next_adapter: Option<String>,
    /// When the last frame began, if it was playing.
    played_at: Option<Instant>,
    title: String,
    texture_note: Option<String>,
    pub wake_at: Option<Instant>,
    pub quitting: bool,
}

impl App {
    pub fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Event>,
        files: Vec<PathBuf>,
        options: Options,
    ) -> Result<Self, Error> {
        let (store, preferences, notice) = Store::open(Store::default_path());
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let monitor_size = monitor.map(|monitor| monitor.size().to_logical::<f32>(monitor.scale_factor()).into());
        let attributes = Window::default_attributes()
            .with_title("rigscope")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_min_inner_size(within_monitor(LEAST_SIZE, monitor_size))
            .with_inner_size(within_monitor(preferences.window_size, monitor_size));
        // This is how Wayland and X11 desktops find the window's entry, and so its icon.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "rigscope", "rigscope");
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::no_display)?);
        let display = event_loop.owned_display_handle();
        let screen = connect(&display, &window, &preferences, wanted_adapter())?;
        let input = new_input(&screen);

        let mut session = Session::new(DraftFolder::of_user(), PreviewCache::of_user());
        session.apply(PlayCommand::SetFade(preferences.fade_s));
        session.open_arguments(files, options);
        session.messages.notice = notice.map(|notice| Notice::Preferences(Box::new(notice)));
        let mut panels = Panels::default();
        panels.layout = preferences.layout.clone();
        let watcher = proxy.clone();
        let mut app = Self {
            queue: Queue::new(),
            watch: Watch::new(move || send(&watcher, Event::FilesChanged)),
            dropped: Vec::new(),
            thumbnails: Arc::default(),
            session,
            panels,
            input,
            screen,
            display,
            losses: Vec::new(),
            preferences,
            store,
            proxy,
            choosing: false,
            occluded: false,
            next_adapter: None,
            played_at: None,
            title: String::new(),
            texture_note: None,
            wake_at: None,
            quitting: false,
        };
        app.suit_session_to_screen();
        app.serve_requests();
        Ok(app)
    }

    pub fn redraw(&self) {
        self.screen.window.request_redraw();
    }

    pub fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        if event == WindowEvent::RedrawRequested {
            return self.frame().or_else(|error| self.recover(error));
        }
        if self.input.on_window_event(&self.screen.window, &event).repaint {
            self.redraw();
        }
        match event {
            WindowEvent::CloseRequested => {
                self.session.apply(FileAction::Quit);
                self.serve_requests();
                self.redraw();
            }
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            _ => {}
        }
        Ok(())
    }

    pub fn save_preferences(&mut self) {
        let window = &self.screen.window;
        if !window.is_maximized() && !self.is_hidden() {
            self.preferences.window_size = window.inner_size().to_logical::<f32>(window.scale_factor()).into();
        }
        (self.preferences.layout, self.preferences.fade_s) =
            (self.panels.layout.clone(), self.session.stage.transport().fade_s);
        if let Err(error) = self.store.save(&self.preferences) {
            log::warn!("preferences were not saved: {error}");
        }
    }

    pub fn take_event(&mut self, event: Event) {
        match event {
            Event::Finished(ticket, outcome) => self.session.finish(&ticket, *outcome),
            Event::FilesChanged => self.session.files_changed(),
            Event::Chose(purpose, choice) => {
                self.choosing = false;
                match choice {
                    Choice::Files(paths) => self.session.apply(FileAction::Chosen(purpose, paths)),
                    Choice::Cancelled => self.session.apply(FileAction::Cancel),
                    Choice::NoDialog => {
                        let text = if let Purpose::Write(task) = &purpose {
                            task.file_name(&self.session.stage)
                        } else {
                            String::new()
                        };
                        self.panels.dialogs.open = Some(Dialog::Path { purpose, text, no_service: true });
                    }
                }
            }
        }
        self.screen.submit_uploads();
        self.serve_requests();
        self.redraw();
    }

    /// Goes on with a new device if the old one is lost, unless that keeps happening.
    fn recover(&mut self, error: Error) -> Result<(), Error> {
        self.losses.retain(|lost_at| lost_at.elapsed() < LOSSES_FORGOTTEN_AFTER);
        if !self.screen.gpu.is_lost() || self.losses.len() >= MOST_LOSSES {
            return Err(error);
        }
        log::info!("making a new device, since {error}");
        self.losses.push(Instant::now());
        Ok(self.reconnect(&self.screen.gpu.name())?)
    }

    /// Everything on the old device is left behind. Models go up again as they are drawn, and the panels start afresh.
    fn reconnect(&mut self, first_choice: &str) -> Result<(), GpuError> {
        let on = |wanted: Option<String>| connect(&self.display, &self.screen.window, &self.preferences, wanted);
        self.screen = on(Some(first_choice.to_owned())).or_else(|_| on(None))?;
        (self.input, self.thumbnails) = (new_input(&self.screen), Arc::default());
        self.panels.forget_pictures();
        self.suit_session_to_screen();
        self.redraw();
        Ok(())
    }

    fn suit_session_to_screen(&mut self) {
        let (Screen { gpu, quality, adapters, .. }, session) = (&self.screen, &mut self.session);
        session.stage.overlays.crowd = CrowdView::new(gpu.buffer_limit_bytes(), gpu.is_software());
        session.stage.viewport.view.quality = *quality;
        session.adapters = adapters.0.iter().map(|name| (name.clone(), *name == gpu.name())).collect();
    }

    /// Does what the session has asked for, and keeps its draft up to date.
    fn serve_requests(&mut self) {
        let keep_at = self.session.keep_edits(Instant::now());
        self.wake_at = self.wake_at.into_iter().chain(keep_at).min();
        for request in self.session.take_requests() {
            match request {
                Request::Run(ticket, job) => {
                    let graphics = JobGraphics {
                        gpu: self.screen.gpu.clone(),
                        preparer: self.screen.preparer(),
                        thumbnails: self.thumbnails.clone(),
                    };
                    let proxy = self.proxy.clone();
                    self.queue.push(ticket, move |ticket| {
                        let outcome = job.run(&graphics, &ticket.progress);
                        send(&proxy, Event::Finished(ticket.clone(), Box::new(outcome)));
                    });
                }
                Request::Choose(purpose) => self.choose(purpose),
                Request::Watch(sources) => self.watch.set(sources),
                Request::Opened => self.panels.reset(),
                Request::Remember(path) => {
                    self.preferences.remember(&path);
                    self.save_preferences();
                }
                Request::ClearRecent => self.preferences.recent.clear(),
                Request::SetQuality(quality) => {
                    self.screen.set_quality(quality);
                    self.preferences.quality = Some(quality);
                }
                Request::ChooseAdapter(name) => {
                    self.preferences.adapter = Some(name.clone());
                    self.next_adapter = Some(name);
                }
                Request::Quit => self.quitting = true,
            }
        }
    }

    fn choose(&mut self, purpose: Purpose) {
        if std::mem::replace(&mut self.choosing, true) {
            return;
        }
        let recent = self
            .preferences
            .recent
            .first()
            .filter(|_| matches!(purpose, Purpose::Open | Purpose::OpenFolder | Purpose::Add | Purpose::Prop(_)));
        let near = self.session.document().main_path().or(recent.map(PathBuf::as_path));
        let (proxy, asked) = (self.proxy.clone(), purpose.clone());
        let chosen = move |choice: Choice| send(&proxy, Event::Chose(asked, choice));
        file_dialog::show(&purpose, &self.screen.window, near, &self.session.stage, chosen);
    }

    fn is_hidden(&self) -> bool {
        let (window, size) = (&self.screen.window, self.screen.window.inner_size());
        self.occluded || size.width == 0 || size.height == 0 || window.is_minimized() == Some(true)
    }

    fn frame(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let step = self.played_at.take().map_or(Duration::ZERO, |then| (now - then).min(LONGEST_STEP));
        // The first frame, which sets the title, runs even if the window is hidden.
        if self.is_hidden() && !self.title.is_empty() {
            return Ok(());
        }
        if let Some(name) = self.next_adapter.take() {
            self.reconnect(&name)?;
        }
        // No driver loses a device on request, so the tests of a debug build ask for that with a file.
        if cfg!(debug_assertions)
            && std::env::var_os("RIGSCOPE_LOSE_DEVICE").is_some_and(|it| std::fs::remove_file(it).is_ok())
        {
            self.screen.gpu.device.destroy();
        }
        self.session.stage.tick(step.as_secs_f64());
        if !self.dropped.is_empty() {
            self.session.apply(FileAction::Dropped(std::mem::take(&mut self.dropped)));
        }

        let (ctx, raw_input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.screen.window));
        let mut viewport = egui::Rect::ZERO;
        let output = ctx.run_ui(raw_input, |ui| viewport = self.ui(ui));
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        self.wake_at = None;
        self.serve_requests();

        let scene = &self.session.stage.scene();
        let frame =
            Frame { scene, viewport, ctx: &ctx, panels: output.shapes, pixels_per_point: output.pixels_per_point };
        self.screen.set_timed(self.panels.viewport.statistics.is_some());
        let shown = self.screen.draw(frame, output.textures_delta)?;
        if let Some(statistics) = self.panels.viewport.statistics.as_mut().filter(|_| shown) {
            statistics.record(now.elapsed(), self.screen.gpu_time(), self.screen.usage(scene));
        }
        self.update_title();
        self.tell_of_reduced_textures();
        let character = &self.session.stage.character;
        log::trace!("frame at {:.4} s: {:?}", character.transport.position_s(), character.clip_weights());

        let playing = self.session.is_playing();
        self.played_at = playing.then_some(now);
        let wanted =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        let is_running = |kind: JobKind| self.session.jobs.find(kind).is_some();
        let delay = match (shown, playing) {
            (false, _) => POLL,
            (true, true) => Duration::ZERO,
            (true, false) if self.screen.awaits_textures() => Duration::ZERO,
            (true, false) if JobKind::LOADING.into_iter().any(is_running) => wanted.min(POLL),
            (true, false) if is_running(JobKind::Write) => wanted.min(WRITING_POLL),
            (true, false) => wanted,
        };
        self.wake_at = now.checked_add(delay).into_iter().chain(self.wake_at).min();
        Ok(())
    }

    /// Runs the panels and passes on what they ask. Returns the model's rectangle.
    fn ui(&mut self, ui: &mut egui::Ui) -> egui::Rect {
        let (actions, viewport) = self.panels.ui(ui, &self.session, &self.preferences.recent);
        if !actions.is_empty() {
            // The panels were laid out before the change.
            ui.ctx().request_repaint();
        }
        self.session.apply_all(actions);
        ui::labels_ui(ui, viewport, &self.session);
        viewport
    }

    /// Once, and not again after each edit or reload.
    fn tell_of_reduced_textures(&mut self) {
        if self.screen.texture_note() != self.texture_note.as_deref() {
            self.texture_note = self.screen.texture_note().map(str::to_owned);
            let notice = self.texture_note.clone().map(Notice::TexturesReduced);
            self.session.messages.notice = self.session.messages.notice.take().or(notice);
            self.redraw();
        }
    }

    fn update_title(&mut self) {
        let folder = self.session.shown_browser().map(|browser| file_title(&browser.folder));
        let name = folder.unwrap_or_else(|| self.session.document().title())
            + if self.session.editor.has_unsaved_edits() { "*" } else { "" };
        let title = if name.is_empty() { "rigscope".to_owned() } else { format!("{name} - rigscope") };
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}

/// A `wanted` adapter has to be had. The remembered one may have been taken out since.
fn connect(
    display: &OwnedDisplayHandle,
    window: &Arc<Window>,
    preferences: &Preferences,
    wanted: Option<String>,
) -> Result<Screen, GpuError> {
    let on = |adapter: Option<&str>| Screen::new(display, window.clone(), preferences.quality(), adapter);
    match (wanted, &preferences.adapter) {
        (Some(wanted), _) => on(Some(&wanted)),
        (None, Some(remembered)) => on(Some(remembered)).or_else(|_| on(None)),
        (None, None) => on(None),
    }
}

/// With a context of its own, since that holds textures on the screen's device.
fn new_input(Screen { gpu, window, .. }: &Screen) -> egui_winit::State {
    let ctx = egui::Context::default();
    ui::install_theme(&ctx);
    // Joint names are often Japanese or Chinese, which the built-in fonts lack.
    ctx.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    let limit = gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(ctx, egui::ViewportId::ROOT, window, Some(window.scale_factor() as f32), None, Some(limit))
}

/// Leaves room for a title bar and a task bar. The monitor's size is not known everywhere.
fn within_monitor([width, height]: [f32; 2], monitor: Option<[f32; 2]>) -> LogicalSize<f32> {
    let [most_width, most_height] = monitor.filter(|size| size[0] > 0.0 && size[1] > 0.0).unwrap_or([f32::MAX; 2]);
    LogicalSize::new(width.min(most_width).max(1.0), height.min((most_height - 64.0).max(0.9 * most_height)).max(1.0))
}

/// It fails only once the loop has ended, when there is nobody left to tell.
fn send(proxy: &EventLoopProxy<Event>, event: Event) {
    proxy.send_event(event).ok();
}
