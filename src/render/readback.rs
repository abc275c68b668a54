//! Brings deformed vertices and finished pictures back to the CPU.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::gpu::{layout, storage};
use super::mesh::{ShadedVertex, Vertex};
use super::model::GpuPart;
use super::pipelines::DeformKey;
use super::poses::Poses;
use super::shaders::Module;
use super::{Gpu, GpuError, GpuModel};
use crate::anim::Deformed;
use crate::model::Palette;

const WORKGROUP_SIZE: usize = 64;
/// Vertices in one dispatch: within every adapter's limits, and a multiple of any offset alignment.
const BATCH: usize = 1 << 18;

/// Runs the shader function that draws vertices, and reads its results.
pub(crate) struct VertexReader {
    gpu: Gpu,
    shader: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<DeformKey, wgpu::ComputePipeline>,
}

impl VertexReader {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shader: gpu.shader(Module::ReadBack),
            layout: layout(&gpu.device, wgpu::ShaderStages::COMPUTE, &[storage(true), storage(true), storage(false)]),
            pipelines: HashMap::new(),
            gpu: gpu.clone(),
        }
    }

    /// Every part, in order.
    pub fn read(&mut self, model: &GpuModel, palette: &Palette) -> Result<Vec<Deformed>, GpuError> {
        self.gpu.clone().checked(|| {
            let mut poses = Poses::new(&self.gpu, model)?;
            poses.upload(&self.gpu, model, &[palette], None);
            let mut parts = Vec::new();
            for range in &model.part_ranges {
                let mut whole = Deformed::default();
                for (part, bind_group) in model.parts[range.clone()].iter().zip(&poses.bind_groups[range.clone()]) {
                    let read = self.read_part(model, palette, part, bind_group)?;
                    match &model.pieces[part.mesh].vertices {
                        None => whole = read,
                        Some(places) => {
                            scatter(&read.positions, places, &mut whole.positions);
                            scatter(&read.normals, places, &mut whole.normals);
                        }
                    }
                }
                parts.push(whole);
            }
            Ok(parts)
        })
    }

    fn read_part(
        &mut self,
        model: &GpuModel,
        palette: &Palette,
        part: &GpuPart,
        bind_group: &wgpu::BindGroup,
    ) -> Result<Deformed, GpuError> {
        let gpu = &self.gpu;
        let key = model.deform_key(part, palette);
        let pipeline = self.pipelines.entry(key).or_insert_with(|| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("read_back"),
                layout: Some(&gpu.pipeline_layout(&[&gpu.deform_layout, &self.layout])),
                module: &self.shader,
                entry_point: Some("read_back"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &key.constants(),
                    ..Default::default()
                },
                cache: None,
            })
        });
        let mut deformed = Deformed::default();
        for first in (0..part.vertex_count).step_by(BATCH) {
            let count = BATCH.min(part.vertex_count - first);
            let mesh = &model.meshes[part.mesh];
            let inputs = [(&mesh.vertices, size_of::<Vertex>()), (&mesh.shaded_vertices, size_of::<ShadedVertex>())];
            let [placed, shaded] = inputs.map(|(buffer, stride)| {
                let (offset, size) = ((first * stride) as u64, wgpu::BufferSize::new((count * stride) as u64));
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            });
            let size = (count * size_of::<[Vec4; 2]>()) as u64;
            let output = gpu.blank_buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let compute = |encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                pass.set_bind_group(1, &gpu.bind(&self.layout, [placed, shaded, output.as_entire_binding()]), &[]);
                pass.dispatch_workgroups(count.div_ceil(WORKGROUP_SIZE) as u32, 1, 1);
                drop(pass);
                encoder.copy_buffer_to_buffer(&output, 0, staging, 0, size);
            };
            for vertex in fetch(gpu, size, compute, <[u8]>::to_vec)?.chunks_exact(size_of::<[Vec4; 2]>()) {
                deformed.positions.push(bytemuck::pod_read_unaligned::<Vec3>(&vertex[..12]));
                deformed.normals.push(bytemuck::pod_read_unaligned::<Vec3>(&vertex[16..28]));
            }
        }
        Ok(deformed)
    }
}

fn scatter(values: &[Vec3], places: &[u32], all: &mut Vec<Vec3>) {
    for (&value, &place) in values.iter().zip(places) {
        all.resize(all.len().max(place as usize + 1), Vec3::ZERO);
        all[place as usize] = value;
    }
}

/// The pixels of an RGBA texture, in rows from the top.
pub(crate) fn read_rgba(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>, GpuError> {
    let row = 4 * texture.width();
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded_row), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    };
    fetch(gpu, u64::from(padded_row) * u64::from(texture.height()), copy, |bytes| {
        bytes.chunks_exact(padded_row as usize).map(|padded| &padded[..row as usize]).collect::<Vec<&[u8]>>().concat()
    })
}

/// Submits what `fill` records, and hands `take` what that copied into the buffer that it was given.
fn fetch(
    gpu: &Gpu,
    size: u64,
    fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    take: impl FnOnce(&[u8]) -> Vec<u8>,
) -> Result<Vec<u8>, GpuError> {
    let failed = |cause| GpuError(format!("reading back from the graphics adapter failed: {cause}"));
    let staging = gpu.blank_buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    fill(&mut encoder, &staging);
    gpu.queue.submit([encoder.finish()]);
    // A failure to map shows when the range is asked for.
    staging.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.wait()?;
    Ok(take(&staging.get_mapped_range(..).map_err(failed)?))
}
