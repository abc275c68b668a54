//! Draws the grid, the bones and other overlay geometry.

use std::ops::Range;

use wgpu::CompareFunction;

use super::Gpu;
use super::pipelines::{Output, Paint, PipelineSpec};
use super::shaders::Module;
use crate::scene::{Line, Overlay, Point};

const POINTS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Point>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
};
const LINES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Line>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4, 2 => Float32x3, 3 => Unorm8x4, 4 => Float32],
};

/// The three lists of an [`Overlay`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Batch {
    Ground,
    Triangles,
    Lines,
}

pub(super) struct OverlayPass {
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pipelines: [Option<wgpu::RenderPipeline>; 3],
    buffer: wgpu::Buffer,
    /// The bytes of each batch in `buffer`.
    ranges: [Range<u64>; 3],
}

impl OverlayPass {
    const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::VERTEX.union(wgpu::BufferUsages::COPY_DST);

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shader: gpu.shader(Module::Overlay),
            layout: gpu.pipeline_layout(&[&gpu.camera_layout]),
            pipelines: Default::default(),
            buffer: gpu.blank_buffer(1 << 16, Self::USAGE),
            ranges: Default::default(),
        }
    }

    /// A batch is cut short rather than outgrow the adapter's largest buffer.
    pub fn upload(&mut self, gpu: &Gpu, overlay: &Overlay) {
        let room = (gpu.device.limits().max_buffer_size / 8).min(1 << 28) as usize & !3;
        let batches: [&[u8]; 3] = [
            bytemuck::cast_slice(&overlay.ground),
            bytemuck::cast_slice(&overlay.triangles),
            bytemuck::cast_slice(&overlay.lines),
        ];
        let batches = batches.map(|bytes| &bytes[..bytes.len().min(room)]);
        let needed = batches.iter().map(|bytes| bytes.len() as u64).sum::<u64>();
        if needed > self.buffer.size() {
            self.buffer = gpu.blank_buffer(needed.next_power_of_two(), Self::USAGE);
        }
        let mut end = 0;
        for (bytes, range) in batches.into_iter().zip(&mut self.ranges) {
            gpu.queue.write_buffer(&self.buffer, end, bytes);
            *range = end..end + bytes.len() as u64;
            end = range.end;
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        output: Output,
        camera: &wgpu::BindGroup,
        batch: Batch,
        pass: &mut wgpu::RenderPass<'_>,
    ) {
        let range = self.ranges[batch as usize].clone();
        if range.is_empty() {
            return;
        }
        let solid = batch == Batch::Triangles;
        let vertices = if solid { POINTS } else { LINES };
        let count = ((range.end - range.start) / vertices.array_stride) as u32;
        pass.set_pipeline(self.pipelines[batch as usize].get_or_insert_with(|| {
            let primitive = if solid {
                wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() }
            } else {
                wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() }
            };
            let spec = PipelineSpec {
                layout: &self.layout,
                shader: &self.shader,
                vertex_entry: if solid { "triangle_vertex" } else { "line_vertex" },
                vertices: &[Some(vertices)],
                constants: &[],
                primitive,
                paint: if solid { Paint::Solid } else { Paint::Blended },
                nearer: 0,
                depth_compare: if batch == Batch::Lines { CompareFunction::Always } else { CompareFunction::Greater },
            };
            spec.compile(gpu, output)
        }));
        pass.set_bind_group(0, camera, &[]);
        pass.set_vertex_buffer(0, self.buffer.slice(range));
        if solid { pass.draw(0..count, 0..1) } else { pass.draw(0..4, 0..count) }
    }
}
