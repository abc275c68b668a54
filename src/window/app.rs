//! Ties the viewer, the panels and the screen together, one event at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::Error;
use super::jobs::{Done, Load};
use super::live::Live;
use super::preferences::{Preferences, Store};
use super::recovery::Recovery;
use super::requests::Leaving;
use super::screen::{Frame, Screen};
use super::tasks::Writing;
use crate::document::Document;
use crate::import::Options;
use crate::model::Model;
use crate::render::{GpuModel, Usage};
use crate::ui::{self, Loading, Panels, Status};
use crate::viewer::{CrowdView, Playback, Request, Viewer};

/// After a longer stall, playback goes on from where it was rather than leaping.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// How soon to draw again while waiting: for a load to progress, or for the surface to come back.
const POLL: Duration = Duration::from_millis(50);
/// Slower, since on a software renderer each frame of the window takes time from the frames being saved.
const WRITING_POLL: Duration = Duration::from_millis(300);

pub(super) struct App {
    pub viewer: Viewer,
    /// The model that was uploaded, and its buffers.
    pub on_gpu: (Arc<Model>, GpuModel),
    pub panels: Panels,
    pub screen: Screen,
    pub preferences: Preferences,
    pub proxy: EventLoopProxy<Done>,
    pub load: Option<Load>,
    pub writing: Option<Writing>,
    pub live: Live,
    pub recovery: Recovery,
    pub choosing: bool,
    pub checking: bool,
    /// What is waiting for the user to decide about unsaved edits.
    pub held: Option<Leaving>,
    /// The files of one drop arrive one by one, and are acted on together.
    dropped: Vec<PathBuf>,
    input: egui_winit::State,
    store: Store,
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
        files: Vec<PathBuf>,
        options: Options,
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
        // This is how Wayland and X11 desktops find the window's entry, and so its icon.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "rigscope", "rigscope");
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::no_display)?);
        let screen = Screen::new(event_loop, window.clone(), preferences.quality())?;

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
        viewer.crowd = CrowdView::new(screen.gpu.buffer_limit_bytes(), screen.gpu.is_software());
        viewer.apply(Playback::SetFade(preferences.fade_s).into());
        let mut panels = Panels::default();
        panels.layout = preferences.layout.clone();
        let mut app = Self {
            recovery: Recovery::new(Recovery::default_folder()),
            on_gpu: (viewer.document.model.clone(), GpuModel::new(&screen.gpu, viewer.model())?),
            held: None,
            writing: None,
            live: Live::new(proxy.clone()),
            dropped: Vec::new(),
            load: None,
            viewer,
            panels,
            input,
            screen,
            preferences,
            store,
            proxy,
            choosing: false,
            checking: false,
            occluded: false,
            played_at: None,
            title: String::new(),
            wake_at: None,
            quitting: false,
        };
        app.open(files, options);
        let waiting = app.recovery.orphan(None).map(|draft| {
            format!(
                "Unsaved edits to {} are waiting. Open it, or start rigscope with no file, to get them back.",
                draft.title()
            )
        });
        app.panels.notice = notice.map(|notice| notice.to_string()).or(waiting);
        Ok(app)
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
            WindowEvent::CloseRequested => {
                self.request(Request::Quit);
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
        (self.preferences.layout, self.preferences.fade_s) = (self.panels.layout.clone(), self.viewer.transport.fade_s);
        if let Err(error) = self.store.save(&self.preferences) {
            log::warn!("preferences were not saved: {error}");
        }
    }

    /// Returns when to call it again, if it is too soon to write.
    pub fn keep_edits(&mut self, at_once: bool) -> Option<Instant> {
        if self.quitting || !self.viewer.has_unsaved_edits() {
            self.recovery.forget();
            return None;
        }
        let kept = self.recovery.keep(&self.viewer.document, at_once);
        kept.unwrap_or_else(|cause| {
            self.panels.remark = Some(ui::Remark::brief(format!("Unsaved edits would not survive a crash: {cause}")));
            None
        })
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
        let dropped = std::mem::take(&mut self.dropped);
        self.take_drop(dropped);

        let (ctx, raw_input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.screen.window));
        let mut viewport = egui::Rect::ZERO;
        let output = ctx.run_ui(raw_input, |ui| viewport = self.ui(ui));
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        let keep_at = self.keep_edits(false);
        self.upload_model();
        self.start_check();
        self.viewer.view.quality = self.screen.quality;
        let frame = Frame {
            model: &self.on_gpu.1,
            palette: &self.viewer.palette,
            scene: &self.viewer.scene(),
            viewport,
            panels: &self.screen.tessellate(&ctx, output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
        };
        self.screen.set_timed(self.panels.statistics.is_some());
        let shown = self.screen.draw(&frame, output.textures_delta)?;
        if let Some(statistics) = self.panels.statistics.as_mut().filter(|_| shown) {
            let usage = Usage::new(&self.on_gpu.0, frame.model, frame.scene);
            statistics.record(now.elapsed(), self.screen.gpu_time(), usage);
        }
        self.update_title();
        log::trace!("frame at {:.4} s: {:?}", self.viewer.transport.position_s(), self.viewer.clip_weights());

        let playing = self.viewer.transport.playing;
        self.played_at = playing.then_some(now);
        let wanted =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        let delay = match (shown, playing) {
            (false, _) => POLL,
            (true, true) => Duration::ZERO,
            (true, false) if self.load.is_some() => wanted.min(POLL),
            (true, false) if self.writing.is_some() => wanted.min(WRITING_POLL),
            (true, false) => wanted,
        };
        self.wake_at = now.checked_add(delay).into_iter().chain(keep_at).min();
        Ok(())
    }

    /// Runs the panels and does what they ask. Returns the model's rectangle.
    fn ui(&mut self, ui: &mut egui::Ui) -> egui::Rect {
        let loading = self.load.as_ref().map(|load| {
            let (stage, share) = load.progress.stage();
            Loading { title: load.title.clone(), stage, share }
        });
        let writing = self.writing.as_ref().map(Writing::status);
        let status = Status { recent: &self.preferences.recent, loading, writing, quality: self.screen.quality };
        let (actions, viewport) = self.panels.ui(ui, &self.viewer, &status);
        if !actions.is_empty() {
            // The panels were laid out before the change.
            ui.ctx().request_repaint();
        }
        for request in self.viewer.apply_all(actions) {
            self.request(request);
        }
        ui::labels_ui(ui, viewport, &self.viewer);
        viewport
    }

    /// Follows an edit that changed the model. If the adapter cannot take the new one, the edit is undone.
    fn upload_model(&mut self) {
        let model = self.viewer.document.model.clone();
        if Arc::ptr_eq(&model, &self.on_gpu.0) {
            return;
        }
        match GpuModel::new(&self.screen.gpu, &model) {
            Ok(uploaded) => self.on_gpu = (model, uploaded),
            // Drawing will end the run, and the edit is kept for the next.
            Err(_) if self.screen.gpu.is_lost() => {}
            Err(error) => {
                self.panels.notice = Some(format!("Could not show the change: {error}"));
                self.viewer.revert_to(&self.on_gpu.0);
            }
        }
    }

    fn update_title(&mut self) {
        let name = self.viewer.document.title() + if self.viewer.has_unsaved_edits() { "*" } else { "" };
        let title = if name.is_empty() { "rigscope".to_owned() } else { format!("{name} - rigscope") };
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
