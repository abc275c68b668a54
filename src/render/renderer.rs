//! One frame: the palettes go up, the shadows are cast, and surfaces and overlays are drawn in a single pass.

use std::sync::Arc;
use std::time::Duration;

use glam::{Mat4, Vec2};

use super::actor::{ActorBuffers, CameraBuffer, CameraUniform};
use super::frame::ActorFrame;
use super::gpu::{Gpu, GpuError};
use super::inspection::Inspection;
use super::key_shadow::KeyShadowPass;
use super::measure::{self, GpuTimer};
use super::overlay::{Batch, OverlayPass};
use super::pipelines::{DEPTH_FORMAT, Output, SurfacePipelines};
use super::preparer::Preparer;
use super::resolve::Resolve;
use super::shadow::ShadowPass;
use super::uploads::Uploads;
use crate::scene::{Scene, ShadingMode, Usage};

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
    key_shadow: Option<KeyShadowPass>,
    resolve: Option<Resolve>,
    /// For the overlays, which are in the scene's space.
    camera: CameraBuffer,
    uploads: Uploads,
    /// One for each actor of the last scene.
    actors: Vec<ActorBuffers>,
    attachments: Option<Attachments>,
    /// While there is one, it times the frames.
    pub timer: Option<GpuTimer>,
}

impl Renderer {
    /// The shaders encode sRGB themselves, so `format` should not. That way egui can share the texture on every back end.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, antialias: bool) -> Self {
        let supported = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let antialias = antialias && supported(format) && supported(DEPTH_FORMAT);
        Self {
            output: Output { format, samples: if antialias { 4 } else { 1 } },
            resolve: antialias.then(|| Resolve::new(gpu, format)).flatten(),
            surfaces: SurfacePipelines::new(gpu),
            overlay: OverlayPass::new(gpu),
            camera: CameraBuffer::new(gpu),
            uploads: Uploads::default(),
            actors: Vec::new(),
            attachments: None,
            inspection: None,
            shadow: None,
            key_shadow: None,
            timer: None,
            gpu: gpu.clone(),
        }
    }

    /// What is uploaded stays so.
    pub fn set_antialiasing(&mut self, antialias: bool) {
        *self = Self { uploads: self.uploads.clone(), ..Self::new(&self.gpu, self.output.format, antialias) };
    }

    pub fn preparer(&self) -> Preparer {
        Preparer {
            gpu: self.gpu.clone(),
            output: self.output,
            surfaces: self.surfaces.clone(),
            uploads: self.uploads.clone(),
        }
    }

    /// Of the scene that was drawn last.
    pub fn usage(&self, scene: &Scene<'_>) -> Usage {
        measure::usage(scene, &self.actors)
    }

    /// Queues the textures that have been decoded, and those that are within `patience`, for the next frame.
    pub fn take_in_textures(&self, patience: Duration) {
        self.uploads.textures.deliver(&self.gpu, patience);
    }

    /// Whether later frames will have textures that the last did not.
    pub fn awaits_textures(&self) -> bool {
        self.uploads.textures.are_awaited()
    }

    /// Uploads the scene's models, and returns when their textures are there too.
    pub fn wait_for_textures(&mut self, scene: &Scene<'_>) -> Result<(), GpuError> {
        self.actors = self.buffers_for(scene)?;
        self.uploads.textures.finish(&self.gpu)
    }

    /// If the textures of the last scene's first model had to be reduced, that in words.
    pub fn texture_note(&self) -> Option<&str> {
        self.actors.first()?.model.texture_note.as_deref()
    }

    /// Records one frame. Submit it before drawing the next, since they share their buffers. A model that no
    /// [`Preparer`] has seen is uploaded first, and is drawn plain until its textures have come.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target<'_>,
        scene: &Scene<'_>,
    ) -> Result<(), GpuError> {
        let [left, top, width, height] = target.viewport;
        let width = width.min(target.texture.width().saturating_sub(left));
        let height = height.min(target.texture.height().saturating_sub(top));
        let scene_from_view = scene.projection.view_from_scene.inverse();
        let light_from_view = scene.key_shadow.map_or(Mat4::ZERO, |shadow| shadow.light_from_scene * scene_from_view);
        let camera_for = |scene_from_model: Mat4| CameraUniform {
            clip_from_model: scene.projection.clip_from_scene * scene_from_model,
            view_from_model: scene.projection.view_from_scene * scene_from_model,
            light_from_view,
            viewport_px: Vec2::new(width as f32, height as f32),
            pixels_per_point: target.pixels_per_point,
            exposure: scene.exposure_stops.exp2(),
            perspective: f32::from(!scene.projection.orthographic),
            padding: [0.0; 3],
        };
        self.camera.write(&self.gpu, &camera_for(Mat4::IDENTITY));
        self.overlay.upload(&self.gpu, &scene.overlay);
        let mut actors = self.buffers_for(scene)?;
        for (buffers, actor) in actors.iter_mut().zip(&scene.actors) {
            buffers.camera.write(&self.gpu, &camera_for(actor.scene_from_model.into()));
            buffers.upload_poses(&self.gpu, actor);
        }
        let mut frames: Vec<ActorFrame<'_>> =
            actors.iter().zip(&scene.actors).map(|(it, actor)| ActorFrame::new(it, actor, scene)).collect();
        // Furthest first, for what is translucent.
        frames.sort_by(|a, b| a.view_from_model.w_axis.z.total_cmp(&b.view_from_model.w_axis.z));
        let is_seen = width > 0 && height > 0;
        if let Some(shadow) = scene.shadow.as_ref().filter(|_| is_seen) {
            let pass = self.shadow.get_or_insert_with(|| ShadowPass::new(&self.gpu, self.output));
            pass.cast(encoder, &frames, shadow, scene.projection.clip_from_scene);
        }

        if scene.key_shadow.is_some() && is_seen {
            self.key_shadow.get_or_insert_with(|| KeyShadowPass::new(&self.gpu)).cast(&self.gpu, encoder, &frames);
        }

        let mut pass = self.begin(encoder, target.texture, scene.background);
        if is_seen {
            self.draw_pass(&mut pass, &frames, scene, [left, top, width, height].map(|pixels| pixels as f32));
        }
        drop(pass);
        self.end(encoder, target.texture);
        self.actors = actors;
        Ok(())
    }

    /// An actor keeps the buffers that its place in the list had, for as long as its model is the same.
    fn buffers_for(&mut self, scene: &Scene<'_>) -> Result<Vec<ActorBuffers>, GpuError> {
        let models = scene.actors.iter().map(|actor| self.uploads.get(&self.gpu, actor.model));
        let models = models.collect::<Result<Vec<_>, GpuError>>()?;
        for old in self.actors.iter().filter(|old| !models.iter().any(|model| Arc::ptr_eq(model, &old.model))) {
            self.uploads.forget(&old.model);
        }
        let mut old = std::mem::take(&mut self.actors).into_iter();
        let buffers = |model| match old.next().filter(|old| Arc::ptr_eq(&old.model, &model)) {
            Some(same) => Ok(same),
            None => ActorBuffers::new(&self.gpu, model),
        };
        models.into_iter().map(buffers).collect()
    }

    fn draw_pass(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        frames: &[ActorFrame<'_>],
        scene: &Scene<'_>,
        [left, top, width, height]: [f32; 4],
    ) {
        let is_inspected = |ActorFrame { actor, .. }: &ActorFrame<'_>| {
            actor.shading.mode != ShadingMode::Material || actor.shading.wireframe || !actor.ghosts.is_empty()
        };
        if frames.iter().any(is_inspected) {
            self.inspection().begin(frames);
        }
        // The models get the far half of the depth range and the bones the near half, so they show through.
        pass.set_viewport(left, top, width, height, 0.0, 0.5);
        for (index, frame) in frames.iter().enumerate().rev() {
            self.draw_surfaces(pass, frame, index, false);
        }
        self.overlay.draw(&self.gpu, self.output, &self.camera.group, Batch::Ground, pass);
        if let Some(shadow) = self.shadow.as_ref().filter(|_| scene.shadow.is_some()) {
            shadow.draw(pass);
        }
        for (index, frame) in frames.iter().enumerate() {
            self.draw_surfaces(pass, frame, index, true);
            if frame.actor.shading.wireframe {
                self.inspection().draw_wires(pass, frame);
            }
            if !frame.actor.ghosts.is_empty() {
                self.inspection().draw_ghosts(pass, frame, index);
            }
        }
        pass.set_viewport(left, top, width, height, 0.5, 1.0);
        for batch in [Batch::Triangles, Batch::Lines] {
            self.overlay.draw(&self.gpu, self.output, &self.camera.group, batch, pass);
        }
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
    fn draw_surfaces(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &ActorFrame<'_>,
        index: usize,
        translucent: bool,
    ) {
        let see_through = frame.actor.shading.see_through;
        pass.set_bind_group(1, &frame.camera.group, &[]);
        if see_through && !translucent {
            return;
        }
        if frame.actor.shading.mode != ShadingMode::Material {
            if translucent == see_through {
                self.inspection().draw_shaded(pass, frame, index);
            }
            return;
        }
        for (key, surface) in frame.material_surfaces(translucent) {
            pass.set_pipeline(&self.surfaces.get(&self.gpu, self.output, key));
            pass.set_bind_group(2, surface.material.bind_group(&self.gpu), &[]);
            if let Some(shadow) = self.key_shadow.as_ref().filter(|_| key.shadowed) {
                pass.set_bind_group(3, &shadow.group, &[]);
            }
            if let Some(map_vertices) = surface.mesh.map_vertices.as_ref().filter(|_| key.maps.needs_tangents()) {
                pass.set_vertex_buffer(2, map_vertices.slice(..));
            }
            surface.draw(pass, 0..frame.poses.instances);
        }
    }
}
