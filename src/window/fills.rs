//! Draws egui's large flat rectangles with a shader of their own.
//!
//! A software adapter runs every branch of egui's shader for every pixel, five texture reads in all. Through it, the
//! panels' backgrounds alone take several times as long as the character.

use egui::epaint::{ClippedShape, PaintCallbackInfo};
use egui::{CornerRadius, Shape};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use wgpu::util::DeviceExt;

use crate::render::{Gpu, Module};

/// In square points. A smaller rectangle is not worth a draw of its own.
const LEAST_AREA: f32 = 5000.0;

pub(super) struct Fills {
    /// Blended, and opaque.
    pipelines: [wgpu::RenderPipeline; 2],
}

struct Fill {
    pipeline: wgpu::RenderPipeline,
    color: wgpu::Buffer,
}

impl Fills {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (device, module) = (&gpu.device, &gpu.shader(Module::Fill));
        let colors = wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Unorm8x4],
        };
        let pipeline = |blend: Option<wgpu::BlendState>| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("fill"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[Some(colors.clone())],
                },
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self { pipelines: [Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), None].map(pipeline) }
    }

    /// Replaces each large, square-cornered, plain rectangle with a callback, which keeps its place in the order.
    pub fn substitute(&self, device: &wgpu::Device, shapes: &mut [ClippedShape]) {
        for ClippedShape { shape, .. } in shapes {
            let Shape::Rect(rect) = shape else { continue };
            let plain = rect.stroke.is_empty() && rect.brush.is_none() && rect.blur_width == 0.0;
            if plain
                && rect.corner_radius == CornerRadius::ZERO
                && rect.rect.is_positive()
                && rect.rect.area() >= LEAST_AREA
            {
                let usage = wgpu::BufferUsages::VERTEX;
                let color = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents: &rect.fill.to_array(),
                    usage,
                });
                *shape = Callback::new_paint_callback(
                    rect.rect,
                    Fill { pipeline: self.pipelines[usize::from(rect.fill.is_opaque())].clone(), color },
                )
                .into();
            }
        }
    }
}

impl CallbackTrait for Fill {
    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.color.slice(..));
        pass.draw(0..4, 0..1);
    }
}
