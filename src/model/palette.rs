//! A pose in the form that skinning reads.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8};
use glam::{Affine3A, Vec3A, Vec4};

use super::wide::{LANES, Quats, each};
use super::{DualTransform, Model, Node, PartId, Pose, Skin, SkinId, Transform};

/// How the joints that share a vertex are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// The weighted sum of their matrices, as most engines do. Twists lose volume.
    #[default]
    Linear,
    /// Their stretch is summed and applied first; their rigid motions are then blended as dual quaternions.
    DualQuaternion,
}

/// A pose in model space: a matrix for each node, and the skinning matrices that go to the GPU.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    /// Takes effect at the next [`Self::update`].
    pub skinning: Skinning,
    /// Follow only this many of each vertex's heaviest joints, as an engine with that limit would.
    pub max_influences: Option<std::num::NonZeroUsize>,
    pub(crate) model_from_node: Vec<Affine3A>,
    /// `model_from_mesh` for each joint of each skin, and then for each part's own node.
    pub(crate) matrices: Vec<Affine3A>,
    /// The same, split for dual-quaternion skinning; empty in linear mode.
    pub(crate) duals: Vec<DualTransform>,
    /// As in a pose, with its expressions applied.
    pub(crate) scalars: Vec<f32>,
}

impl Palette {
    /// The palette of a pose, for the model's own skinning method with all influences.
    pub fn new(model: &Model, pose: &Pose) -> Self {
        let mut palette = Self { skinning: model.skinning, ..Self::default() };
        palette.update(model, pose);
        palette
    }

    /// Follows a new pose of `model`, reusing the buffers.
    pub fn update(&mut self, model: &Model, pose: &Pose) {
        self.model_from_node.resize(model.nodes.len(), Affine3A::IDENTITY);
        self.matrices.resize(model.part_slot(PartId(model.parts.len())), Affine3A::IDENTITY);
        dispatch!(Level::new(), simd => place(simd, model, &pose.locals, &mut self.model_from_node, &mut self.matrices));
        self.scalars.clone_from(&pose.scalars);
        model.apply_expressions(&mut self.scalars);

        self.duals.clear();
        if self.skinning == Skinning::DualQuaternion {
            let inverse_binds = model.skins.iter().flat_map(|skin| &skin.joint_from_mesh);
            let inverse_binds = inverse_binds.chain(std::iter::repeat(&Affine3A::IDENTITY));
            let pairs = self.matrices.iter().zip(inverse_binds);
            self.duals.extend(pairs.map(|(matrix, joint_from_mesh)| DualTransform::new(matrix, joint_from_mesh)));
        }
    }

    /// Each node's model transform.
    pub fn model_from_nodes(&self) -> &[Affine3A] {
        &self.model_from_node
    }

    /// `model_from_joint * joint_from_mesh` for each joint of a skin: what a skinning shader needs.
    pub fn skin_matrices(&self, model: &Model, skin: SkinId) -> &[Affine3A] {
        &self.matrices[model.skin_starts[skin.0]..model.skin_starts[skin.0 + 1]]
    }

    /// The weight of each morph target of a part, with what an avatar's expressions add.
    pub fn morph_weights(&self, model: &Model, part: PartId) -> &[f32] {
        &self.scalars[model.morph_starts[part.0]..model.morph_starts[part.0 + 1]]
    }
}

/// The order in which a model's nodes and skins are worked out.
#[derive(Clone, Debug)]
pub(crate) struct PlacingOrder {
    /// Shallowest first, so that a node seldom has to wait for the one just before it.
    batches: Vec<Batch>,
    /// The node, the palette's slot and the inverse bind matrix of each joint that an earlier skin has too.
    further_joints: Vec<(u32, u32, Spread)>,
}

/// Up to eight nodes. A batch that is not full repeats its last node in `nodes`.
#[derive(Clone, Debug)]
struct Batch {
    nodes: [u32; LANES],
    members: Vec<Member>,
}

/// Its skinning matrix is made while its own is still in registers, which also fills the wait for the next node's parent.
#[derive(Clone, Debug)]
struct Member {
    /// `u32::MAX` for none.
    parent: u32,
    /// Where it first is in the palette; `u32::MAX` if it is in no skin.
    slot: u32,
    joint_from_mesh: Spread,
    /// Whether it rests just where its parent is, as most nodes of meshes do. Unless it has been moved, that is a copy.
    rests_on_parent: bool,
}

/// How many ancestors each node has.
pub(crate) fn depths(nodes: &[Node]) -> Vec<u32> {
    let mut depths: Vec<u32> = Vec::with_capacity(nodes.len());
    nodes.iter().for_each(|node| depths.push(node.parent.map_or(0, |parent| depths[parent.0] + 1)));
    depths
}

/// How many nodes are at or below each.
pub(crate) fn subtree_sizes(nodes: &[Node]) -> Vec<usize> {
    let mut sizes = vec![1; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            sizes[parent.0] += sizes[index];
        }
    }
    sizes
}

impl PlacingOrder {
    pub fn new(nodes: &[Node], skins: &[Skin]) -> Self {
        let unskinned = |node: &Node| {
            let parent = node.parent.map_or(u32::MAX, |parent| parent.0 as u32);
            Member {
                parent,
                slot: u32::MAX,
                joint_from_mesh: Spread::new(&Affine3A::IDENTITY),
                rests_on_parent: node.rest == Transform::IDENTITY,
            }
        };
        let (mut members, mut further_joints): (Vec<Member>, _) = (nodes.iter().map(unskinned).collect(), Vec::new());
        let joints = skins.iter().flat_map(|skin| skin.joints.iter().zip(&skin.joint_from_mesh));
        for ((joint, joint_from_mesh), slot) in joints.zip(0..) {
            let joint_from_mesh = Spread::new(joint_from_mesh);
            match &mut members[joint.0] {
                member @ Member { slot: u32::MAX, .. } => {
                    (member.slot, member.joint_from_mesh) = (slot, joint_from_mesh)
                }
                _ => further_joints.push((joint.0 as u32, slot, joint_from_mesh)),
            }
        }
        let (depths, mut order) = (depths(nodes), Vec::from_iter(0..nodes.len() as u32));
        order.sort_by_key(|&node| depths[node as usize]);
        let batch = |chunk: &[u32]| Batch {
            nodes: std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)]),
            members: chunk.iter().map(|&node| members[node as usize].clone()).collect(),
        };
        Self { batches: order.chunks(LANES).map(batch).collect(), further_joints }
    }
}

/// Fills in each node's model transform, and the skinning matrices.
#[inline(always)]
fn place<S: Simd>(simd: S, model: &Model, locals: &[Transform], placed: &mut [Affine3A], matrices: &mut [Affine3A]) {
    let locals = &locals[..placed.len()];
    for Batch { nodes, members } in &model.placing_order.batches {
        // The product below takes one element at a time, so these never have to be transposed back.
        let [x, y, z] = &Quats::gather(simd, |lane| locals[nodes[lane] as usize].rotation).to_columns();
        for (lane, member) in members.iter().enumerate().take(LANES) {
            let (node, above) = (nodes[lane] as usize, placed.get(member.parent as usize));
            let (Transform { translation, scale, .. }, above) = (&locals[node], above.unwrap_or(&Affine3A::IDENTITY));
            let [a, b, c, d] = columns(simd, above);
            let own = if member.rests_on_parent && locals[node] == Transform::IDENTITY {
                [a, b, c, d]
            } else {
                [
                    c.mul_add(x[2][lane], b.mul_add(x[1][lane], a * x[0][lane])) * scale.x,
                    c.mul_add(y[2][lane], b.mul_add(y[1][lane], a * y[0][lane])) * scale.y,
                    c.mul_add(z[2][lane], b.mul_add(z[1][lane], a * z[0][lane])) * scale.z,
                    c.mul_add(translation.z, b.mul_add(translation.y, a.mul_add(translation.x, d))),
                ]
            };
            placed[node] = affine(own);
            if let Some(slot) = matrices.get_mut(member.slot as usize) {
                *slot = member.joint_from_mesh.after(simd, own);
            }
        }
    }
    for (joint, slot, joint_from_mesh) in &model.placing_order.further_joints {
        matrices[*slot as usize] = joint_from_mesh.after(simd, columns(simd, &placed[*joint as usize]));
    }
    for (part, slot) in model.parts.iter().zip(&mut matrices[model.part_slot(PartId(0))..]) {
        *slot = placed[part.node.0];
    }
}

/// A matrix laid out to be the right side of products. For its first two columns and then its last two, each row has the one
/// column's element four times and then the other's.
#[derive(Clone, Debug)]
#[repr(align(32))]
struct Spread([[[f32; LANES]; 3]; 2]);

impl Spread {
    fn new(matrix: &Affine3A) -> Self {
        let columns = matrix.to_cols_array_2d();
        Self([0, 2].map(|first| [0, 1, 2].map(|row| std::array::from_fn(|lane| columns[first + lane / 4][row]))))
    }

    #[inline(always)]
    fn after<S: Simd>(&self, simd: S, [a, b, c, d]: [f32x4<S>; 4]) -> Affine3A {
        let (a, b, c) = (f32x8::block_splat(a), f32x8::block_splat(b), f32x8::block_splat(c));
        let [[x, y, z], [u, v, w]] =
            each!(pair in [0, 1] => each!(row in [0, 1, 2] => f32x8::load_array_ref(simd, &self.0[pair][row])));
        let (first, second) = c.mul_add(z, b.mul_add(y, a * x)).split();
        let (third, last) = c.mul_add(w, b.mul_add(v, a.mul_add(u, f32x4::splat(simd, 0.0).combine(d)))).split();
        affine([first, second, third, last])
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, matrix: &Affine3A) -> [f32x4<S>; 4] {
    let axes = [matrix.matrix3.x_axis, matrix.matrix3.y_axis, matrix.matrix3.z_axis, matrix.translation];
    each!(at in [0, 1, 2, 3] => f32x4::load_array(simd, axes[at].extend(0.0).to_array()))
}

#[inline(always)]
fn affine<S: Simd>(columns: [f32x4<S>; 4]) -> Affine3A {
    let [x, y, z, w] = each!(at in [0, 1, 2, 3] => Vec3A::from_vec4(Vec4::from_array(columns[at].to_array())));
    Affine3A::from_cols(x, y, z, w)
}

/// Local transforms to model space the plain way, in one pass since parents come first.
pub(crate) fn accumulate(nodes: &[Node], locals: &[Transform], model_from_node: &mut Vec<Affine3A>) {
    model_from_node.clear();
    for (node, local) in nodes.iter().zip(locals) {
        let parent_from_node = local.to_affine();
        let model_from_parent = node.parent.map(|parent| model_from_node[parent.0]);
        model_from_node.push(model_from_parent.map_or(parent_from_node, |above| above * parent_from_node));
    }
}
