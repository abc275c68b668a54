//! Averages a multisampled picture with a shader. Lavapipe compiles its own resolve anew in every process, which takes
//! longer than drawing a character, whereas it keeps this one in its cache.

use super::Gpu;
use super::gpu::{flat_pass, layout};
use super::shaders::Module;

pub(super) struct Resolve {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

impl Resolve {
    /// `None` where the adapter's own resolve is the faster.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Option<Self> {
        if !gpu.is_software() || gpu.adapter.get_info().backend != wgpu::Backend::Vulkan {
            return None;
        }
        let samples = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: true,
        };
        let layout = layout(&gpu.device, wgpu::ShaderStages::FRAGMENT, &[samples]);
        let module = &gpu.shader(Module::Resolve);
        let pipeline = gpu.flat_pipeline(&gpu.pipeline_layout(&[&layout]), module, &[], &[], format.into());
        Some(Self { layout, pipeline })
    }

    pub fn draw(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, from: &wgpu::TextureView, to: &wgpu::Texture) {
        let mut pass = flat_pass(encoder, &to.create_view(&Default::default()));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &gpu.bind(&self.layout, [wgpu::BindingResource::TextureView(from)]), &[]);
        pass.draw(0..3, 0..1);
    }
}
