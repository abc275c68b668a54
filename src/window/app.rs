//! Ties the viewer, the panels and the screen together, one event at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::Error;
use super::jobs::{self, Choice, Done, Load};
use super::preferences::{Preferences, Store};
use super::screen::{Frame, Screen};
use crate::document::{Document, Origin};
use crate::render::GpuModel;
use crate::ui::{self, Dialog, Loading, Panels, Status};
use crate::viewer::{Playback, Request, Viewer};

/// After a longer stall, playback goes on from where it was rather than leaping.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// How soon to draw again while waiting: for a load to progress, or for the surface to come back.
const POLL: Duration = Duration::from_millis(50);

pub(super) struct App {
    viewer: Viewer,
    on_gpu: GpuModel,
    panels: Panels,
    input: egui_winit::State,
    screen: Screen,
    preferences: Preferences,
    store: Store,
    proxy: EventLoopProxy<Done>,
    load: Option<Load>,
    choosing: bool,
    occluded: bool,
    /// When the last frame began, if it was playing.
    played_at: Option<Instant>,
    title: String,
    pub wake_at: Option<Instant>,
    pub quitting: bool,
}

impl App {
    pub fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Done>,
        file: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let (store, preferences, notice) = Store::open(Store::default_path());
        let attributes = Window::default_attributes()
            .with_title("rigscope")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_min_inner_size(LogicalSize::new(860.0, 500.0))
            .with_inner_size(LogicalSize::new(
                preferences.window_size[0].max(1.0),
                preferences.window_size[1].max(1.0),
            ));
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::no_display)?);
        let screen = Screen::new(event_loop, window.clone(), preferences.antialiasing)?;

        let ctx = egui::Context::default();
        ui::install_theme(&ctx);
        // Joint names are often Japanese or Chinese, which the built-in fonts lack.
        ctx.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
        let limit = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            ctx,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(limit),
        );

        let mut viewer = Viewer::new(Document::empty());
        viewer.apply(Playback::SetFade(preferences.fade_s).into());
        let mut panels = Panels::default();
        (panels.layout, panels.notice) = (preferences.layout.clone(), notice.map(|notice| notice.to_string()));
        Ok(Self {
            on_gpu: GpuModel::new(&screen.gpu, viewer.model())?,
            load: Some(jobs::load(file.map_or(Origin::Sample, Origin::File), &screen.gpu, &proxy)),
            viewer,
            panels,
            input,
            screen,
            preferences,
            store,
            proxy,
            choosing: false,
            occluded: false,
            played_at: None,
            title: String::new(),
            wake_at: None,
            quitting: false,
        })
    }

    pub fn redraw(&self) {
        self.screen.window.request_redraw();
    }

    pub fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        if event == WindowEvent::RedrawRequested {
            return self.frame();
        }
        if self.input.on_window_event(&self.screen.window, &event).repaint {
            self.redraw();
        }
        match event {
            WindowEvent::CloseRequested => self.request(Request::Quit),
            WindowEvent::DroppedFile(path) => self.request(Request::Open(path)),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            _ => {}
        }
        Ok(())
    }

    pub fn finish(&mut self, done: Done) {
        match done {
            Done::Loaded(progress, result) => {
                if self.load.take_if(|load| Arc::ptr_eq(&load.progress, &progress)).is_some() {
                    match result {
                        Ok(loaded) => self.show(loaded.0, loaded.1),
                        Err(message) => self.panels.notice = Some(format!("Could not open {message}")),
                    }
                }
            }
            Done::Chose(choice) => {
                self.choosing = false;
                match choice {
                    Choice::File(path) => self.request(Request::Open(path)),
                    Choice::Cancelled => {}
                    Choice::NoDialog => {
                        self.panels.dialog = Some(Dialog::Path { text: String::new(), no_service: true })
                    }
                }
            }
        }
        self.redraw();
    }

    fn show(&mut self, mut viewer: Viewer, on_gpu: GpuModel) {
        viewer.take_habits_from(&self.viewer);
        (self.viewer, self.on_gpu, self.played_at) = (viewer, on_gpu, None);
        self.panels.reset();
        if let Origin::File(path) = &self.viewer.document.origin {
            self.preferences.remember(path);
            self.save_preferences();
        }
    }

    fn request(&mut self, request: Request) {
        match request {
            Request::ChooseFile if self.choosing => {}
            Request::ChooseFile => {
                self.choosing = true;
                jobs::choose_file(
                    &self.screen.window,
                    self.preferences.recent.first().and_then(|it| it.parent()),
                    &self.proxy,
                );
            }
            Request::Open(path) => self.open(Origin::File(path)),
            Request::OpenSample => self.open(Origin::Sample),
            Request::CancelLoad => self.load = None,
            Request::ClearRecent => self.preferences.recent.clear(),
            Request::ToggleAntialiasing => {
                self.screen.set_antialiasing(!self.screen.antialiasing);
                self.preferences.antialiasing = Some(self.screen.antialiasing);
            }
            Request::Quit => self.quitting = true,
        }
    }

    fn open(&mut self, origin: Origin) {
        self.panels.notice = None;
        self.load = Some(jobs::load(origin, &self.screen.gpu, &self.proxy));
    }

    pub fn save_preferences(&mut self) {
        let window = &self.screen.window;
        if !window.is_maximized() && !self.is_hidden() {
            self.preferences.window_size = window.inner_size().to_logical::<f32>(window.scale_factor()).into();
        }
        (self.preferences.layout, self.preferences.fade_s) = (self.panels.layout.clone(), self.viewer.transport.fade_s);
        if let Err(error) = self.store.save(&self.preferences) {
            log::warn!("preferences were not saved: {error}");
        }
    }

    fn is_hidden(&self) -> bool {
        let (window, size) = (&self.screen.window, self.screen.window.inner_size());
        self.occluded || size.width == 0 || size.height == 0 || window.is_minimized() == Some(true)
    }

    fn frame(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let step = self.played_at.take().map_or(Duration::ZERO, |then| (now - then).min(LONGEST_STEP));
        if self.is_hidden() && !self.title.is_empty() {
            return Ok(());
        }
        self.viewer.tick(step.as_secs_f64());

        let (ctx, raw_input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.screen.window));
        let mut viewport = egui::Rect::ZERO;
        let output = ctx.run_ui(raw_input, |ui| viewport = self.ui(ui));
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        let frame = Frame {
            model: &self.on_gpu,
            palette: &self.viewer.palette,
            scene: &self.viewer.scene(),
            viewport,
            panels: &self.screen.tessellate(&ctx, output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
        };
        let shown = self.screen.draw(&frame, output.textures_delta)?;
        self.update_title();
        log::trace!("frame at {:.4} s: {:?}", self.viewer.transport.position_s(), self.viewer.clip_weights());

        let playing = self.viewer.transport.playing;
        self.played_at = playing.then_some(now);
        let wanted =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        let delay = match (shown, playing) {
            (false, _) => POLL,
            (true, true) => Duration::ZERO,
            (true, false) => wanted.min(if self.load.is_some() { POLL } else { Duration::MAX }),
        };
        self.wake_at = now.checked_add(delay);
        Ok(())
    }

    /// Runs the panels and does what they ask. Returns the model's rectangle.
    fn ui(&mut self, ui: &mut egui::Ui) -> egui::Rect {
        let loading = self.load.as_ref().map(|load| {
            let (stage, share) = load.progress.stage();
            Loading { title: load.title.clone(), stage, share }
        });
        let status = Status { recent: &self.preferences.recent, loading, antialiasing: self.screen.antialiasing };
        let (actions, viewport) = self.panels.ui(ui, &self.viewer, &status);
        for action in actions {
            log::debug!("{action:?}");
            if let Some(request) = self.viewer.apply(action) {
                self.request(request);
            }
            // The panels were laid out before the change.
            ui.ctx().request_repaint();
        }
        ui::labels_ui(ui, viewport, &self.viewer);
        viewport
    }

    fn update_title(&mut self) {
        let name = self.viewer.document.origin.title();
        let title = if name.is_empty() { "rigscope".to_owned() } else { format!("{name} - rigscope") };
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
