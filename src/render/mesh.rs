//! A mesh's buffers, in the layouts that `shaders/deform.wgsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::material::Maps;
use super::{Gpu, GpuError};
use crate::model::{Influence, Material, Mesh};

/// All that it takes to place a vertex, which is all that shadows and the wireframe read.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    position: Vec3,
    /// An index into [`GpuMesh::runs`].
    runs_at: u32,
    joints: [u16; 4],
    /// As shares of the heaviest, which makes the most of their bits. The shader divides by their sum.
    weights: [u16; 4],
}

impl Vertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Uint16x4, 3 => Unorm16x4],
    };
    /// What `VertexInput` in `shaders/deform.wgsl` reads.
    pub const SHADED_LAYOUTS: &[Option<wgpu::VertexBufferLayout<'static>>] =
        &[Some(Self::LAYOUT), Some(ShadedVertex::LAYOUT)];
    /// The same, and what normal maps need.
    pub const MAPPED_LAYOUTS: &[Option<wgpu::VertexBufferLayout<'static>>] =
        &[Some(Self::LAYOUT), Some(ShadedVertex::LAYOUT), Some(MapVertex::LAYOUT)];
}

/// What shading needs besides.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShadedVertex {
    normal: Vec3,
    uv: Vec2,
    color: [u16; 4],
}

impl ShadedVertex {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x2, 6 => Unorm16x4],
    };

    fn all(mesh: &Mesh) -> Vec<Self> {
        let vertex = |index: usize| Self {
            normal: mesh.normals.get(index).copied().unwrap_or_default(),
            uv: mesh.uvs.get(index).copied().unwrap_or_default(),
            color: mesh.colors.get(index).map_or([u16::MAX; 4], |color| color.to_array().map(in_16_bits)),
        };
        (0..mesh.positions.len()).map(vertex).collect()
    }
}

fn in_16_bits(share: f32) -> u16 {
    (share * 65_535.0 + 0.5) as u16
}

/// What only `shaders/normal_map.wgsl` needs of a vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MapVertex {
    tangent: [f32; 4],
    second_uv: [f32; 2],
}

impl MapVertex {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![7 => Float32x4, 8 => Float32x2],
    };

    /// The first coordinates stand in for a second set that is missing.
    fn all(mesh: &Mesh) -> Vec<Self> {
        let vertex = |index: usize| Self {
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
    fn new(influences: &[Influence], heaviest: f32) -> Self {
        Self {
            joints: std::array::from_fn(|at| influences.get(at).or(influences.first()).map_or(0, |it| it.joint.into())),
            weights: std::array::from_fn(|at| influences.get(at).map_or(0.0, |it| it.weight / heaviest)),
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
    pub shaded_vertices: wgpu::Buffer,
    /// If any of its materials is mapped.
    pub map_vertices: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    /// For each vertex that has any, the start and count of its morph deltas, then those of its further groups of
    /// influences. The first is for all that have none.
    pub runs: wgpu::Buffer,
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

        let (mut more_groups, mut runs): (Vec<Group>, Vec<[u32; 4]>) = (Vec::new(), vec![[0; 4]]);
        let mut vertices: Vec<Vertex> = Vec::with_capacity(mesh.positions.len());
        let mut first_delta = 0;
        for (index, &position) in mesh.positions.iter().enumerate() {
            let influences = mesh.influences.of(index);
            let heaviest = influences.first().map_or(1.0, |it| it.weight);
            let (first, first_group) = (Group::new(influences, heaviest), more_groups.len());
            more_groups.extend(influences.chunks(4).skip(1).map(|group| Group::new(group, heaviest)));
            let delta_count = owners[first_delta..].iter().take_while(|&&owner| owner as usize == index).count();
            let has_runs = delta_count > 0 || more_groups.len() > first_group;
            let own_runs = [first_delta, delta_count, first_group, more_groups.len() - first_group];
            runs.extend(has_runs.then_some(own_runs.map(|it| it as u32)));
            vertices.push(Vertex {
                position,
                runs_at: if has_runs { runs.len() as u32 - 1 } else { 0 },
                joints: first.joints.map(|joint| joint as u16),
                // However slight, an influence still counts as one.
                weights: first.weights.map(|weight| in_16_bits(weight).max((weight > 0.0).into())),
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
            shaded_vertices: gpu.buffer(
                &what("normals"),
                &ShadedVertex::all(mesh),
                BufferUsages::VERTEX | BufferUsages::STORAGE,
            )?,
            runs: gpu.buffer(&what("vertices"), &runs, BufferUsages::STORAGE)?,
            indices: gpu.buffer(&what("triangles"), &mesh.indices, BufferUsages::INDEX | BufferUsages::VERTEX)?,
            index_count: mesh.indices.len() as u32,
            more_groups: gpu.buffer(&what("weights"), &more_groups, BufferUsages::STORAGE)?,
            morph_deltas: gpu.buffer(&what("morphs"), &deltas, BufferUsages::STORAGE)?,
            has_morphs: !deltas.is_empty(),
            has_more_influences: !more_groups.is_empty(),
        })
    }
}
