//! What drawing costs: the GPU's time, draws and bytes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use wgpu::{BufferAsyncError, BufferUsages};

use super::actor::ActorBuffers;
use super::gpu::Gpu;
use super::material::GpuMaterial;
use crate::scene::{GpuTime, Scene, Usage};

const STAMPS_BYTES: u64 = size_of::<[u64; 2]>() as u64;

/// Times the renderer's pass without ever waiting for the GPU: while one result is on its way, frames go untimed.
pub(crate) struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    awaited: Option<Receiver<Result<(), BufferAsyncError>>>,
    last: GpuTime,
}

impl GpuTimer {
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.blank_buffer(STAMPS_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.blank_buffer(STAMPS_BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            awaited: None,
            last: GpuTime::Awaited,
        })
    }

    pub(super) fn writes(&self) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.awaited.is_none().then_some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    /// Has to follow each draw, in the same encoder.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.awaited.get_or_insert_with(|| {
            let (sender, receiver) = channel();
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, STAMPS_BYTES);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |it| _ = sender.send(it));
            receiver
        });
    }

    /// The time of the latest frame whose result has come.
    pub fn read(&mut self, gpu: &Gpu) -> GpuTime {
        _ = gpu.device.poll(wgpu::PollType::Poll);
        match self.awaited.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return self.last,
            Some(Ok(Ok(()))) => {
                if let Ok(bytes) = self.readable.get_mapped_range(..) {
                    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                    let time_ns = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
                    self.last = GpuTime::Measured(Duration::from_nanos(time_ns as u64));
                }
                self.readable.unmap();
            }
            Some(_) => {}
        }
        self.awaited = None;
        self.last
    }
}

/// After `scene` has been drawn with these buffers, one for each of its actors.
pub(super) fn usage(scene: &Scene<'_>, actors: &[ActorBuffers]) -> Usage {
    let overlay = &scene.overlay;
    let batches = [size_of_val(&*overlay.ground), size_of_val(&*overlay.triangles), size_of_val(&*overlay.lines)];
    let draws = batches.iter().filter(|&&bytes| bytes > 0).count();
    let mut usage = Usage { draws, upload_bytes: batches.iter().sum::<usize>() as u64, ..Usage::default() };
    for (index, ActorBuffers { model, poses, .. }) in actors.iter().enumerate() {
        usage.draws += poses.draws.get();
        usage.upload_bytes += poses.upload_bytes as u64;
        usage.buffer_bytes += poses.palette.size() + poses.morph_weights.size();
        if actors[..index].iter().any(|earlier| Arc::ptr_eq(&earlier.model, model)) {
            continue;
        }
        let meshes = model.meshes.iter().flat_map(|it| {
            [&it.vertices, &it.shaded_vertices, &it.runs, &it.indices, &it.more_groups, &it.morph_deltas]
                .into_iter()
                .chain(&it.map_vertices)
        });
        usage.buffer_bytes += meshes.map(wgpu::Buffer::size).sum::<u64>();
        let textures = model.materials.iter().flat_map(GpuMaterial::textures);
        let sizes: HashMap<_, u64> = textures.map(|texture| (Arc::as_ptr(texture), texture.plan.bytes())).collect();
        usage.texture_bytes += sizes.values().sum::<u64>();
    }
    usage
}
