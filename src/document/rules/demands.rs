//! What the rules ask of a character, and the errors for what it does not meet.

use std::collections::BTreeSet;

use crate::check::clips::{seam, travelled};
use crate::check::rig::CheckedSkeleton;
use crate::document::build::Built;
use crate::document::keys::{Key, Keyed};
use crate::document::names::{nearest, not_found, stands_for};
use crate::model::{ClipId, Finding, Model, NodeId, PartId, Place, Severity, counted};

/// A clip that has to play in place may end this share of the model's size from its start.
const MOST_DRIFT: f32 = 0.02;

/// The lists hold names, which may have wildcards.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Demands {
    pub max_joints: Option<usize>,
    pub max_influences: Option<usize>,
    pub max_triangles: Option<usize>,
    pub max_texture_size: Option<usize>,
    pub clips: Vec<String>,
    pub joints: Vec<String>,
    pub looping: Vec<String>,
    pub in_place: Vec<String>,
    /// Whether the character is checked without some of its clip files, so that no clip can be called missing.
    pub lacks_some_files: bool,
}

impl Demands {
    /// Of two budgets, the stricter holds.
    pub fn add(&mut self, other: &Self) {
        for (own, theirs) in [
            (&mut self.max_joints, other.max_joints),
            (&mut self.max_influences, other.max_influences),
            (&mut self.max_triangles, other.max_triangles),
            (&mut self.max_texture_size, other.max_texture_size),
        ] {
            *own = own.iter().copied().chain(theirs).min();
        }
        for (own, theirs) in [
            (&mut self.clips, &other.clips),
            (&mut self.joints, &other.joints),
            (&mut self.looping, &other.looping),
            (&mut self.in_place, &other.in_place),
        ] {
            own.extend_from_slice(theirs);
        }
    }

    pub fn unmet(&self, built: &Built, rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
        if *self == Self::default() {
            return Vec::new();
        }
        let budgets = [
            self.max_joints.and_then(|most| joints_over(rig, most)),
            self.max_influences.and_then(|most| influences_over(rig, most)),
            self.max_triangles.and_then(|most| triangles_over(rig, most)),
            self.max_texture_size.and_then(|most| textures_over(rig, most)),
        ];
        let budgets = budgets.into_iter().flatten();
        let mut unmet: Vec<Finding> =
            budgets.map(|(message, place)| Finding::new("over-budget", Severity::Error, message).at(place)).collect();
        if !self.lacks_some_files && built.unreadable.is_empty() {
            unmet.extend(self.missing_clips(rig.model));
        }
        unmet.extend(self.missing_joints(built));

        let mut forbid = |wanted: &[String], rule: &str, fault: &(dyn Fn(ClipId) -> Option<Finding> + Sync)| {
            unmet.extend(rig.in_clips(|id, clip| {
                let fault = wanted.iter().any(|it| stands_for(it, &clip.name)).then(|| fault(id))??;
                Some(Finding::new(fault.code, Severity::Error, format!("{} {rule}", fault.message)).at(fault.place))
            }));
        };
        forbid(&self.looping, "The rules say that it must loop.", &|clip| Some(seam(rig, clip)?.1));
        forbid(&self.in_place, "The rules say that it must stay in place.", &|clip| {
            Some(travelled(rig, clip, MOST_DRIFT)?.1)
        });
        unmet
    }

    /// Each leads to the clip with the nearest name.
    fn missing_clips(&self, model: &Model) -> Vec<Finding> {
        let known = || model.clips.iter().map(|clip| clip.name.as_str());
        let wanted = BTreeSet::from_iter([&self.clips, &self.looping, &self.in_place].into_iter().flatten());
        let missing = wanted.into_iter().filter(|wanted| !known().any(|name| stands_for(wanted, name)));
        let finding = |wanted: &String| {
            let message = format!("The rules require a clip, but {}.", not_found("clip", wanted, known()));
            let clip = nearest(wanted, known()).and_then(|name| model.find_clip(name));
            // Naming a part makes the finding count against the model's file, and not that of the nearest clip.
            let place = Place { clip, part: model.part_ids().next(), ..Place::default() };
            Finding::new("missing-clip", Severity::Error, message).at(place)
        };
        missing.map(finding).collect()
    }

    fn missing_joints(&self, built: &Built) -> Vec<Finding> {
        let known = || built.model.nodes.iter().filter(|node| !node.helper).map(|node| node.name.as_str());
        let is_there = |wanted: &str| {
            known().any(|name| stands_for(wanted, name)) || NodeId::find(&Key::from(wanted), &built.keys).is_some()
        };
        let finding = |wanted: &String| {
            let message = format!("The rules require a joint, but {}.", not_found("joint", wanted, known()));
            let node = nearest(wanted, known()).and_then(|name| built.model.find_node(name));
            Finding::new("missing-joint", Severity::Error, message).at(Place { node, ..Place::default() })
        };
        BTreeSet::from_iter(&self.joints).into_iter().filter(|wanted| !is_there(wanted)).map(finding).collect()
    }
}

/// Those in a skin, or with no skin all that clips can move.
fn joints_over(rig: &CheckedSkeleton<'_>, most: usize) -> Option<(String, Place)> {
    let mut joints: BTreeSet<NodeId> = rig.model.skins.iter().flat_map(|skin| &skin.joints).copied().collect();
    if joints.is_empty() {
        joints.extend(rig.model.listed_nodes().filter(|node| rig.is_joint[node.0]));
    }
    let place = Place::of_node(*joints.iter().nth(most)?);
    Some((format!("The skeleton has {}, and the rules allow {most}.", counted(joints.len(), "joint")), place))
}

fn influences_over(rig: &CheckedSkeleton<'_>, most: usize) -> Option<(String, Place)> {
    let counts = rig.model.part_ids().flat_map(|part| {
        let mesh = rig.model.mesh_of(part);
        (0..mesh.positions.len()).map(move |vertex| (mesh.influences.of(vertex).len(), part, vertex))
    });
    let over: Vec<(usize, PartId, usize)> = counts.filter(|it| it.0 > most).collect();
    let &(count, part, vertex) = over.iter().max_by_key(|it| it.0)?;
    let message = format!(
        "The rules allow {} on a vertex, and there are more on {}: up to {count}, on {}.",
        counted(most, "influence"),
        counted(over.len(), "vertex"),
        rig.vertex(part, vertex),
    );
    Some((message, Place { part: Some(part), vertex: Some(vertex), ..Place::default() }))
}

fn triangles_over(rig: &CheckedSkeleton<'_>, most: usize) -> Option<(String, Place)> {
    let count_of = |part: PartId| rig.model.mesh_of(part).indices.len() / 3;
    let total: usize = rig.model.part_ids().map(count_of).sum();
    let largest = rig.model.part_ids().max_by_key(|&part| count_of(part)).filter(|_| total > most)?;
    let message = format!(
        "The model has {}, and the rules allow {most}. The largest part is {}, with {}.",
        counted(total, "triangle"),
        rig.part(largest),
        count_of(largest),
    );
    Some((message, Place::of_part(largest)))
}

fn textures_over(rig: &CheckedSkeleton<'_>, most: usize) -> Option<(String, Place)> {
    let model = rig.model;
    let used = model.part_ids().flat_map(|part| {
        let materials = model.mesh_of(part).surfaces.iter().filter_map(|it| Some(&model.materials[it.material?.0]));
        materials
            .flat_map(move |material| material.textures().map(move |it| (&model.images[it.image.0], material, part)))
    });
    let over = used.filter(|(image, ..)| image.width.max(image.height) as usize > most);
    let (image, material, part) = over.max_by_key(|(image, ..)| image.width.max(image.height))?;
    let message = format!(
        "The material \"{}\" of {} has a texture of {} by {}, and the rules allow {most} a side.",
        material.name,
        rig.part(part),
        image.width,
        image.height,
    );
    Some((message, Place::of_part(part)))
}
