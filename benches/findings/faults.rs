//! The kinds of fault, and what it takes for one to count.

use std::path::PathBuf;

use rigscope::anim::{deform, sample};
use rigscope::glam::Vec3;
use rigscope::import::Builder;
use rigscope::model::{ClipId, Model, NodeId, Palette, PartId, Place, Pose};

use crate::dice::Dice;
use crate::{meshes, motion};

/// A fault counts if it moves something by this share of the model's size.
pub const VISIBLE: f32 = 0.03;

/// `None` if the dice chose a place where it cannot go.
type Plant = fn(&Patient, &mut Builder, &mut Dice) -> Option<Fault>;

pub const KINDS: [(&str, Plant); 13] = [
    ("a stray vertex", |patient, builder, dice| meshes::stray_patch(patient, builder, dice, 0.0)),
    ("a stray patch", |patient, builder, dice| meshes::stray_patch(patient, builder, dice, 0.08)),
    ("unweighted vertices", meshes::unweighted),
    ("weights that do not add up", meshes::short_weights),
    ("wrong normals", meshes::wrong_normals),
    ("a pop among dense keys", |patient, builder, dice| motion::pop(patient, builder, dice, false)),
    ("a pop among sparse keys", |patient, builder, dice| motion::pop(patient, builder, dice, true)),
    ("a collapsing twist", motion::twist),
    ("keys in other units", motion::other_units),
    ("a clip of milliseconds", motion::milliseconds),
    ("a late first key", motion::late_start),
    ("a mirrored joint", motion::mirrored_joint),
    ("a shared name", motion::shared_name),
];

pub struct Fault {
    pub code: &'static str,
    pub description: String,
    /// Whether a finding leads to it.
    pub is_at: Box<dyn Fn(&Place) -> bool>,
    /// Whether someone would see it in the faulty model.
    pub shows: Box<Shows>,
}

type Shows = dyn Fn(&Patient, &Model) -> bool;

impl Fault {
    pub fn new(code: &'static str, description: String, is_at: impl Fn(&Place) -> bool + 'static) -> Self {
        Self { code, description, is_at: Box::new(is_at), shows: Box::new(|_, _| true) }
    }

    pub fn counting_if(self, shows: impl Fn(&Patient, &Model) -> bool + 'static) -> Self {
        Self { shows: Box::new(shows), ..self }
    }
}

/// A healthy model.
pub struct Patient {
    pub path: PathBuf,
    pub model: Model,
    pub bind: Palette,
    /// Each part's vertices in the bind pose.
    pub points: Vec<Vec<Vec3>>,
    pub size: f32,
    /// The joints that have most of the weight of some vertex.
    pub deforming: Vec<NodeId>,
}

impl Patient {
    pub fn new(path: PathBuf, model: Model) -> Self {
        let bind = Palette::new(&model, &Pose::bind(&model));
        let points: Vec<Vec<Vec3>> =
            (0..model.parts().len()).map(|it| deform(&model, &bind, PartId(it)).positions).collect();
        let (min, max) =
            points.iter().flatten().fold((Vec3::MAX, Vec3::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let mut deforming = Vec::new();
        for (part, skin) in model.parts().iter().filter_map(|part| Some((part, &model.skins()[part.skin?.0]))) {
            let mesh = &model.meshes()[part.mesh.0];
            let heaviest = (0..mesh.positions.len()).filter_map(|vertex| mesh.influences.of(vertex).first());
            deforming.extend(heaviest.map(|it| skin.joints[usize::from(it.joint)]));
        }
        deforming.sort();
        deforming.dedup();
        Self { path, model, bind, points, size: min.distance(max), deforming }
    }

    pub fn position(&self, joint: NodeId) -> Vec3 {
        self.bind.model_from_nodes()[joint.0].translation.into()
    }

    pub fn name(&self, joint: NodeId) -> &str {
        &self.model.nodes()[joint.0].name
    }

    /// Whether any vertex of these parts is visibly elsewhere in `faulty` at this moment.
    pub fn differs(&self, faulty: &Model, mut parts: impl Iterator<Item = usize>, clip: ClipId, time_s: f32) -> bool {
        let [own, theirs] = [&self.model, faulty].map(|model| {
            let mut pose = Pose::rest(model);
            sample(model, clip, time_s, &mut pose);
            Palette::new(model, &pose)
        });
        parts.any(|part| {
            let (own, theirs) = (deform(&self.model, &own, PartId(part)), deform(faulty, &theirs, PartId(part)));
            own.positions.iter().zip(theirs.positions).any(|(a, b)| a.distance(b) > VISIBLE * self.size)
        })
    }
}

/// Adds one character's file to another, which is a fault if under half of the deforming joints' names are in both.
#[cfg(feature = "app")]
pub fn other_skeletons(patients: &[Patient], trials: usize, seed: u64, lists: bool) -> Vec<bool> {
    use rayon::prelude::*;

    let trial = |index: usize| {
        let mut dice = Dice::new(seed, index);
        let host = dice.pick(patients.iter().filter(|it| !it.deforming.is_empty()))?;
        let is_foreign = |other: &&Patient| {
            let shared =
                host.deforming.iter().filter(|&&joint| other.model.find_node(host.name(joint)).is_some()).count();
            let has_clips = other.model.clips().iter().any(|clip| !clip.channels.is_empty());
            has_clips && 2 * shared < host.deforming.len().min(other.deforming.len())
        };
        let guest = dice.pick(patients.iter().filter(is_foreign))?;
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rigscope"));
        let output = command.args(["check", "--json"]).args([&host.path, &guest.path]).output().expect("it starts");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
        let is_found = report["findings"].as_array()?.iter().any(|it| {
            let is_of_kind = ["unbound-channel", "other-skeleton"].iter().any(|code| it["code"] == *code);
            is_of_kind && it["severity"] != "note" && it["file"].as_str() == guest.path.to_str()
        });
        if lists && !is_found {
            println!("missed  another skeleton  {} on {}", guest.path.display(), host.path.display());
        }
        Some(is_found)
    };
    (0..trials).into_par_iter().filter_map(trial).collect()
}
