//! The ground shadow: the deformed model is drawn from above into a small map, which is blurred and laid on the ground.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::Gpu;
use super::frame::ActorFrame;
use super::gpu::{SAMPLER, TEXTURE, flat_pass, layout};
use super::mesh::Vertex;
use super::pipelines::{DeformKey, Output, Paint, PipelineSpec};
use super::shaders::Module;
use crate::scene::Shadow;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg8Unorm;

const CORNERS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vec4>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
};

struct Map {
    texels: [u32; 2],
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
}

/// The renderer makes this when a scene first has a shadow.
pub(super) struct ShadowPass {
    gpu: Gpu,
    cast_shader: wgpu::ShaderModule,
    casters: HashMap<DeformKey, wgpu::RenderPipeline>,
    blur: wgpu::RenderPipeline,
    ground: wgpu::RenderPipeline,
    corners: wgpu::Buffer,
    map_layout: wgpu::BindGroupLayout,
    /// The shadow, and the halfway stage of its blur.
    maps: Option<[Map; 2]>,
}

impl ShadowPass {
    pub fn new(gpu: &Gpu, output: Output) -> Self {
        let map_layout = layout(&gpu.device, wgpu::ShaderStages::FRAGMENT, &[TEXTURE, SAMPLER]);
        let reads_map = gpu.pipeline_layout(&[&map_layout]);
        let ground = PipelineSpec {
            layout: &reads_map,
            shader: &gpu.shader(Module::ShadowGround),
            vertex_entry: "vertex",
            vertices: &[Some(CORNERS)],
            constants: &[],
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            paint: Paint::Blended,
            nearer: -1,
            depth_compare: wgpu::CompareFunction::Greater,
        };

        Self {
            cast_shader: gpu.shader(Module::ShadowCast),
            casters: HashMap::new(),
            blur: gpu.flat_pipeline(&reads_map, &gpu.shader(Module::ShadowBlur), &[], &[], FORMAT.into()),
            ground: ground.compile(gpu, output),
            corners: gpu.blank_buffer(size_of::<[Vec4; 4]>() as u64, BufferUsages::VERTEX | BufferUsages::COPY_DST),
            map_layout,
            maps: None,
            gpu: gpu.clone(),
        }
    }

    /// Makes the map, ahead of the pass that calls [`Self::draw`].
    pub fn cast(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frames: &[ActorFrame<'_>],
        shadow: &Shadow,
        clip_from_scene: Mat4,
    ) {
        let (gpu, min, max) = (&self.gpu, shadow.patch.min, shadow.patch.max);
        // The map's rows run along X, and follow each other along Z.
        let scale = Vec3::new(2.0 / (max.x - min.x), 1.0 / shadow.model_size, -2.0 / (max.z - min.z));
        let map_from_scene = Mat4::from_cols(Vec4::X, Vec4::Z, Vec4::Y, Vec4::W)
            * Mat4::from_scale(scale)
            * Mat4::from_translation(-shadow.patch.center());

        let corners = [min, min.with_z(max.z), max.with_z(min.z), max];
        let corners = corners.map(|corner| clip_from_scene * corner.extend(1.0));
        gpu.queue.write_buffer(&self.corners, 0, bytemuck::cast_slice(&corners));

        self.maps.take_if(|[map, _]| map.texels != shadow.texels);
        let [map, halfway] =
            &*self.maps.get_or_insert_with(|| [(); 2].map(|()| Map::new(gpu, &self.map_layout, shadow.texels)));
        let mut pass = flat_pass(encoder, &map.view);
        for frame in frames.iter().filter(|frame| frame.actor.casts_shadow()) {
            frame.light.write(gpu, &(map_from_scene * Mat4::from(frame.actor.scene_from_model)));
            pass.set_bind_group(1, &frame.light.group, &[]);
            for part in frame.whole_parts() {
                pass.set_pipeline(self.casters.entry(part.deform).or_insert_with(|| {
                    let darkest = wgpu::BlendComponent {
                        src_factor: wgpu::BlendFactor::One,
                        dst_factor: wgpu::BlendFactor::One,
                        operation: wgpu::BlendOperation::Max,
                    };
                    let blend = Some(wgpu::BlendState { color: darkest, alpha: darkest });
                    let layout = gpu.pipeline_layout(&[&gpu.deform_layout, &gpu.camera_layout]);
                    let target = wgpu::ColorTargetState { blend, ..FORMAT.into() };
                    gpu.flat_pipeline(
                        &layout,
                        &self.cast_shader,
                        &part.deform.constants(),
                        &[Some(Vertex::LAYOUT)],
                        target,
                    )
                }));
                part.draw(&mut pass, 0..frame.poses.instances);
            }
        }
        drop(pass);
        for (from, to, axis) in [(map, halfway, 0), (halfway, map, 1)] {
            let mut pass = flat_pass(encoder, &to.view);
            pass.set_pipeline(&self.blur);
            pass.set_bind_group(0, &from.group, &[]);
            pass.draw(0..3, axis..axis + 1);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some([map, _]) = &self.maps else { return };
        pass.set_pipeline(&self.ground);
        pass.set_bind_group(0, &map.group, &[]);
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.draw(0..4, 0..1);
    }
}

impl Map {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, texels: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let view = gpu.texture(texels, FORMAT, 1, 1, usage).create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let group = gpu.bind(layout, [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)]);
        Self { texels, view, group }
    }
}
