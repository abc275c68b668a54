//! The key light's shadow map: the depth of the deformed models as that light sees them.

use std::collections::HashMap;

use wgpu::{BindingResource, TextureUsages};

use super::frame::ActorFrame;
use super::gpu::Gpu;
use super::material::Shader;
use super::mesh::Vertex;
use super::pipelines::{Coverage, DEPTH_FORMAT, DeformKey};
use super::shaders::Module;
use crate::model::AlphaMode;
use crate::scene::KeyShadow;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CasterKey {
    deform: DeformKey,
    coverage: Coverage,
    /// It decides the layout of its material's group.
    shader: Shader,
}

/// The renderer makes this when a scene first has a key shadow.
pub(super) struct KeyShadowPass {
    shader: wgpu::ShaderModule,
    casters: HashMap<CasterKey, wgpu::RenderPipeline>,
    map: wgpu::TextureView,
    /// For the surfaces that the shadows fall on.
    pub group: wgpu::BindGroup,
}

impl KeyShadowPass {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let map = gpu.texture([KeyShadow::TEXELS; 2], DEPTH_FORMAT, 1, 1, usage).create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let group =
            gpu.bind(&gpu.key_shadow_layout, [BindingResource::TextureView(&map), BindingResource::Sampler(&sampler)]);
        Self { shader: gpu.shader(Module::KeyCast), casters: HashMap::new(), map, group }
    }

    pub fn cast(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, frames: &[ActorFrame<'_>]) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.map,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        for frame in frames.iter().filter(|frame| frame.shadowed) {
            pass.set_bind_group(1, &frame.camera.group, &[]);
            for surface in frame.surfaces(false) {
                let coverage = match surface.material.source.alpha {
                    AlphaMode::Opaque => Coverage::Opaque,
                    AlphaMode::Mask(_) => Coverage::Masked,
                    AlphaMode::Blend => Coverage::Blended,
                };
                let key = CasterKey { deform: surface.deform, coverage, shader: surface.material.maps.shader };
                pass.set_pipeline(self.casters.entry(key).or_insert_with(|| compile(gpu, &self.shader, key)));
                pass.set_bind_group(2, surface.material.bind_group(gpu), &[]);
                surface.draw(&mut pass, 0..frame.poses.instances);
            }
        }
    }
}

/// Both sides of a surface cast, since clothes and hair are often single sheets.
fn compile(gpu: &Gpu, module: &wgpu::ShaderModule, key: CasterKey) -> wgpu::RenderPipeline {
    let mut constants = key.deform.constants();
    constants.push(("BLENDED", f64::from(key.coverage == Coverage::Blended)));
    let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    let groups = [&gpu.deform_layout, &gpu.camera_layout, &gpu.material_layouts[key.shader as usize]];
    let cuts_holes =
        wgpu::FragmentState { module, entry_point: None, compilation_options: options.clone(), targets: &[] };
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("key shadow"),
        layout: Some(&gpu.pipeline_layout(&groups)),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options,
            buffers: Vertex::SHADED_LAYOUTS,
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { constant: 0, slope_scale: -2.0, clamp: 0.0 },
        }),
        multisample: Default::default(),
        fragment: (key.coverage != Coverage::Opaque).then_some(cuts_holes),
        multiview_mask: None,
        cache: None,
    })
}
