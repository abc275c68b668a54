//! What every check needs to know about a model.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::flesh::Flesh;
use crate::anim::{model_from_vertex, plain::sample};
use crate::model::{
    Bounds, Budget, Channel, Clip, ClipId, Influence, Model, NodeId, OverBudget, Palette, PartId, Place, Pose,
};

/// About how many poses are tried in all when looking for a vertex's worst moment.
const POSE_BUDGET: usize = 2048;

pub(crate) struct CheckedSkeleton<'a> {
    pub model: &'a Model,
    pub rest: Palette,
    pub bind: Palette,
    /// Each part's vertices in the bind pose, in model space.
    pub bound: Vec<Vec<Vec3>>,
    /// The diagonal of the box around the meshes, or with none the nodes; above 0.
    pub size: f32,
    /// For each node, whether it is in a skin, or is a node without a mesh that is keyed or part of a bare skeleton.
    pub is_joint: Vec<bool>,
    /// For each node, whether moving it moves anything that is drawn.
    pub shows: Vec<bool>,
    /// For each node, whether it carries the body about, as a root or the hips do, so that its offset is no bone.
    pub carries: Vec<bool>,
    /// For each node, whether a part is placed by it.
    pub holds_part: Vec<bool>,
    pub flesh: Flesh,
    /// The model's clips, or as many of the first as the budget for checking covers.
    pub clips: &'a [Clip],
    /// Why that is not all of them.
    pub over_budget: Option<OverBudget>,
}

/// The most that something measured, and when: in a clip, or else at rest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peak {
    pub amount: f32,
    pub at: Option<(ClipId, f32)>,
}

impl Peak {
    pub fn place(self) -> Place {
        Place { clip: self.at.map(|at| at.0), time_s: self.at.map(|at| at.1), ..Place::default() }
    }
}

impl<'a> CheckedSkeleton<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (rest, bind) = (Palette::new(model, &Pose::rest(model)), Palette::new(model, &Pose::bind(model)));
        let bound: Vec<Vec<Vec3>> = model.part_ids().map(|part| positions(model, &bind, part)).collect();
        let of_meshes = bound.iter().flatten().copied().collect::<Bounds>().diagonal();
        let of_nodes = crate::model::skeleton_size(&rest.model_from_node);
        let size = [of_meshes, of_nodes].into_iter().find(|it| it.is_normal()).unwrap_or(1.0);

        let bare = !model.has_surface();
        let (mut is_joint, mut shows) = (vec![bare; model.nodes.len()], vec![bare; model.nodes.len()]);
        let keyed = model.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::node);
        keyed.for_each(|node| is_joint[node.0] = true);
        for (part, id) in model.parts.iter().zip(model.part_ids()) {
            is_joint[part.node.0] = false;
            let mesh = model.mesh_of(id);
            let Some(skin) = part.skin else {
                shows[part.node.0] = true;
                continue;
            };
            for influence in (0..mesh.positions.len()).flat_map(|vertex| mesh.influences.of(vertex)) {
                shows[model.skins[skin.0].joints[usize::from(influence.joint)].0] = true;
            }
        }
        model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_joint[joint.0] = true);
        let mut branches = vec![0; model.nodes.len()];
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| shows[index]) {
                shows[parent.0] = true;
                branches[parent.0] += 1;
            }
        }
        let mut joints_above = vec![0; model.nodes.len()];
        for (index, node) in model.nodes.iter().enumerate() {
            joints_above[index] = node.parent.map_or(0, |it| joints_above[it.0] + usize::from(is_joint[it.0]));
        }
        let carries = joints_above.iter().zip(branches).map(|(&above, forks)| above == 0 || (above <= 3 && forks > 1));
        let (carries, flesh) = (carries.collect(), Flesh::default());
        let mut holds_part = vec![false; model.nodes.len()];
        model.parts.iter().for_each(|part| holds_part[part.node.0] = true);
        let (clips, over_budget) = clips_within_budget(model);
        let rig =
            Self { clips, over_budget, model, rest, bind, bound, size, is_joint, shows, carries, holds_part, flesh };
        Self { flesh: Flesh::new(&rig), ..rig }
    }

    /// Where something that concerns the file as a whole leads: the top of its hierarchy.
    pub fn top(&self) -> Place {
        self.model.node_ids().find(|node| self.shows[node.0]).map_or(Place::default(), Place::of_node)
    }

    pub fn bind_position(&self, node: NodeId) -> Vec3 {
        self.bind.model_from_node[node.0].translation.into()
    }

    /// The nodes that move a vertex and their weights, heaviest first. Without weights, that is its part's node.
    pub fn carriers(&self, part: PartId, vertex: usize) -> impl Iterator<Item = (NodeId, f32)> + Clone + use<'a> {
        let (model, own) = (self.model, &self.model.parts[part.0]);
        let joints = own.skin.map_or(&[][..], |skin| &model.skins[skin.0].joints);
        let weights = if joints.is_empty() { &[] } else { model.mesh_of(part).influences.of(vertex) };
        let skinned = weights.iter().map(|it| (joints[usize::from(it.joint)], it.weight));
        skinned.chain(weights.is_empty().then_some((own.node, 1.0)))
    }

    pub fn weight_on(&self, part: PartId, vertex: usize, joint: NodeId) -> f32 {
        self.carriers(part, vertex).find(|it| it.0 == joint).map_or(0.0, |it| it.1)
    }

    /// What `look` finds in each clip, in the clips' order.
    pub fn in_clips<T: Send>(&self, look: impl Fn(ClipId, &Clip) -> Option<T> + Sync) -> Vec<T> {
        self.clips.par_iter().enumerate().filter_map(|(index, clip)| look(ClipId(index), clip)).collect()
    }

    /// A change to a node's local position, as it is in model space at rest.
    pub fn in_model(&self, node: NodeId, offset: Vec3) -> Vec3 {
        let parent = self.model.nodes[node.0].parent;
        parent.map_or(offset, |parent| self.rest.model_from_node[parent.0].transform_vector3(offset))
    }

    /// Where a vertex of a skinned part would be with these weights, rescaled to add up to 1.
    pub fn skinned(&self, palette: &Palette, part: PartId, vertex: usize, weights: &[Influence]) -> Vec3 {
        let position = self.model.mesh_of(part).positions[vertex];
        let matrices = self.model.parts[part.0].skin.map_or(&[][..], |skin| palette.skin_matrices(self.model, skin));
        let pulls = weights.iter().map(|it| matrices[usize::from(it.joint)].transform_point3(position) * it.weight);
        pulls.sum::<Vec3>() / weights.iter().map(|it| it.weight).sum::<f32>()
    }

    /// The peak of `measure` for each case, over the rest pose and a spread of each clip's frames.
    pub fn peaks<T: Sync>(&self, cases: &[T], measure: impl Fn(&Palette, &T) -> f32 + Sync) -> Vec<Peak> {
        if cases.is_empty() {
            return Vec::new();
        }
        let raise = |peaks: &mut [Peak], palette: &Palette, at| {
            for (peak, case) in peaks.iter_mut().zip(cases) {
                let amount = measure(palette, case);
                if amount.is_finite() && amount > peak.amount {
                    *peak = Peak { amount, at };
                }
            }
        };
        let mut at_rest = vec![Peak::default(); cases.len()];
        raise(&mut at_rest, &self.rest, None);
        let most = (POSE_BUDGET / self.model.clips.len().max(1)).max(4) as f32;
        let each_clip = self.clips.par_iter().enumerate().map(|(index, clip)| {
            let (mut peaks, mut pose, mut palette) = (at_rest.clone(), Pose::default(), Palette::default());
            let frames = (clip.duration_s * clip.frame_rate).ceil();
            let (stride, steps) = ((frames / most).ceil().max(1.0), frames.min(most) as usize);
            for step in 0..=steps {
                let time_s = (step as f32 * stride / clip.frame_rate).min(clip.duration_s);
                sample(self.model, ClipId(index), time_s, &mut pose);
                palette.update(self.model, &pose);
                raise(&mut peaks, &palette, Some((ClipId(index), time_s)));
            }
            peaks
        });
        let higher = |(a, b): (Peak, Peak)| if b.amount > a.amount { b } else { a };
        each_clip.reduce(|| at_rest.clone(), |a, b| a.into_iter().zip(b).map(higher).collect())
    }
}

/// As many of the first clips as the budget for checking covers, and why that is not all of them.
fn clips_within_budget(model: &Model) -> (&[Clip], Option<OverBudget>) {
    let budget = Budget::for_model("checking it", model);
    for covered in 0..model.clips.len() {
        // A check poses every node some hundred times in a clip, however few keys that has.
        if let Err(cause) = budget.spend("clips times nodes", model.nodes.len() + model.parts.len(), 800) {
            return (&model.clips[..covered], Some(cause));
        }
    }
    (&model.clips, None)
}

/// A part's vertices in model space, without its morphs.
pub(crate) fn positions(model: &Model, palette: &Palette, part: PartId) -> Vec<Vec3> {
    let points = model.mesh_of(part).positions.par_iter().enumerate().with_min_len(4096);
    points.map(|(vertex, &point)| model_from_vertex(model, palette, part, vertex).transform_point3(point)).collect()
}

/// The shortest turn between two rotations, whatever their signs and lengths.
pub(crate) fn degrees(a: Quat, b: Quat) -> f32 {
    let turn = a.conjugate() * b;
    2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
}

/// At most about `most` of them, evenly.
pub(crate) fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}

pub(crate) fn keyed_at(node: Option<NodeId>, clip: ClipId, time_s: f32) -> Place {
    Place { node, clip: Some(clip), time_s: Some(time_s), ..Place::default() }
}
