//! All that the user decided. It alone is undone, saved and recovered.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat, Vec3};

use super::edits::Edit;
use super::id_list::IdList;
use super::keys::{ClipKey, Key};
use super::origin::{FileKey, Origin};
use super::playback::Playback;
use crate::anim::humanoid::Role;
use crate::anim::retarget::Settings;
use crate::import::Options;
use crate::model::Transform;

/// Small and comparable, with no index into any model. What it names need not exist at the moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub rig: Rig,
    pub playback: Playback,
}

impl Recipe {
    /// Lets `keep` change every mention of a clip, and removes whatever depends on one that it refuses.
    pub(super) fn retain_clips(&mut self, mut keep: impl FnMut(&mut ClipKey) -> bool) {
        self.rig.edits.retain(|edit| edit.retain_clips(&mut keep));
        self.playback.retain_clips(&mut keep);
    }
}

/// The half of a recipe that the model is built from. A change to it starts a build.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rig {
    /// The model, then those that add clips to it; none if nothing is open.
    pub files: Vec<File>,
    /// Applied in order.
    pub edits: IdList<Edit>,
}

impl Rig {
    /// One for each of the files.
    pub fn file_keys(&self) -> Vec<FileKey> {
        let mut listings: BTreeMap<&Origin, usize> = BTreeMap::new();
        let mut keys = Vec::new();
        for File { origin, .. } in &self.files {
            let repeat = listings.entry(origin).or_default();
            keys.push(FileKey { origin: origin.clone(), repeat: *repeat });
            *repeat += 1;
        }
        keys
    }

    pub fn position_of(&self, key: &FileKey) -> Option<usize> {
        (0..self.files.len()).filter(|&at| self.files[at].origin == key.origin).nth(key.repeat)
    }

    pub fn file(&self, key: &FileKey) -> Option<&File> {
        self.position_of(key).map(|at| &self.files[at])
    }

    /// An archive that is added to an archive is no file of its own, but a place for the first to find donors in.
    pub fn would_borrow_from(&self, origin: &Origin) -> bool {
        origin.is_archive() && self.files.first().is_some_and(|first| first.origin.is_archive())
    }

    pub fn add(&mut self, file: File) {
        match file.origin.located().filter(|_| self.would_borrow_from(&file.origin)) {
            Some(lender) if self.files[0].options.archives.iter().any(|known| known == lender) => {}
            Some(lender) => self.files[0].options.archives.push(lender.to_owned()),
            None => self.files.push(file),
        }
    }
}

/// A model file, and how it is read and used.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct File {
    pub origin: Origin,
    pub options: Options,
    /// Whether the user asked for an added file's meshes too.
    pub attach: bool,
    /// `Some` if an added file's clips are retargeted rather than bound by name.
    pub retarget: Option<RetargetSpec>,
    /// `Some` if an added file is hung on a joint, whole and without its clips.
    pub prop: Option<Prop>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prop {
    pub joint: Key,
    /// Along the joint's axes, in the model's units.
    pub offset: Vec3,
    /// In degrees about X, then Y, then Z.
    pub rotation: Vec3,
    /// Of its size in its own file.
    pub scale: f32,
}

impl Prop {
    pub fn new(joint: Key) -> Self {
        Self { joint, offset: Vec3::ZERO, rotation: Vec3::ZERO, scale: 1.0 }
    }

    /// Where it hangs below a joint that rests at this scale in model space, which it does not take on.
    pub(super) fn transform(&self, joint_scale: f32) -> Transform {
        let [x, y, z] = self.rotation.to_array().map(f32::to_radians);
        let (rotation, scale) = (Quat::from_euler(EulerRot::ZYX, z, y, x), Vec3::splat(self.scale / joint_scale));
        Transform { translation: self.offset / joint_scale, rotation, scale }
    }
}

impl File {
    pub fn new(origin: Origin, options: &Options) -> Self {
        Self { origin, options: options.clone(), attach: false, retarget: None, prop: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RetargetSpec {
    pub joints: JointChoices,
    pub settings: Settings,
}

/// The rows of a joint map that the user chose. A role that is not listed is found by itself.
pub(crate) type JointChoices = BTreeMap<Role, JointChoice>;

/// `None` leaves the role empty on that side.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointChoice {
    pub model: Option<Key>,
    pub source: Option<Key>,
}
