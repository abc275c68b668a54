//! The two models, with their nodes paired.

use glam::{Affine3A, Vec3};

use super::pairs::Pairs;
use crate::anim::match_nodes;
use crate::check::rig::{CheckedSkeleton, degrees};
use crate::model::{Model, NodeId, PointIndex, Transform};

/// What moves nothing by this share of the model's size is rounding.
const TOLERANCE: f32 = 0.001;
/// A renamed joint is looked for within this share of the size from where it was.
const NEAR: f32 = 0.02;
/// A joint that carries little or nothing is judged as if it reached this far, since a prop may hang from it.
const LEAST_LEVER: f32 = 0.05;
/// How many near nodes, and how many siblings, are tried as a new node's former self.
const MOST_CANDIDATES: usize = 64;

pub(super) struct Versions<'a> {
    pub old: CheckedSkeleton<'a>,
    pub new: CheckedSkeleton<'a>,
    pub nodes: Pairs,
    /// How many times as large the whole model has become; nearly always exactly 1.
    pub scale: f32,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Model, new: &'a Model) -> Self {
        let mut nodes = Pairs::new(old.nodes.len(), new.nodes.len());
        for (from, to) in match_nodes(new, old).into_iter().enumerate() {
            to.inspect(|to| nodes.join(from, to.0));
        }
        let (old, new) = rayon::join(|| CheckedSkeleton::new(old), || CheckedSkeleton::new(new));
        let mut versions = Self { old, new, nodes, scale: 1.0 };
        versions.scale = versions.common_scale().unwrap_or(1.0);
        versions.pair_namesakes();
        versions.separate_swapped_nodes();
        versions.pair_renamed_nodes();
        versions.pair_namesakes();
        versions
    }

    pub fn tolerance(&self) -> f32 {
        TOLERANCE * self.new.size
    }

    /// In the order of the new model, so parents come first.
    pub fn node_pairs(&self) -> Vec<[NodeId; 2]> {
        self.nodes.all().into_iter().map(|(old, new)| [NodeId(old), NodeId(new)]).collect()
    }

    /// An old and a new node's transforms at rest, both in the new model's space.
    pub fn rest_frames(&self, [old, new]: [NodeId; 2]) -> [Affine3A; 2] {
        let resized = Affine3A::from_scale(Vec3::splat(self.scale));
        [resized * self.old.rest.model_from_node[old.0], self.new.rest.model_from_node[new.0]]
    }

    /// For each of the two, the nearest node above it that the other model has too.
    pub fn paired_parents(&self, [old, new]: [NodeId; 2]) -> [Option<NodeId>; 2] {
        [
            self.old.model.ancestors(old).find(|it| self.nodes.new_of(it.0).is_some()),
            self.new.model.ancestors(new).find(|it| self.nodes.old_of(it.0).is_some()),
        ]
    }

    pub fn is_reparented(&self, pair: [NodeId; 2]) -> bool {
        let [old, new] = self.paired_parents(pair);
        old.and_then(|it| self.nodes.new_of(it.0)) != new.map(|it| it.0)
    }

    /// For each of the two, itself and the nodes above it that only its model has, from the top. Together they do in one
    /// model what the others do in the other.
    pub fn chains(&self, pair: [NodeId; 2]) -> [Vec<NodeId>; 2] {
        let parents = self.paired_parents(pair);
        [0, 1].map(|side| {
            let above = [self.old.model, self.new.model][side].ancestors(pair[side]);
            let mut chain =
                Vec::from_iter([pair[side]].into_iter().chain(above.take_while(|&it| Some(it) != parents[side])));
            chain.reverse();
            chain
        })
    }

    /// How far a turn of a new node by one radian moves what it carries.
    pub fn lever(&self, new: NodeId) -> f32 {
        let scale = self.new.bind.model_from_node[new.0].matrix3.x_axis.length();
        (self.new.flesh.reach(new) * scale).max(LEAST_LEVER * self.new.size)
    }

    /// The ratio of the models' sizes, if it is not 1 and nearly every joint has moved out from the origin by it.
    fn common_scale(&self) -> Option<f32> {
        let scale = Some(self.new.size / self.old.size).filter(|scale| (scale - 1.0).abs() > 0.01)?;
        let places = self.node_pairs().into_iter().map(|pair| self.rest_frames(pair).map(|it| it.translation));
        let fits = places.filter(|[_, new]| new.length() > NEAR * self.new.size);
        let fits: Vec<bool> = fits.map(|[old, new]| (old * scale).distance(new) < 2.0 * self.tolerance()).collect();
        (5 * fits.iter().filter(|&&fits| fits).count() > 4 * fits.len()).then_some(scale)
    }

    /// Binding keeps what hangs on the left from the right, but a prop that has changed hands is the same prop.
    fn pair_namesakes(&mut self) {
        let name_in =
            |model: &'a Model| move |node: usize| Some(&model.nodes[node].name).filter(|name| !name.is_empty());
        self.nodes.join_equal_of(name_in(self.old.model), name_in(self.new.model));
    }

    /// Where namesakes have taken each other's places exactly, it is the names that were swapped.
    fn separate_swapped_nodes(&mut self) {
        let places = |pair: [NodeId; 2]| self.rest_frames(pair).map(|it| Vec3::from(it.translation));
        let is_displaced = |&pair: &[NodeId; 2]| {
            let offset =
                self.new.model.nodes[pair[1].0].rest.translation - self.old.model.nodes[pair[0].0].rest.translation;
            let is_hung_otherwise =
                self.is_reparented(pair) || self.new.in_model(pair[1], offset).length() > self.tolerance();
            is_hung_otherwise && places(pair)[0].distance(places(pair)[1]) > self.tolerance()
        };
        let mut displaced: Vec<[NodeId; 2]> = self.node_pairs().into_iter().filter(is_displaced).collect();
        let [olds, news] = [0, 1].map(|side| PointIndex::new(displaced.iter().map(|&pair| (places(pair)[side], ()))));
        let is_taken = |by: &PointIndex<()>, place: Vec3| {
            by.nearest_first(place).next().is_some_and(|it| it.0 <= self.tolerance())
        };
        displaced.retain(|&pair| is_taken(&news, places(pair)[0]) && is_taken(&olds, places(pair)[1]));
        displaced.into_iter().for_each(|[old, new]| self.nodes.separate(old.0, new.0));
    }

    /// A node has been renamed if it has the same parent, and the same place or the same child.
    fn pair_renamed_nodes(&mut self) {
        let (old, new) = (self.old.model, self.new.model);
        let [old_children, new_children] = [old, new].map(|model| {
            let mut children: Vec<Vec<NodeId>> = vec![Vec::new(); model.nodes.len()];
            model
                .nodes
                .iter()
                .enumerate()
                .for_each(|(at, it)| it.parent.iter().for_each(|up| children[up.0].push(NodeId(at))));
            children
        });
        let place_of = |old: usize| Vec3::from(self.old.rest.model_from_node[old].translation) * self.scale;
        let singles = PointIndex::new(self.nodes.removed().into_iter().map(|old| (place_of(old), NodeId(old))));

        for node in self.nodes.added().into_iter().map(NodeId) {
            let near = singles.nearest_first(self.new.rest.model_from_node[node.0].translation.into());
            let near = near.take(MOST_CANDIDATES).take_while(|it| it.0 < NEAR * self.new.size).map(|it| it.1);
            let old_parent = new.nodes[node.0].parent.and_then(|parent| self.nodes.old_of(parent.0));
            let siblings = old_parent.iter().flat_map(|&parent| &old_children[parent]).take(MOST_CANDIDATES).copied();
            let difference = |candidate: NodeId| {
                let pair = [candidate, node];
                let is_alike = self.old.holds_part[candidate.0] == self.new.holds_part[node.0]
                    && old.nodes[candidate.0].helper == new.nodes[node.0].helper;
                if self.nodes.new_of(candidate.0).is_some() || !is_alike || self.is_reparented(pair) {
                    return None;
                }
                let mut children = new_children[node.0].iter().filter_map(|child| self.nodes.old_of(child.0));
                let shares_child = children.any(|child| old.nodes[child].parent == Some(candidate));
                let [before, after] = self.rest_frames(pair).map(Transform::from_affine);
                let offset = new.nodes[node.0].rest.translation - old.nodes[candidate.0].rest.translation;
                let shift =
                    before.translation.distance(after.translation).min(self.new.in_model(node, offset).length());
                let counts_apart = old_children[candidate.0].len().abs_diff(new_children[node.0].len()) as f32;
                let others =
                    degrees(before.rotation, after.rotation) / 90.0 + counts_apart - 4.0 * f32::from(shares_child);
                let shift = shift / (NEAR * self.new.size);
                (shares_child || shift < 1.0).then_some((4.0 * shift.min(1.0) + others, candidate))
            };
            let best =
                near.chain(siblings).filter_map(difference).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            best.inspect(|(_, old)| self.nodes.join(old.0, node.0));
        }
    }
}
