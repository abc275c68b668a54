//! One frame: the palettes go up, the shadow is cast, and surfaces and overlays are drawn in a single pass.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2};

use super::frame::Frame;
use super::inspection::Inspection;
use super::overlay::{Batch, OverlayPass};
use super::pipelines::{DEPTH_FORMAT, Output, SurfacePipelines};
use super::resolve::Resolve;
use super::shadow::ShadowPass;
use super::{Gpu, GpuModel, GpuTimer, Preparer};
use crate::model::Palette;
use crate::view::{Scene, ShadingMode};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CameraUniform {
    clip_from_model: Mat4,
    view_from_model: Mat4,
    viewport_px: Vec2,
    pixels_per_point: f32,
    exposure: f32,
    perspective: f32,
    padding: [f32; 3],
}

/// Where to draw. The whole texture is cleared to the background.
pub(crate) struct Target<'a> {
    /// Of the renderer's format.
    pub texture: &'a wgpu::Texture,
    /// Left, top, width and height in pixels; whatever lies outside the texture is cut off.
    pub viewport: [u32; 4],
    pub pixels_per_point: f32,
}

struct Attachments {
    size: [u32; 2],
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

pub(crate) struct Renderer {
    gpu: Gpu,
    output: Output,
    surfaces: SurfacePipelines,
    overlay: OverlayPass,
    inspection: Option<Inspection>,
    shadow: Option<ShadowPass>,
    resolve: Option<Resolve>,
    camera: wgpu::Buffer,
    camera_group: wgpu::BindGroup,
    attachments: Option<Attachments>,
    /// While there is one, it times the frames.
    pub timer: Option<GpuTimer>,
}

impl Renderer {
    /// The shaders encode sRGB themselves, so `format` should not. That way egui can share the texture on every back end.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, antialias: bool) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let camera = gpu.blank_buffer(size_of::<CameraUniform>() as u64, usage);
        let supported = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let antialias = antialias && supported(format) && supported(DEPTH_FORMAT);
        Self {
            output: Output { format, samples: if antialias { 4 } else { 1 } },
            resolve: antialias.then(|| Resolve::new(gpu, format)).flatten(),
            surfaces: SurfacePipelines::new(gpu),
            overlay: OverlayPass::new(gpu),
            camera_group: gpu.bind(&gpu.camera_layout, [camera.as_entire_binding()]),
            camera,
            attachments: None,
            inspection: None,
            shadow: None,
            timer: None,
            gpu: gpu.clone(),
        }
    }

    pub fn preparer(&self) -> Preparer {
        Preparer { gpu: self.gpu.clone(), output: self.output, surfaces: self.surfaces.clone() }
    }

    /// Records one frame. Submit it before drawing the next, since they share their buffers.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target<'_>,
        model: &GpuModel,
        palette: &Palette,
        scene: &Scene,
    ) {
        let [left, top, width, height] = target.viewport;
        let width = width.min(target.texture.width().saturating_sub(left));
        let height = height.min(target.texture.height().saturating_sub(top));
        let camera = CameraUniform {
            clip_from_model: scene.projection.clip_from_model,
            view_from_model: scene.projection.view_from_model,
            viewport_px: Vec2::new(width as f32, height as f32),
            pixels_per_point: target.pixels_per_point,
            exposure: scene.exposure_stops.exp2(),
            perspective: f32::from(!scene.projection.orthographic),
            padding: [0.0; 3],
        };
        self.gpu.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));
        let mut palettes: Vec<&Palette> = std::iter::once(palette).chain(&scene.shading_inputs.bind).collect();
        palettes.extend(scene.overlay.ghosts.iter().map(|ghost| &ghost.palette));
        let frame =
            Frame { model, poses: &model.upload(&self.gpu, &palettes, scene.overlay.crowd.as_ref()), palette, scene };
        let first_ghost = frame.poses.instances + u32::from(scene.shading_inputs.bind.is_some());
        self.overlay.upload(&self.gpu, &scene.overlay);
        if let Some(shadow) = &scene.shadow {
            self.shadow.get_or_insert_with(|| ShadowPass::new(&self.gpu, self.output)).cast(encoder, &frame, shadow);
        }

        let mut pass = self.begin(encoder, target.texture, scene.background);
        if width == 0 || height == 0 {
            drop(pass);
            return self.end(encoder, target.texture);
        }
        let [left, top, width, height] = [left, top, width, height].map(|pixels| pixels as f32);
        // The model gets the far half of the depth range and the bones the near half, so they show through it.
        pass.set_viewport(left, top, width, height, 0.0, 0.5);
        self.draw_surfaces(&mut pass, &frame, false);
        self.overlay.draw(&self.gpu, self.output, &self.camera_group, Batch::Ground, &mut pass);
        if let Some(shadow) = self.shadow.as_ref().filter(|_| scene.shadow.is_some()) {
            shadow.draw(&mut pass);
        }
        self.draw_surfaces(&mut pass, &frame, true);
        if scene.shading.wireframe {
            self.inspection().draw_wires(&mut pass, &frame);
        }
        if !scene.overlay.ghosts.is_empty() {
            self.inspection().draw_ghosts(&mut pass, &frame, first_ghost);
        }
        pass.set_viewport(left, top, width, height, 0.5, 1.0);
        for batch in [Batch::Triangles, Batch::Lines] {
            self.overlay.draw(&self.gpu, self.output, &self.camera_group, batch, &mut pass);
        }
        drop(pass);
        self.end(encoder, target.texture);
    }

    fn begin<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        background: Option<[u8; 3]>,
    ) -> wgpu::RenderPass<'a> {
        let (size, Output { format, samples }) = ([texture.width(), texture.height()], self.output);
        self.attachments.take_if(|attachments| attachments.size != size);
        let attachments = self.attachments.get_or_insert_with(|| {
            let view = |format, read: bool| {
                let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
                usage.set(wgpu::TextureUsages::TEXTURE_BINDING, read);
                self.gpu.texture(size, format, samples, 1, usage).create_view(&Default::default())
            };
            let multisampled = (samples > 1).then(|| view(format, self.resolve.is_some()));
            Attachments { size, depth: view(DEPTH_FORMAT, false), multisampled }
        });
        let view = texture.create_view(&Default::default());
        let [r, g, b, a] =
            background.map_or([0; 4], |[r, g, b]| [r, g, b, 255]).map(|channel| f64::from(channel) / 255.0);
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: attachments.multisampled.as_ref().unwrap_or(&view),
                depth_slice: None,
                resolve_target: attachments.multisampled.as_ref().and(self.resolve.is_none().then_some(&view)),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &attachments.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.as_ref().and_then(GpuTimer::writes),
            ..Default::default()
        })
    }

    fn end(&self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        let samples = self.attachments.as_ref().and_then(|attachments| attachments.multisampled.as_ref());
        if let Some((resolve, samples)) = self.resolve.as_ref().zip(samples) {
            resolve.draw(&self.gpu, encoder, samples, texture);
        }
    }

    fn inspection(&mut self) -> &mut Inspection {
        self.inspection.get_or_insert_with(|| Inspection::new(&self.gpu, self.output))
    }

    /// Draws everything solid, or everything translucent.
    fn draw_surfaces(&mut self, pass: &mut wgpu::RenderPass<'_>, frame: &Frame<'_>, translucent: bool) {
        let see_through = frame.scene.shading.see_through;
        pass.set_bind_group(1, &self.camera_group, &[]);
        if see_through && !translucent {
            return;
        }
        if frame.scene.shading.mode != ShadingMode::Material {
            if translucent == see_through {
                self.inspection().draw_shaded(pass, frame);
            }
            return;
        }
        for (key, surface) in frame.material_surfaces(translucent) {
            pass.set_pipeline(&self.surfaces.get(&self.gpu, self.output, key));
            pass.set_bind_group(2, &surface.material.bind_group, &[]);
            if let Some(map_vertices) = surface.mesh.map_vertices.as_ref().filter(|_| key.maps.mapped) {
                pass.set_vertex_buffer(1, map_vertices.slice(..));
            }
            surface.draw(pass, 0..frame.poses.instances);
        }
    }
}
