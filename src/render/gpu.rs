//! The device, and the bind group layouts that everything on it shares.

use std::fmt;
use std::sync::Arc;

use wgpu::util::DeviceExt;

use super::adapters::{Adapters, wanted_adapter};
use super::faults::Faults;
use super::material::Shader;
use super::shaders::Module;
use crate::scene::Quality;

pub(super) const TEXTURE: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};
pub(super) const SAMPLER: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const DEPTH_TEXTURE: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Depth,
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};
const DEPTH_SAMPLER: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

const ADVICE: &str = if cfg!(target_os = "linux") {
    "Install a Vulkan driver; Mesa's also works without a graphics card \
     (on Debian or Ubuntu: sudo apt-get install libvulkan1 mesa-vulkan-drivers)."
} else {
    "Update your graphics driver."
};

#[derive(Clone, Debug)]
pub(crate) struct GpuError(pub String);

impl fmt::Display for GpuError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for GpuError {}

impl GpuError {
    pub fn no_adapter(cause: impl fmt::Display) -> Self {
        log::info!("no adapter: {cause}");
        Self(format!(
            "no usable graphics adapter was found. {ADVICE} \
             `rigscope info` and `rigscope pose --vertices cpu` work without one."
        ))
    }
}

/// Cheap to clone, and usable from any thread.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whether compressed textures go up as they are.
    pub(super) takes_blocks: bool,
    /// For the textures of one model.
    pub(super) texture_budget_bytes: u64,
    pub(super) faults: Arc<Faults>,
    pub(super) deform_layout: wgpu::BindGroupLayout,
    pub(super) camera_layout: wgpu::BindGroupLayout,
    /// One for each [`Shader`].
    pub(super) material_layouts: [wgpu::BindGroupLayout; 3],
    pub(super) key_shadow_layout: wgpu::BindGroupLayout,
}

impl Gpu {
    /// For pictures and read-back, with no display.
    pub fn headless() -> Result<Self, GpuError> {
        let descriptor = || wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Adapters::connect(descriptor, |_| Ok(None), wanted_adapter().as_deref()).map(|connection| connection.gpu)
    }

    pub(super) fn new(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        limits: wgpu::Limits,
    ) -> Result<Self, GpuError> {
        let needed = wgpu::DownlevelFlags::VERTEX_STORAGE | wgpu::DownlevelFlags::COMPUTE_SHADERS;
        if !adapter.get_downlevel_capabilities().flags.contains(needed) {
            return Err(GpuError::no_adapter("the adapter has no storage buffers in vertex shaders"));
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TEXTURE_COMPRESSION_BC),
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(GpuError::no_adapter)?;

        let (uniform, storage) = (uniform(), storage(true));
        let material =
            |shader: Shader| [&[uniform][..], &[TEXTURE, SAMPLER].repeat(shader.slot_names().len())].concat();
        let deforming = wgpu::ShaderStages::VERTEX | wgpu::ShaderStages::COMPUTE;
        Ok(Self {
            takes_blocks: device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC),
            texture_budget_bytes: texture_budget_mb().saturating_mul(1 << 20),
            faults: Faults::watch(&device),
            deform_layout: layout(&device, deforming, &[uniform, uniform, storage, storage, storage, storage, storage]),
            camera_layout: layout(&device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]),
            material_layouts: Shader::ALL
                .map(|shader| layout(&device, wgpu::ShaderStages::VERTEX_FRAGMENT, &material(shader))),
            key_shadow_layout: layout(&device, wgpu::ShaderStages::FRAGMENT, &[DEPTH_TEXTURE, DEPTH_SAMPLER]),
            instance,
            adapter,
            device,
            queue,
        })
    }

    /// A second device on the same adapter, for long work beside the window. A surface cannot be resized while another
    /// thread submits to its device. On GL it is this one, since two would share a context and break each other.
    pub fn another(&self) -> Result<Self, GpuError> {
        if self.adapter.get_info().backend == wgpu::Backend::Gl {
            return Ok(self.clone());
        }
        Self::new(self.instance.clone(), self.adapter.clone(), self.device.limits())
    }

    /// Whether it draws on the CPU, where every pixel is dear.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// For moving pictures, unless the user says otherwise.
    pub fn affordable_quality(&self) -> Quality {
        if self.is_software() { Quality::Low } else { Quality::High }
    }

    /// Returns when all that was submitted is done.
    pub fn wait(&self) -> Result<(), GpuError> {
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map(drop).map_err(|cause| GpuError(format!("the graphics adapter failed: {cause}")))
    }

    /// The size of the largest buffer that a shader can read.
    pub fn buffer_limit_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// A buffer that holds `items`, or one zeroed item if there is none, since no binding may be empty.
    pub(super) fn buffer<T: bytemuck::Pod>(
        &self,
        what: &str,
        items: &[T],
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        let filler = [T::zeroed()];
        let contents: &[u8] = bytemuck::cast_slice(if items.is_empty() { &filler } else { items });
        let limit = self.buffer_limit_bytes();
        if contents.len() as u64 > limit {
            return Err(GpuError(format!(
                "{what} take {} bytes, and the graphics adapter allows {limit}",
                contents.len()
            )));
        }
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(what), contents, usage }))
    }

    /// A zeroed buffer, for sizes that are known to be within the limits.
    pub(super) fn blank_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Writes the pieces end to end. Returns whether the buffer had to be replaced by a larger one, which outdates its bind
    /// groups.
    pub(super) fn write_growing(&self, buffer: &mut wgpu::Buffer, pieces: &[&[u8]]) -> bool {
        let size = pieces.iter().map(|bytes| bytes.len() as u64).sum();
        let grows = size > buffer.size();
        if grows {
            *buffer = self.blank_buffer(size, buffer.usage());
        }
        let mut offset = 0;
        for bytes in pieces.iter().filter(|bytes| !bytes.is_empty()) {
            self.queue.write_buffer(buffer, offset, bytes);
            offset += bytes.len() as u64;
        }
        grows
    }

    /// Binds the resources in order from 0.
    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry<'_>> = resources
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(super) fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let groups: Vec<Option<&wgpu::BindGroupLayout>> = groups.iter().copied().map(Some).collect();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        })
    }

    pub fn shader(&self, module: Module) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(module.source().into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Draws triangles with no depth and one sample.
    pub(super) fn flat_pipeline(
        &self,
        layout: &wgpu::PipelineLayout,
        module: &wgpu::ShaderModule,
        constants: &[(&str, f64)],
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options.clone(), buffers },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options,
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
        levels: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }
}

/// Clears `view` and draws on it, as a [`Gpu::flat_pipeline`] does.
pub(super) fn flat_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    })
}

/// wgpu cannot ask how much memory an adapter has, so this is an amount that any card of the last ten years can spare.
fn texture_budget_mb() -> u64 {
    let stated = std::env::var("RIGSCOPE_TEXTURE_MB").ok().map(|text| text.trim().parse());
    stated.and_then(|it| it.inspect_err(|cause| log::warn!("RIGSCOPE_TEXTURE_MB: {cause}")).ok()).unwrap_or(1024)
}

fn buffer(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(super) fn uniform() -> wgpu::BindingType {
    buffer(wgpu::BufferBindingType::Uniform)
}

pub(super) fn storage(read_only: bool) -> wgpu::BindingType {
    buffer(wgpu::BufferBindingType::Storage { read_only })
}

pub(super) fn layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<wgpu::BindGroupLayoutEntry> = types.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
