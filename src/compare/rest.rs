//! Changes to where joints rest, and to the pose in which the skin was bound.
//!
//! A joint is not the cause of a change if it is the same relative to its parent, or if nothing that it carries has
//! moved in model space. The second covers other axes and units, as another format or exporter gives.

use glam::{Affine3A, Vec3};

use super::change::{Change, Kind};
use super::parts::PairedPart;
use super::versions::Versions;
use crate::check::rig::{CheckedSkeleton, degrees};
use crate::check::words::{likewise, number};
use crate::model::{NodeId, Palette, Place, Transform};

/// How two placements of a joint differ.
#[derive(Clone, Copy)]
struct Gap {
    shift: f32,
    turn_deg: f32,
    /// The new scale over the old, along the axis where they differ most.
    stretch: f32,
    /// See [`Versions::lever`].
    lever: f32,
}

impl Gap {
    fn between([old, new]: [Affine3A; 2], lever: f32) -> Self {
        let [old, new] = [old, new].map(Transform::from_affine);
        let ratios = (new.scale / old.scale).to_array().map(|ratio| if ratio.is_nan() { 1.0 } else { ratio.min(1e6) });
        let stretch = ratios.into_iter().fold(1.0f32, |a, b| if (b - 1.0).abs() > (a - 1.0).abs() { b } else { a });
        Self {
            shift: old.translation.distance(new.translation),
            turn_deg: degrees(old.rotation, new.rotation),
            stretch,
            lever,
        }
    }

    /// The smaller of each kind.
    fn least(self, other: Self) -> Self {
        let stretch =
            if (other.stretch - 1.0).abs() < (self.stretch - 1.0).abs() { other.stretch } else { self.stretch };
        Self { shift: self.shift.min(other.shift), turn_deg: self.turn_deg.min(other.turn_deg), stretch, ..self }
    }

    /// How far the shift, the turn and the stretch each move what the joint carries.
    fn moves(&self) -> [f32; 3] {
        [self.shift, self.lever * self.turn_deg.to_radians(), self.lever * (self.stretch - 1.0).abs()]
    }

    fn amount(&self) -> f32 {
        self.moves().into_iter().fold(0.0, f32::max)
    }

    /// Such as "moved by 0.1 (5% of the model's size) and turned by 12°".
    fn in_words(&self, versions: &Versions<'_>) -> String {
        let words = [
            format!("moved by {}", versions.new.length(self.shift)),
            format!("turned by {}°", number(self.turn_deg)),
            format!("scaled by {:.3}", self.stretch),
        ];
        let shown = words.into_iter().zip(self.moves()).filter(|it| it.1 > versions.tolerance());
        Vec::from_iter(shown.map(|it| it.0)).join(" and ")
    }
}

/// Relative to the parent, in the rest pose or in the bind pose.
fn local_gap(versions: &Versions<'_>, pair: [NodeId; 2], is_bind: bool) -> Gap {
    let Versions { old, new, .. } = versions;
    let palette: &Palette = if is_bind { &new.bind } else { &new.rest };
    let above = versions.paired_parents(pair)[1].map_or(Affine3A::IDENTITY, |parent| palette.model_from_node[parent.0]);
    let placed = |rig: &CheckedSkeleton<'_>, chain: &[NodeId]| {
        let local = |node: &NodeId| if is_bind { rig.model.bind[node.0] } else { rig.model.nodes[node.0].rest };
        chain.iter().fold(above, |above, node| above * local(node).to_affine())
    };
    let [old_chain, new_chain] = versions.chains(pair);
    Gap::between([placed(old, &old_chain), placed(new, &new_chain)], versions.lever(pair[1]))
}

/// How what is bound to a joint is displaced at rest, about the new joint's place. It does not depend on the joint's axes.
fn skin_gap(versions: &Versions<'_>, [from, to]: [NodeId; 2]) -> Gap {
    let Versions { old, new, scale, .. } = versions;
    let displaced = |rig: &CheckedSkeleton<'_>, node: NodeId| {
        rig.rest.model_from_node[node.0] * rig.bind.model_from_node[node.0].inverse()
    };
    let (resized, at) = (Affine3A::from_scale(Vec3::splat(*scale)), Affine3A::from_translation(new.bind_position(to)));
    Gap::between([resized * displaced(old, from) * resized.inverse() * at, displaced(new, to) * at], versions.lever(to))
}

pub(super) fn changes(versions: &Versions<'_>, parts: &[PairedPart]) -> Vec<Change> {
    let (new, tolerance) = (&versions.new, versions.tolerance());
    let [was_skinned, is_skinned] = [&versions.old, new].map(|rig| {
        let mut is_skinned = vec![false; rig.model.nodes.len()];
        rig.model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_skinned[joint.0] = true);
        is_skinned
    });
    // For each new node, whether it holds a mesh or other nodes, and whether any of those has moved with it.
    let (mut is_holder, mut has_moved_load) = (new.holds_part.clone(), vec![false; is_skinned.len()]);
    new.model.nodes.iter().filter_map(|node| node.parent).for_each(|parent| is_holder[parent.0] = true);
    for part in parts.iter().filter(|part| part.rides_on_its_node(versions)) {
        has_moved_load[new.model.parts[part.new.0].node.0] |= part.shift_at_rest(versions).0 > tolerance;
    }

    let (mut changes, mut turned_axes) = (Vec::new(), Vec::new());
    for pair @ [from, node] in versions.node_pairs().into_iter().rev().filter(|&pair| !versions.is_reparented(pair)) {
        let (local, in_model) =
            (local_gap(versions, pair, false), Gap::between(versions.rest_frames(pair), versions.lever(node)));
        let counts_itself = is_skinned[node.0] || !is_holder[node.0] || !new.model.has_surface();
        // A node has a bind pose only where a skin names it.
        let is_bound_in_both = was_skinned[from.0] && is_skinned[node.0];
        let of_skin = is_bound_in_both.then(|| skin_gap(versions, pair));
        let has_moved = has_moved_load[node.0]
            || (counts_itself && in_model.shift > tolerance)
            || of_skin.is_some_and(|gap| gap.amount() > tolerance);
        // Other axes or units inflate the local gap, and a change further up those in model space.
        let own = local.least(Gap { shift: in_model.shift, ..of_skin.unwrap_or(local) });
        let mut report = |gap: Gap, what: &str| {
            let message = format!("{what} {} is {}.", new.node(node), gap.in_words(versions));
            changes.push(Change::new(Kind::RestPose, Place::of_node(node), message).by(gap.amount() / new.size));
        };
        if local.amount() <= tolerance {
            let has_skinned_parent = versions.paired_parents(pair)[1].is_some_and(|parent| is_skinned[parent.0]);
            versions.paired_parents(pair)[1].inspect(|parent| has_moved_load[parent.0] |= has_moved);
            let bound =
                Some(local_gap(versions, pair, true)).filter(|gap| is_bound_in_both && gap.amount() > tolerance);
            // A skeleton that is moved as a whole leaves its bind pose behind, where that was.
            let has_own_cause = has_skinned_parent || in_model.amount() <= tolerance;
            bound
                .filter(|_| has_moved && has_own_cause)
                .inspect(|&gap| report(gap, "In the pose that the skin is bound in,"));
        } else if has_moved && own.amount() > tolerance {
            report(own, "At rest,");
        } else if counts_itself && in_model.moves()[1] > tolerance {
            turned_axes.push((in_model.turn_deg, node));
        }
    }
    changes.reverse();
    changes.extend(axes_change(new, turned_axes));
    if versions.scale != 1.0 {
        let message = format!("The whole model is {} times as large.", (versions.scale * 1e4).round() / 1e4);
        changes.push(Change::new(Kind::RestPose, new.top(), message).by((versions.scale - 1.0).abs()));
    }
    changes
}

/// One change for all, since an exporter's setting turns them all at once.
fn axes_change(new: &CheckedSkeleton<'_>, mut turned: Vec<(f32, NodeId)>) -> Option<Change> {
    turned.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let (&(turn_deg, node), others) = turned.split_first()?;
    let message = format!(
        "The axes of {} are turned by {}°. That moves nothing here, but would turn a prop or another file's clips.{}",
        new.node(node),
        number(turn_deg),
        likewise("joint", others.iter().map(|it| new.node(it.1)).collect()),
    );
    Some(Change::new(Kind::RestPose, Place::of_node(node), message))
}
