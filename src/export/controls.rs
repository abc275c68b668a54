//! What the keys of visibility and of materials need of the rest of a file, and where they point.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::{Contents, Only};
use crate::model::{Channel, Control, MaterialId, MaterialProperty, Model, NodeId};

/// What any of the model's clips keys, since one that is padded keys all of that.
#[derive(Default)]
pub(super) struct Keyed {
    pub nodes: BTreeSet<NodeId>,
    pub properties: BTreeSet<(MaterialId, MaterialProperty)>,
    /// The most of any component of each material's emission. glTF's stays within 1, and has a strength beside it.
    brightest: BTreeMap<MaterialId, f32>,
}

impl Keyed {
    pub fn new(model: &Model, contents: &Contents) -> Self {
        let mut keyed = Self::default();
        for channel in model.clips.iter().filter(|_| contents.has(Only::Clips)).flat_map(|clip| &clip.channels) {
            match *channel {
                Channel::Control(Control::Visibility(node), _) => _ = keyed.nodes.insert(node),
                Channel::Control(Control::Material(material, number), ref track) => {
                    keyed.properties.insert((material, number.property));
                    if number.property == MaterialProperty::Emissive {
                        let most = keyed.brightest.entry(material).or_default();
                        *most = track.values().iter().copied().fold(*most, f32::max);
                    }
                }
                _ => {}
            }
        }
        keyed
    }

    pub fn emissive_strength(&self, material: MaterialId, at_rest: Vec3) -> f32 {
        self.brightest.get(&material).copied().unwrap_or(0.0).max(at_rest.max_element()).max(1.0)
    }
}

/// VRM 0 has its toon colours outside the material, where no pointer leads.
pub(super) fn can_point_to(model: &Model, material: MaterialId, property: MaterialProperty) -> bool {
    !property.is_toon() || model.materials[material.0].kept.has_extension("VRMC_materials_mtoon")
}
