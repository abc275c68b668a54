//! The numbers that clips key besides transforms and morph weights. They mix as morph weights do.

use std::collections::HashMap;

use super::{Channel, MaterialId, MaterialNumber, Model, NodeId, Palette, PartId};

/// What a [`Channel::Control`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Control {
    /// Whether a node and all below it are drawn, which they are from 0.5 up.
    Visibility(NodeId),
    /// One number of a material, such as its red or a texture's offset.
    Material(MaterialId, MaterialNumber),
    /// How strongly an avatar shows an expression, from 0 to 1, by its place among the file's.
    Expression(usize),
    /// How far an avatar looks to its left, in degrees.
    GazeYaw,
    /// How far it looks down.
    GazePitch,
}

/// The controls that anything in a model can change. A pose has a place for each, after the morph weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Controls {
    pub all: Vec<Control>,
    places: HashMap<Control, usize>,
    /// For each node, the nearest with keyed visibility among itself and its ancestors. Empty if no node has any.
    switches: Vec<Option<NodeId>>,
}

impl Model {
    /// Gives a place in poses to each control of the avatar and the clips that has none yet.
    pub(crate) fn adopt_controls(&mut self) {
        let keyed = self.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::control);
        let count_before = self.controls.all.len();
        for control in self.avatar.controls().chain(keyed) {
            if !self.controls.places.contains_key(&control) {
                self.controls.places.insert(control, self.rest.scalars.len());
                self.controls.all.push(control);
                let at_rest = self.control_at_rest(control);
                self.rest.scalars.push(at_rest);
            }
        }
        if self.controls.all.len() == count_before {
            return;
        }
        self.packed.fill_with(Default::default);
        let Controls { all, places, switches } = &mut self.controls;
        switches.clear();
        if all.iter().any(|control| matches!(control, Control::Visibility(_))) {
            for (node, id) in self.nodes.iter().zip((0..).map(NodeId)) {
                let own = places.contains_key(&Control::Visibility(id)).then_some(id);
                switches.push(own.or_else(|| switches[node.parent?.0]));
            }
        }
    }

    pub(crate) fn control_at_rest(&self, control: Control) -> f32 {
        match control {
            Control::Visibility(node) => f32::from(!self.nodes[node.0].is_hidden),
            Control::Material(material, number) => self.materials[material.0].number(number).unwrap_or(0.0),
            Control::Expression(_) | Control::GazeYaw | Control::GazePitch => 0.0,
        }
    }

    /// Where one of the model's controls is among a pose's scalars.
    pub(crate) fn control_slot(&self, control: Control) -> usize {
        self.controls.places[&control]
    }

    /// For people, and for an avatar's controls also their key in a setup.
    pub(crate) fn control_name(&self, control: Control) -> String {
        match control {
            Control::Visibility(node) => format!("{} (visibility)", self.nodes[node.0].name),
            Control::Material(material, number) => format!("{} ({number})", self.materials[material.0].name),
            Control::Expression(index) => self.avatar.expressions[index].name.clone(),
            Control::GazeYaw => "gaze yaw".to_owned(),
            Control::GazePitch => "gaze pitch".to_owned(),
        }
    }

    /// For each part, whether it can ever be seen: neither its node nor any above is hidden with no clip to show it.
    pub(crate) fn parts_on_show(&self) -> Vec<bool> {
        let mut can_show: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for (node, id) in self.nodes.iter().zip((0..).map(NodeId)) {
            let own = !node.is_hidden || self.controls.places.contains_key(&Control::Visibility(id));
            can_show.push(own && node.parent.is_none_or(|parent| can_show[parent.0]));
        }
        self.parts.iter().map(|part| can_show[part.node.0]).collect()
    }

    /// The parts that the file hides for good, such as colliders and lower levels of detail.
    pub fn hidden_parts(&self) -> Vec<PartId> {
        self.part_ids().zip(self.parts_on_show()).filter_map(|(part, shows)| (!shows).then_some(part)).collect()
    }
}

impl Palette {
    /// Whether the keys of visibility show a part in this pose. It does not count [`Model::hidden_parts`].
    pub fn is_visible(&self, model: &Model, part: PartId) -> bool {
        let switch_at = |node: NodeId| *model.controls.switches.get(node.0)?;
        let above = |switch: &NodeId| switch_at(model.nodes[switch.0].parent?);
        std::iter::successors(switch_at(model.parts[part.0].node), above)
            .all(|switch| self.scalars[model.control_slot(Control::Visibility(switch))] >= 0.5)
    }

    /// A material with the colours and texture layouts that it has in this pose.
    pub fn material(&self, model: &Model, id: MaterialId) -> super::Material {
        let mut material = model.materials[id.0].clone();
        for (_, number, value) in self.material_numbers(model).filter(|&(owner, ..)| owner == id) {
            material.set_number(number, value);
        }
        material
    }

    /// Every number of a material that can change, as it is in this pose.
    pub(crate) fn material_numbers(&self, model: &Model) -> impl Iterator<Item = (MaterialId, MaterialNumber, f32)> {
        let values = &self.scalars[model.morph_starts[model.parts.len()]..];
        model.controls.all.iter().zip(values).filter_map(|(&control, &value)| match control {
            Control::Material(material, number) if value.is_finite() => Some((material, number, value)),
            _ => None,
        })
    }
}
