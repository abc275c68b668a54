//! A mesh's buffers, in the layouts that `shaders/deform.wgsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::material::Maps;
use super::{Gpu, GpuError};
use crate::model::{Influence, Material, Mesh};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    position: Vec3,
    u: f32,
    normal: Vec3,
    v: f32,
    color: [u16; 4],
    joints: [u16; 4],
    weights: [f32; 4],
    /// The start and count of its morph deltas, then those of its further groups of influences.
    runs: [u32; 4],
}

impl Vertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Unorm16x4, 3 => Uint16x4, 4 => Float32x4, 5 => Uint32x4
        ],
    };
}

/// What only `shaders/normal_map.wgsl` needs of a vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MapVertex {
    tangent: [f32; 4],
    second_uv: [f32; 2],
}

impl MapVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x2],
    };

    /// The first coordinates stand in for a second set that is missing.
    fn all(mesh: &Mesh) -> Vec<Self> {
        let vertex = |index| Self {
            tangent: mesh.tangents.get(index).map_or([0.0; 4], Vec4::to_array),
            second_uv: mesh.second_uvs.get(index).or(mesh.uvs.get(index)).map_or([0.0; 2], Vec2::to_array),
        };
        (0..mesh.positions.len()).map(vertex).collect()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Group {
    joints: [u32; 4],
    weights: [f32; 4],
}

impl Group {
    /// Unused places repeat the first joint at weight 0, so that they read no matrix that the vertex would not.
    fn new(influences: &[Influence]) -> Self {
        Self {
            joints: std::array::from_fn(|at| influences.get(at).or(influences.first()).map_or(0, |it| it.joint.into())),
            weights: std::array::from_fn(|at| influences.get(at).map_or(0.0, |it| it.weight)),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Delta {
    position: Vec3,
    morph: u32,
    normal: Vec3,
    padding: u32,
}

pub(super) struct GpuMesh {
    pub vertices: wgpu::Buffer,
    /// If any of its materials is mapped.
    pub map_vertices: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub more_groups: wgpu::Buffer,
    pub morph_deltas: wgpu::Buffer,
    pub has_morphs: bool,
    pub has_more_influences: bool,
}

impl GpuMesh {
    pub fn new(gpu: &Gpu, mesh: &Mesh, materials: &[Material]) -> Result<Self, GpuError> {
        let mut deltas: Vec<(u32, Delta)> = Vec::new();
        for (target, morph) in mesh.morphs.iter().zip(0..) {
            let own = target.deltas.iter();
            deltas.extend(
                own.map(|it| (it.vertex, Delta { position: it.position, morph, normal: it.normal, padding: 0 })),
            );
        }
        deltas.sort_by_key(|&(vertex, _)| vertex);
        let (owners, deltas): (Vec<u32>, Vec<Delta>) = deltas.into_iter().unzip();

        let mut more_groups: Vec<Group> = Vec::new();
        let mut vertices: Vec<Vertex> = Vec::with_capacity(mesh.positions.len());
        let mut first_delta = 0;
        for (index, &position) in mesh.positions.iter().enumerate() {
            let influences = mesh.influences.of(index);
            let (first, first_group) = (Group::new(influences), more_groups.len());
            more_groups.extend(influences.chunks(4).skip(1).map(Group::new));
            let delta_count = owners[first_delta..].iter().take_while(|&&owner| owner as usize == index).count();
            let uv = mesh.uvs.get(index).copied().unwrap_or_default();
            let color = mesh.colors.get(index).copied().unwrap_or(Vec4::ONE);
            vertices.push(Vertex {
                position,
                u: uv.x,
                normal: mesh.normals.get(index).copied().unwrap_or_default(),
                v: uv.y,
                color: color.to_array().map(|channel| (channel * 65_535.0).round() as u16),
                joints: first.joints.map(|joint| joint as u16),
                weights: first.weights,
                runs: [first_delta, delta_count, first_group, more_groups.len() - first_group].map(|it| it as u32),
            });
            first_delta += delta_count;
        }

        let what = |kind: &str| format!("the {kind} of \"{}\"", mesh.name);
        let mapped =
            mesh.surfaces.iter().filter_map(|it| it.material).any(|id| Maps::of(&materials[id.0]).needs_tangents());
        let map_vertices = mapped.then(|| gpu.buffer(&what("tangents"), &MapVertex::all(mesh), BufferUsages::VERTEX));
        Ok(Self {
            map_vertices: map_vertices.transpose()?,
            vertices: gpu.buffer(&what("vertices"), &vertices, BufferUsages::VERTEX | BufferUsages::STORAGE)?,
            indices: gpu.buffer(&what("triangles"), &mesh.indices, BufferUsages::INDEX | BufferUsages::VERTEX)?,
            index_count: mesh.indices.len() as u32,
            more_groups: gpu.buffer(&what("weights"), &more_groups, BufferUsages::STORAGE)?,
            morph_deltas: gpu.buffer(&what("morphs"), &deltas, BufferUsages::STORAGE)?,
            has_morphs: !deltas.is_empty(),
            has_more_influences: !more_groups.is_empty(),
        })
    }
}
