//! The variants of the surface shader, each compiled when it is first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::Gpu;
use super::material::{Maps, Shader};
use super::mesh::Vertex;
use super::recent::Recent;
use super::shaders::Module;
use crate::model::Skinning;

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The values of the overrides in `deform.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DeformKey([u8; 3]);

impl DeformKey {
    /// With no skinning, the part is rigid.
    pub fn new(skinning: Option<Skinning>, has_morphs: bool, has_more_influences: bool) -> Self {
        let skinning = match skinning {
            None => 0,
            Some(Skinning::Linear) => 1,
            Some(Skinning::DualQuaternion) => 2,
        };
        Self([skinning, has_morphs.into(), has_more_influences.into()])
    }

    pub fn constants(self) -> Vec<(&'static str, f64)> {
        ["SKINNING", "HAS_MORPHS", "HAS_MORE_INFLUENCES"].into_iter().zip(self.0.map(f64::from)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Coverage {
    Opaque,
    Masked,
    Blended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SurfaceKey {
    pub deform: DeformKey,
    pub coverage: Coverage,
    pub cull: Option<wgpu::Face>,
    pub maps: Maps,
    pub unlit: bool,
    /// Whether it draws a toon material's outline, and not its surface.
    pub outline: bool,
    pub see_through: bool,
    /// Whether it reads the key light's shadow map.
    pub shadowed: bool,
}

/// The override that makes a shader see-through.
pub(super) fn opacity(see_through: bool) -> (&'static str, f64) {
    ("OPACITY", if see_through { 0.3 } else { 1.0 })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Paint {
    Solid,
    /// Leaves depth as it is.
    Blended,
    DepthOnly,
}

/// What every pipeline of one renderer draws into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Output {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
}

/// What differs between the render pipelines.
pub(super) struct PipelineSpec<'a> {
    pub layout: &'a wgpu::PipelineLayout,
    pub shader: &'a wgpu::ShaderModule,
    pub vertex_entry: &'a str,
    pub vertices: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub constants: &'a [(&'a str, f64)],
    pub primitive: wgpu::PrimitiveState,
    pub paint: Paint,
    /// 1 to win against other triangles in the same place, -1 to lose, or 0.
    pub nearer: i8,
    pub depth_compare: wgpu::CompareFunction,
}

impl PipelineSpec<'_> {
    pub fn compile(self, gpu: &Gpu, output: Output) -> wgpu::RenderPipeline {
        let options = wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex_entry),
            layout: Some(self.layout),
            vertex: wgpu::VertexState {
                module: self.shader,
                entry_point: Some(self.vertex_entry),
                compilation_options: options.clone(),
                buffers: self.vertices,
            },
            primitive: self.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(self.paint != Paint::Blended),
                depth_compare: Some(self.depth_compare),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState {
                    constant: 64 * i32::from(self.nearer),
                    slope_scale: 0.5 * f32::from(self.nearer),
                    clamp: 0.0,
                },
            }),
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: self.shader,
                entry_point: Some("fragment"),
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState {
                    format: output.format,
                    blend: (self.paint == Paint::Blended).then_some(wgpu::BlendState::ALPHA_BLENDING),
                    write_mask: if self.paint == Paint::DepthOnly {
                        wgpu::ColorWrites::empty()
                    } else {
                        wgpu::ColorWrites::ALL
                    },
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Clones share what has been compiled.
#[derive(Clone)]
pub(super) struct SurfacePipelines {
    /// By [`Shader`], and then by whether it is shadowed.
    shaders: Arc<[[OnceLock<wgpu::ShaderModule>; 2]; 3]>,
    compiled: Arc<Mutex<Recent<SurfaceKey, Arc<OnceLock<wgpu::RenderPipeline>>>>>,
}

impl SurfacePipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let pipelines = Self { shaders: Arc::default(), compiled: Arc::default() };
        // Nearly every model needs this one, so it is made while the model is still being read.
        pipelines.shader(gpu, Shader::BaseColor, false);
        pipelines
    }

    fn shader(&self, gpu: &Gpu, shader: Shader, shadowed: bool) -> &wgpu::ShaderModule {
        self.shaders[shader as usize][usize::from(shadowed)]
            .get_or_init(|| gpu.shader(Module::Surface(shader, shadowed)))
    }

    /// Compiling one variant holds up no other.
    pub fn get(&self, gpu: &Gpu, output: Output, key: SurfaceKey) -> wgpu::RenderPipeline {
        let slot = self.compiled.lock().unwrap_or_else(PoisonError::into_inner).get(key, Instant::now());
        let pipeline = slot.get_or_init(|| {
            let (masked, blended) = (key.coverage == Coverage::Masked, key.coverage == Coverage::Blended);
            let flags = [("UNLIT", key.unlit), ("MASKED", masked), ("BLENDED", blended)];
            let mut constants = key.deform.constants();
            constants.extend(flags.map(|(name, on)| (name, f64::from(on))));
            constants.extend(key.maps.constants());
            constants.push(opacity(key.see_through));
            constants.extend(key.outline.then_some(("OUTLINE", 1.0)));
            let material_layout = &gpu.material_layouts[key.maps.shader as usize];
            let groups = [&gpu.deform_layout, &gpu.camera_layout, material_layout, &gpu.key_shadow_layout];
            let spec = PipelineSpec {
                layout: &gpu.pipeline_layout(&groups[..if key.shadowed { 4 } else { 3 }]),
                shader: self.shader(gpu, key.maps.shader, key.shadowed),
                vertex_entry: "vertex",
                vertices: if key.maps.needs_tangents() { Vertex::MAPPED_LAYOUTS } else { Vertex::SHADED_LAYOUTS },
                constants: &constants,
                primitive: wgpu::PrimitiveState { cull_mode: key.cull, ..Default::default() },
                paint: if blended || key.see_through { Paint::Blended } else { Paint::Solid },
                nearer: 0,
                depth_compare: wgpu::CompareFunction::GreaterEqual,
            };
            spec.compile(gpu, output)
        });
        pipeline.clone()
    }
}
