//! VRMC_node_constraint, in an order in which each can be applied once.

use glam::Vec3;
use serde_json::Value;

use super::{Vrm, number};
use crate::import::Builder;
use crate::model::{Constraint, ConstraintKind, Finding, NodeId, Place, Severity};

/// What has to be final before a constraint is applied.
#[derive(Clone, Copy)]
enum Need {
    Rotation(NodeId),
    /// With all above it.
    Placement(NodeId),
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Begun,
    Done,
}

impl Vrm<'_> {
    pub(super) fn constraints(&self, builder: &mut Builder) -> Vec<Constraint> {
        let stated = self.json.nodes.iter().map(|node| &node.extensions["VRMC_node_constraint"]["constraint"]);
        let by_node: Vec<Option<Constraint>> =
            stated.zip(0..).map(|(it, node)| self.constraint(it, NodeId(node))).collect();
        let (sorted, circular) = in_order(&by_node, builder);
        if let Some(node) = circular {
            let name = &builder.nodes[node.0].name;
            let message =
                format!("The constraints around \"{name}\" depend on each other in a circle. Each is applied once.");
            builder.findings.push(Finding::new("damaged-data", Severity::Warning, message).at(Place::of_node(node)));
        }
        sorted
    }

    fn constraint(&self, stated: &Value, node: NodeId) -> Option<Constraint> {
        let (kind, body) =
            stated.as_object()?.iter().find(|(kind, _)| ["roll", "aim", "rotation"].contains(&kind.as_str()))?;
        let kind = match kind.as_str() {
            "roll" => ConstraintKind::Roll(self.count_if_broken(axis(&body["rollAxis"]))?),
            "aim" => ConstraintKind::Aim(self.count_if_broken(axis(&body["aimAxis"]))?),
            _ => ConstraintKind::Rotation,
        };
        let weight = number(&body["weight"], 1.0).clamp(0.0, 1.0);
        Some(Constraint { node, source: self.node(&body["source"])?, kind, weight })
    }
}

/// From `X`, `PositiveX`, `NegativeX` and the like.
fn axis(name: &Value) -> Option<Vec3> {
    let name = name.as_str()?;
    let axis = Vec3::AXES[['X', 'Y', 'Z'].iter().position(|&letter| name.ends_with(letter))?];
    Some(if name.starts_with("Negative") { -axis } else { axis })
}

/// Each after those that it needs, by a search in depth. Also returns a node that needs itself, if there is one.
fn in_order(by_node: &[Option<Constraint>], builder: &Builder) -> (Vec<Constraint>, Option<NodeId>) {
    let above = |node: NodeId| builder.nodes[node.0].parent.map(Need::Placement);
    let (mut sorted, mut circular, mut visits) = (Vec::new(), None, vec![[Visit::NotYet; 2]; by_node.len()]);
    // Each with whether its own needs have been met.
    let mut pending: Vec<(Need, bool)> =
        by_node.iter().rev().flatten().map(|it| (Need::Rotation(it.node), false)).collect();
    while let Some((need, is_met)) = pending.pop() {
        let (Need::Rotation(node) | Need::Placement(node)) = need;
        let visit = &mut visits[node.0][usize::from(matches!(need, Need::Placement(_)))];
        match (*visit, need) {
            (_, Need::Rotation(_)) if is_met => sorted.extend(by_node[node.0]),
            (Visit::Begun, _) if !is_met => circular = Some(node),
            (Visit::NotYet, _) => {
                let needs = match (need, by_node[node.0]) {
                    (Need::Placement(_), _) => [Some(Need::Rotation(node)), above(node)],
                    (_, Some(Constraint { kind: ConstraintKind::Aim(_), source, .. })) => [above(node), above(source)],
                    (_, constraint) => [constraint.map(|it| Need::Rotation(it.source)), None],
                };
                *visit = Visit::Begun;
                pending.push((need, true));
                pending.extend(needs.into_iter().flatten().map(|need| (need, false)));
            }
            _ => {}
        }
        if is_met {
            *visit = Visit::Done;
        }
    }
    (sorted, circular)
}
