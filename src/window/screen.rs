//! The window's surface, and one frame drawn on it: the model, then the panels over it.

use std::sync::{Arc, Mutex, PoisonError};

use egui::epaint::{ClippedPrimitive, ClippedShape};
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::fills::Fills;
use crate::model::Palette;
use crate::render::{Gpu, GpuError, GpuModel, GpuTime, GpuTimer, Preparer, Renderer, Target};
use crate::view::{Quality, Scene};

pub(super) struct Frame<'a> {
    pub model: &'a GpuModel,
    pub palette: &'a Palette,
    pub scene: &'a Scene,
    /// In points.
    pub viewport: egui::Rect,
    pub panels: &'a [ClippedPrimitive],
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
    /// The first error that the device reported outside [`Gpu::checked`].
    fault: Arc<Mutex<Option<String>>>,
    pub quality: Quality,
    pub gpu: Gpu,
    pub window: Arc<Window>,
}

impl Screen {
    /// Unless told, it draws the costly effects on real graphics cards only.
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>, quality: Option<Quality>) -> Result<Self, GpuError> {
        let descriptor =
            || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(event_loop.owned_display_handle()));
        let (gpu, surface) = Gpu::connect(descriptor, |instance| instance.create_surface(window.clone()).map(Some))?;
        let surface = surface.expect("a surface was asked for");
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain =
            [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgb10a2Unorm];
        let format = plain.into_iter().find(|format| formats.contains(format));
        let (format, defaults) = format
            .zip(surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| GpuError::no_adapter("no surface format suits"))?;

        let fault: Arc<Mutex<Option<String>>> = Arc::default();
        let noted = fault.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            noted.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.to_string());
        }));
        let quality = quality.unwrap_or(gpu.affordable_quality());
        Ok(Self {
            surface,
            config: wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..defaults },
            stale: true,
            renderer: Renderer::new(&gpu, format, quality.antialiases()),
            painter: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            fills: Fills::new(&gpu.device, format),
            fault,
            quality,
            gpu,
            window,
        })
    }

    pub fn preparer(&self) -> Preparer {
        self.renderer.preparer()
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if std::mem::replace(&mut self.quality, quality).antialiases() != quality.antialiases() {
            self.renderer = Renderer::new(&self.gpu, self.config.format, quality.antialiases());
        }
    }

    /// Sets whether the frames from now on are timed.
    pub fn set_timed(&mut self, on: bool) {
        self.renderer.timer =
            self.renderer.timer.take().filter(|_| on).or_else(|| on.then(|| GpuTimer::new(&self.gpu))?);
    }

    pub fn gpu_time(&mut self) -> GpuTime {
        self.renderer.timer.as_mut().map_or(GpuTime::Unavailable, |timer| timer.read(&self.gpu))
    }

    pub fn tessellate(
        &self,
        ctx: &egui::Context,
        mut shapes: Vec<ClippedShape>,
        pixels_per_point: f32,
    ) -> Vec<ClippedPrimitive> {
        self.fills.substitute(&self.gpu.device, &mut shapes);
        ctx.tessellate(shapes, pixels_per_point)
    }

    /// Returns whether the frame was shown. It is not while the window is covered or changing size.
    pub fn draw(&mut self, frame: &Frame<'_>, mut textures: egui::TexturesDelta) -> Result<bool, GpuError> {
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        let output = self.acquire()?;
        let shown = output.map(|output| self.paint(frame, output)).is_some();
        textures.free.drain().for_each(|id| self.painter.free_texture(&id));
        match self.fault.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(cause) => Err(GpuError(format!("the graphics adapter failed: {cause}"))),
            None => Ok(shown),
        }
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, limit));
        if std::mem::take(&mut self.stale) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let acquired = self.surface.get_current_texture();
        self.stale = !matches!(
            acquired,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match acquired {
            CurrentSurfaceTexture::Success(output) | CurrentSurfaceTexture::Suboptimal(output) => Ok(Some(output)),
            CurrentSurfaceTexture::Lost => Err(GpuError("the graphics adapter lost the window's surface".to_owned())),
            _ => Ok(None),
        }
    }

    fn paint(&mut self, frame: &Frame<'_>, output: wgpu::SurfaceTexture) {
        let (gpu, pixels_per_point) = (&self.gpu, frame.pixels_per_point);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let rect = frame.viewport * pixels_per_point;
        let viewport = [rect.left(), rect.top(), rect.width(), rect.height()].map(|pixels| pixels.round() as u32);
        let target = Target { texture: &output.texture, viewport, pixels_per_point };
        self.renderer.draw(&mut encoder, &target, frame.model, frame.palette, frame.scene);
        if let Some(timer) = &mut self.renderer.timer {
            timer.finish(&mut encoder);
        }

        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point };
        let uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, frame.panels, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &output.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), frame.panels, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        gpu.queue.present(output);
    }
}
