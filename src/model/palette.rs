//! A pose in the form that skinning reads.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::{Affine3A, Vec3A, Vec4};

use super::wide::{LANES, Quats};
use super::{DualTransform, Model, Node, PartId, Pose, SkinId, Transform};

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
    pub(crate) morph_weights: Vec<f32>,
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
        self.morph_weights.clone_from(&pose.morph_weights);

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

    /// The weight of each morph target of a part.
    pub fn morph_weights(&self, model: &Model, part: PartId) -> &[f32] {
        &self.morph_weights[model.morph_starts[part.0]..model.morph_starts[part.0 + 1]]
    }
}

/// Fills in each node's model transform, and then the skinning matrices.
#[inline(always)]
fn place<S: Simd>(simd: S, model: &Model, locals: &[Transform], placed: &mut [Affine3A], matrices: &mut [Affine3A]) {
    for (block, (nodes, locals)) in model.nodes.chunks(LANES).zip(locals.chunks(LANES)).enumerate() {
        // The product below takes one element at a time, so these never have to be transposed back.
        let turns = Quats::gather(simd, |lane| locals[lane.min(locals.len() - 1)].rotation).to_columns();
        for (lane, (node, local)) in (0..LANES).zip(nodes.iter().zip(locals)) {
            let above = Columns::load(simd, node.parent.map_or(&Affine3A::IDENTITY, |parent| &placed[parent.0]));
            let [x, y, z] = &turns;
            let columns = [
                above.vector([x[0][lane], x[1][lane], x[2][lane]]) * local.scale.x,
                above.vector([y[0][lane], y[1][lane], y[2][lane]]) * local.scale.y,
                above.vector([z[0][lane], z[1][lane], z[2][lane]]) * local.scale.z,
                above.point(local.translation.to_array()),
            ];
            placed[block * LANES + lane] = Columns(columns).store();
        }
    }
    for (skin, &start) in model.skins.iter().zip(&model.skin_starts) {
        for ((joint, bind), slot) in skin.joints.iter().zip(&skin.joint_from_mesh).zip(&mut matrices[start..]) {
            let above = Columns::load(simd, &placed[joint.0]);
            let [x, y, z] = [&bind.matrix3.x_axis, &bind.matrix3.y_axis, &bind.matrix3.z_axis];
            let (x, y, z) = (above.vector(*x.as_ref()), above.vector(*y.as_ref()), above.vector(*z.as_ref()));
            *slot = Columns([x, y, z, above.point(*bind.translation.as_ref())]).store();
        }
    }
    for (part, slot) in model.parts.iter().zip(&mut matrices[model.part_slot(PartId(0))..]) {
        *slot = placed[part.node.0];
    }
}

/// An affine matrix in registers.
struct Columns<S: Simd>([f32x4<S>; 4]);

impl<S: Simd> Columns<S> {
    #[inline(always)]
    fn load(simd: S, matrix: &Affine3A) -> Self {
        #[inline(always)]
        fn column<S: Simd>(simd: S, column: Vec3A) -> f32x4<S> {
            f32x4::load_array(simd, column.extend(0.0).to_array())
        }
        let Affine3A { matrix3: axes, translation } = *matrix;
        Self([
            column(simd, axes.x_axis),
            column(simd, axes.y_axis),
            column(simd, axes.z_axis),
            column(simd, translation),
        ])
    }

    #[inline(always)]
    fn store(self) -> Affine3A {
        let [x, y, z, w] = self.0.map(|column| Vec3A::from_vec4(Vec4::from_array(column.to_array())));
        Affine3A::from_cols(x, y, z, w)
    }

    #[inline(always)]
    fn vector(&self, [x, y, z]: [f32; 3]) -> f32x4<S> {
        self.0[2].mul_add(z, self.0[1].mul_add(y, self.0[0] * x))
    }

    #[inline(always)]
    fn point(&self, [x, y, z]: [f32; 3]) -> f32x4<S> {
        self.0[2].mul_add(z, self.0[1].mul_add(y, self.0[0].mul_add(x, self.0[3])))
    }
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
