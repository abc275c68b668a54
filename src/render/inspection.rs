//! The passes that show a rig rather than its materials: shading modes, the wireframe and ghosts.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::Gpu;
use super::frame::ActorFrame;
use super::gpu::{layout, storage, uniform};
use super::mesh::Vertex;
use super::pipelines::{DeformKey, Output, Paint, PipelineSpec, opacity};
use super::shaders::Module;
use crate::scene::{DrawnActor, Ramp, ShadingMode, Stop};

const INDICES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<u32>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Uint32],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Shading { mode: ShadingMode, see_through: bool },
    Wire,
    Ghost(Paint),
}

impl Kind {
    fn shaded(actor: &DrawnActor<'_>) -> Self {
        Self::Shading { mode: actor.shading.mode, see_through: actor.shading.see_through }
    }
}

/// A list of colours or distances for the vertex stage.
struct Table {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Table {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let buffer = gpu.blank_buffer(size_of::<Vec4>() as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        Self { group: gpu.bind(layout, [buffer.as_entire_binding()]), buffer }
    }

    fn write(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, colors: &[Vec4]) {
        if gpu.write_growing(&mut self.buffer, &[bytemuck::cast_slice(colors)]) {
            self.group = gpu.bind(layout, [self.buffer.as_entire_binding()]);
        }
    }
}

/// What these passes read about one actor.
struct Inputs {
    settings: wgpu::Buffer,
    settings_group: wgpu::BindGroup,
    slots: Table,
    ghost_colors: Table,
    /// In the distance mode, one for each piece of each part.
    distances: Vec<Table>,
}

impl Inputs {
    fn write_distances(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        ActorFrame { model, actor, .. }: &ActorFrame<'_>,
    ) {
        let Some(of_parts) = &actor.shading_inputs.distances else { return self.distances.clear() };
        self.distances.resize_with(model.parts.len(), || Table::new(gpu, layout));
        for (pieces, whole) in model.part_ranges.iter().zip(of_parts.iter()) {
            for piece in pieces.clone() {
                let mut own: Vec<f32> = match &model.pieces[model.parts[piece].mesh].vertices {
                    Some(vertices) => vertices.iter().map(|&vertex| whole[vertex as usize]).collect(),
                    None => whole.clone(),
                };
                own.resize(own.len().next_multiple_of(4), 0.0);
                self.distances[piece].write(gpu, layout, &Vec::from_iter(own.chunks(4).map(Vec4::from_slice)));
            }
        }
    }
}

/// The renderer makes this when a scene first asks for one of its passes.
pub(super) struct Inspection {
    gpu: Gpu,
    output: Output,
    storage_layout: wgpu::BindGroupLayout,
    settings_layout: wgpu::BindGroupLayout,
    /// For each of the scene's actors, in order.
    inputs: Vec<Inputs>,
    pipelines: HashMap<(Kind, DeformKey, Option<wgpu::Face>), wgpu::RenderPipeline>,
}

impl Inspection {
    pub fn new(gpu: &Gpu, output: Output) -> Self {
        let storage_layout = layout(&gpu.device, wgpu::ShaderStages::VERTEX, &[storage(true)]);
        let settings_layout = layout(&gpu.device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform()]);
        Self {
            inputs: Vec::new(),
            pipelines: HashMap::new(),
            gpu: gpu.clone(),
            output,
            storage_layout,
            settings_layout,
        }
    }

    /// Comes before the other methods in each frame. Their `index` is the actor's place in `frames`.
    pub fn begin(&mut self, frames: &[ActorFrame<'_>]) {
        let (gpu, storage_layout) = (&self.gpu, &self.storage_layout);
        self.inputs.resize_with(frames.len(), || {
            let size = size_of::<[Vec4; Ramp::MOST_STOPS + 2]>() as u64;
            let settings = gpu.blank_buffer(size, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            let [slots, ghost_colors] = [(); 2].map(|()| Table::new(gpu, storage_layout));
            Inputs {
                settings_group: gpu.bind(&self.settings_layout, [settings.as_entire_binding()]),
                settings,
                slots,
                ghost_colors,
                distances: Vec::new(),
            }
        });
        // On a software renderer each pipeline holds megabytes, and all the modes together would hold hundreds.
        let is_used = |kind: Kind| frames.iter().any(|frame| Kind::shaded(frame.actor) == kind);
        self.pipelines.retain(|&(kind, ..), _| !matches!(kind, Kind::Shading { .. }) || is_used(kind));
    }

    /// Every surface, in the actor's mode.
    pub fn draw_shaded(&mut self, pass: &mut wgpu::RenderPass<'_>, frame: &ActorFrame<'_>, index: usize) {
        let (actor, inputs) = (frame.actor, &mut self.inputs[index]);
        self.gpu.queue.write_buffer(&inputs.settings, 0, bytemuck::cast_slice(&settings(actor, frame.poses.instances)));
        inputs.slots.write(&self.gpu, &self.storage_layout, &actor.shading_inputs.slots);
        inputs.write_distances(&self.gpu, &self.storage_layout, frame);
        let (shading, kind) = (actor.shading, Kind::shaded(actor));
        for surface in frame.surfaces(shading.see_through) {
            pass.set_pipeline(self.pipeline(kind, surface.deform, surface.cull));
            let inputs = &self.inputs[index];
            pass.set_bind_group(2, &inputs.distances.get(surface.piece).unwrap_or(&inputs.slots).group, &[]);
            pass.set_bind_group(3, &inputs.settings_group, &[]);
            surface.draw(pass, 0..frame.poses.instances);
        }
    }

    pub fn draw_wires(&mut self, pass: &mut wgpu::RenderPass<'_>, frame: &ActorFrame<'_>) {
        for surface in frame.surfaces(true) {
            let vertices = &surface.mesh.vertices;
            pass.set_pipeline(self.pipeline(Kind::Wire, surface.deform, surface.cull));
            pass.set_bind_group(0, surface.bind_group, &[]);
            pass.set_bind_group(2, &self.gpu.bind(&self.storage_layout, [vertices.as_entire_binding()]), &[]);
            let start = u64::from(surface.indices.start) * INDICES.array_stride;
            pass.set_vertex_buffer(0, surface.mesh.indices.slice(start..));
            pass.draw(0..surface.indices.len() as u32, 0..frame.poses.instances);
            surface.draws.update(|draws| draws + 1);
        }
    }

    /// Depth goes first, so that each pixel shows only its nearest surface.
    pub fn draw_ghosts(&mut self, pass: &mut wgpu::RenderPass<'_>, frame: &ActorFrame<'_>, index: usize) {
        let first = frame.poses.instances + u32::from(frame.actor.shading_inputs.bind.is_some());
        let mut colors = vec![Vec4::ZERO; first as usize];
        colors.extend(frame.actor.ghosts.iter().map(|ghost| Vec4::from(ghost.color.map(f32::from)) / 255.0));
        self.inputs[index].ghost_colors.write(&self.gpu, &self.storage_layout, &colors);
        for paint in [Paint::DepthOnly, Paint::Blended] {
            for part in frame.whole_parts() {
                pass.set_pipeline(self.pipeline(Kind::Ghost(paint), part.deform, None));
                pass.set_bind_group(2, &self.inputs[index].ghost_colors.group, &[]);
                part.draw(pass, first..frame.poses.count.max(first));
            }
        }
    }

    fn pipeline(&mut self, kind: Kind, deform: DeformKey, cull: Option<wgpu::Face>) -> &wgpu::RenderPipeline {
        self.pipelines.entry((kind, deform, cull)).or_insert_with(|| {
            let gpu = &self.gpu;
            let mut groups = vec![&gpu.deform_layout, &gpu.camera_layout, &self.storage_layout];
            let mut constants = deform.constants();
            let (module, vertices, paint, nearer): (_, &[_], _, _) = match kind {
                Kind::Shading { mode, see_through } => {
                    groups.push(&self.settings_layout);
                    constants.extend([("MODE", f64::from(mode as u8)), opacity(see_through)]);
                    (
                        Module::Shading,
                        Vertex::SHADED_LAYOUTS,
                        if see_through { Paint::Blended } else { Paint::Solid },
                        0,
                    )
                }
                Kind::Wire => (Module::Wire, &[Some(INDICES)], Paint::Blended, 1),
                // The model wins where a ghost has not moved away from it.
                Kind::Ghost(paint) => (Module::Ghost, Vertex::SHADED_LAYOUTS, paint, -1),
            };
            let spec = PipelineSpec {
                layout: &gpu.pipeline_layout(&groups),
                shader: &gpu.shader(module),
                vertex_entry: "vertex",
                vertices,
                constants: &constants,
                primitive: wgpu::PrimitiveState { cull_mode: cull, ..Default::default() },
                paint,
                nearer,
                depth_compare: wgpu::CompareFunction::GreaterEqual,
            };
            spec.compile(gpu, self.output)
        })
    }
}

/// `Settings` in `shaders/shading.wgsl`.
fn settings(actor: &DrawnActor<'_>, bind_pose: u32) -> [Vec4; Ramp::MOST_STOPS + 2] {
    let color = |srgb: [u8; 3], last: f32| (Vec3::from(srgb.map(f32::from)) / 255.0).extend(last);
    let mut rows = [Vec4::ZERO; Ramp::MOST_STOPS + 2];
    if let Some(Ramp { zero, stops, .. }) = actor.shading.mode.ramp() {
        for (index, row) in rows[..Ramp::MOST_STOPS].iter_mut().enumerate() {
            let Stop(value, srgb, _) = stops[index.min(stops.len() - 1)];
            *row = color(srgb, value);
        }
        rows[Ramp::MOST_STOPS] = zero.map_or(Vec4::ZERO, |srgb| color(srgb, 1.0));
    }
    rows[Ramp::MOST_STOPS + 1].x = actor.shading_inputs.model_size;
    rows[Ramp::MOST_STOPS + 1].y = bind_pose as f32;
    rows
}
