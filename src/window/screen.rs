//! The window's surface, and one frame drawn on it: the model, then the panels over it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::fills::Fills;
use super::still_panels::{Backdrop, StillPanels};
use crate::render::{Adapters, Gpu, GpuError, GpuTimer, Preparer, Renderer, Target};
use crate::scene::{GpuTime, Quality, Scene, Usage};

/// How many frames in a row may find the surface lost before the window gives up.
const MOST_LOSSES: u32 = 40;
const LONGEST_TEXTURE_WAIT: Duration = Duration::from_millis(100);

pub(super) struct Frame<'a> {
    pub scene: &'a Scene<'a>,
    /// In points.
    pub viewport: egui::Rect,
    pub ctx: &'a egui::Context,
    pub panels: Vec<ClippedShape>,
    pub pixels_per_point: f32,
}

pub(super) struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface has to be configured before it is next drawn on.
    stale: bool,
    renderer: Renderer,
    painter: egui_wgpu::Renderer,
    fills: Fills,
    /// Only on a software adapter.
    still_panels: Option<StillPanels>,
    /// How many times the surface has been made anew since it last gave a frame.
    losses: u32,
    painted_at: Instant,
    pub quality: Quality,
    pub gpu: Gpu,
    pub adapters: Adapters,
    pub window: Arc<Window>,
}

impl Screen {
    /// Unless told, it draws the costly effects on real graphics cards only.
    pub fn new(
        display: &OwnedDisplayHandle,
        window: Arc<Window>,
        quality: Option<Quality>,
        adapter: Option<&str>,
    ) -> Result<Self, GpuError> {
        let descriptor = || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display.clone()));
        let connection = Adapters::connect(descriptor, |it| it.create_surface(window.clone()).map(Some), adapter)?;
        let (gpu, adapters) = (connection.gpu, connection.adapters);
        let surface = connection.surface.expect("a surface was asked for");
        let wgpu::SurfaceCapabilities { formats, usages, .. } = surface.get_capabilities(&gpu.adapter);
        let unencoded =
            [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgb10a2Unorm];
        let format = unencoded.into_iter().find(|format| formats.contains(format));
        let (format, defaults) = format
            .zip(surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| GpuError::no_adapter("no surface format suits"))?;

        let quality = quality.unwrap_or(gpu.affordable_quality());
        let (renderer, painter, fills) = gpu.checked(|| {
            let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
            let painter = egui_wgpu::Renderer::new(&gpu.device, format, options);
            Ok((Renderer::new(&gpu, format, quality.antialiases()), painter, Fills::new(&gpu, format)))
        })?;
        let still_panels = (gpu.is_software() && usages.contains(StillPanels::USAGE)).then(StillPanels::default);
        let mut config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..defaults };
        config.usage.set(StillPanels::USAGE, still_panels.is_some());
        Ok(Self {
            surface,
            config,
            stale: true,
            renderer,
            painter,
            fills,
            still_panels,
            losses: 0,
            painted_at: Instant::now(),
            quality,
            gpu,
            adapters,
            window,
        })
    }

    /// What was queued for the GPU is held in memory until it is submitted, and a covered window draws no frame to do that.
    pub fn submit_uploads(&self) {
        // A lost device shows when drawing.
        _ = self.gpu.checked(|| Ok(self.gpu.queue.submit([])));
    }

    pub fn preparer(&self) -> Preparer {
        self.renderer.preparer()
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if std::mem::replace(&mut self.quality, quality).antialiases() != quality.antialiases() {
            self.renderer.set_antialiasing(quality.antialiases());
        }
    }

    /// Sets whether the frames from now on are timed.
    pub fn set_timed(&mut self, on: bool) {
        self.renderer.timer =
            self.renderer.timer.take().filter(|_| on).or_else(|| on.then(|| GpuTimer::new(&self.gpu))?);
    }

    pub fn gpu_time(&mut self) -> GpuTime {
        let read = |timer: &mut GpuTimer| self.gpu.checked(|| Ok(timer.read(&self.gpu))).ok();
        self.renderer.timer.as_mut().and_then(read).unwrap_or(GpuTime::Unavailable)
    }

    pub fn awaits_textures(&self) -> bool {
        self.renderer.awaits_textures()
    }

    pub fn texture_note(&self) -> Option<&str> {
        self.renderer.texture_note()
    }

    pub fn usage(&self, scene: &Scene<'_>) -> Usage {
        self.renderer.usage(scene)
    }

    /// Returns whether the frame was shown. It is not while the window is covered or changing size.
    pub fn draw(&mut self, frame: Frame<'_>, mut textures: egui::TexturesDelta) -> Result<bool, GpuError> {
        let shown = self.gpu.clone().checked(|| {
            for (id, deltas) in textures.set.drain() {
                self.still_panels.iter_mut().for_each(StillPanels::forget);
                deltas
                    .iter()
                    .for_each(|delta| self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
            }
            let output = self.acquire()?;
            let shown = output.map(|output| self.paint(frame, output)).transpose()?.is_some();
            textures.free.drain().for_each(|id| self.painter.free_texture(&id));
            Ok(shown)
        });
        textures.clear();
        shown
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, limit));
        if std::mem::take(&mut self.stale) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            let configure = || {
                self.surface.configure(&self.gpu.device, &self.config);
                Ok(())
            };
            if let Err(error) = self.gpu.checked(configure) {
                return self.renew_surface(error);
            }
        }
        let acquired = self.surface.get_current_texture();
        self.stale = !matches!(
            acquired,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match acquired {
            CurrentSurfaceTexture::Success(output) | CurrentSurfaceTexture::Suboptimal(output) => {
                self.losses = 0;
                Ok(Some(output))
            }
            CurrentSurfaceTexture::Lost => {
                self.renew_surface(GpuError("the graphics adapter lost the window's surface".to_owned()))
            }
            _ => Ok(None),
        }
    }

    /// Skips a frame, so that the next is drawn on a new surface.
    fn renew_surface(&mut self, cause: GpuError) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        log::info!("making the surface anew, since {cause}");
        (self.losses, self.stale) = (self.losses + 1, true);
        let hopeful = self.losses <= MOST_LOSSES && !self.gpu.is_lost();
        self.surface =
            hopeful.then(|| self.gpu.instance.create_surface(self.window.clone()).ok()).flatten().ok_or(cause)?;
        Ok(None)
    }

    fn paint(&mut self, mut frame: Frame<'_>, output: wgpu::SurfaceTexture) -> Result<(), GpuError> {
        let (gpu, pixels_per_point) = (&self.gpu, frame.pixels_per_point);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let rect = frame.viewport * pixels_per_point;
        let rect = egui::Rect::from_min_size(rect.min.round(), rect.size().round());
        let viewport = [rect.left(), rect.top(), rect.width(), rect.height()].map(|pixels| pixels as u32);
        let target = Target { texture: &output.texture, viewport, pixels_per_point };
        // Textures on their way get up to half of the time, however slow the frames are.
        self.renderer.take_in_textures(self.painted_at.elapsed().min(LONGEST_TEXTURE_WAIT));
        self.painted_at = Instant::now();
        self.renderer.draw(&mut encoder, &target, frame.scene)?;
        if let Some(timer) = &mut self.renderer.timer {
            timer.finish(&mut encoder);
        }

        let window = egui::Rect::from_x_y_ranges(0.0..=self.config.width as f32, 0.0..=self.config.height as f32);
        let backdrop = Backdrop { window, viewport: rect, pixels_per_point, background: frame.scene.background };
        let bands = self.still_panels.as_mut().map(|still| still.thin(backdrop, &mut frame.panels));
        self.fills.substitute(&gpu.device, &mut frame.panels);
        let panels = frame.ctx.tessellate(frame.panels, pixels_per_point);
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point };
        let uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &panels, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &output.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &panels, &screen);
        if let Some((still, bands)) = self.still_panels.as_mut().zip(bands) {
            still.complete(gpu, &mut encoder, &output.texture, &bands);
        }
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        gpu.queue.present(output);
        Ok(())
    }
}
