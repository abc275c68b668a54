//! Helpers that the tests of several modules share.

use glam::{DQuat, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::anim::{deform, sample};
use crate::import::Builder;
use crate::model::{
    ClipId, Influence, Interpolation, Mesh, Model, NodeId, Palette, PartId, Pose, Skin, Track, Transform, Value,
};

/// A file under `tests/fixtures`.
pub fn fixture(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Holds a fixture to what the tests' own writer makes. Set `UPDATE_FIXTURES` to write it anew.
#[track_caller]
pub fn assert_fixture(name: &str, bytes: &[u8]) {
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(fixture(name), bytes).unwrap();
    }
    assert!(std::fs::read(fixture(name)).unwrap() == bytes, "{name} differs");
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn rotations() -> impl Strategy<Value = Quat> {
    prop::array::uniform4(-1.0f32..1.0).prop_filter_map("too short to normalise", |xyzw| {
        let raw = Quat::from_array(xyzw);
        (raw.length() > 0.1).then(|| raw.normalize())
    })
}

/// In radians, by the chord: the arc cosine of a dot product cannot resolve small angles.
pub fn angle_between(a: DQuat, b: DQuat) -> f64 {
    let (a, b) = (a.normalize(), b.normalize());
    4.0 * ((a - b).length().min((a + b).length()) / 2.0).asin()
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) <= 2e-4 * wanted.length().max(1.0), "found {found}, wanted {wanted}");
}

#[track_caller]
pub fn assert_all_near(found: &[Vec3], wanted: &[Vec3]) {
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.iter().zip(wanted) {
        assert_near(*found, *wanted);
    }
}

pub fn shifted(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_translation(Vec3::new(x, y, z))
}

/// A straight line from time 0.
pub fn ramp<T: Value>(from: T, to: T, duration_s: f32) -> Track<T> {
    Track::new(Interpolation::Linear, [(0.0, from), (duration_s, to)])
}

/// A mesh that uses every one of these points, each weighted to `(joint, weight)` pairs.
pub fn weighted_mesh(vertices: &[(Vec3, &[(u16, f32)])]) -> Mesh {
    let indices = (0..vertices.len() as u32).flat_map(|vertex| [vertex; 3]).collect();
    let mut mesh = Mesh::new("mesh", vertices.iter().map(|vertex| vertex.0).collect(), indices);
    for (_, weights) in vertices {
        mesh.influences.push(weights.iter().map(|&(joint, weight)| Influence { joint, weight }));
    }
    mesh
}

/// A skin that leaves a mesh in model space undeformed at rest.
pub fn skin_at_rest(builder: &Builder, joints: &[NodeId]) -> Skin {
    let model = builder.clone().build().unwrap();
    Skin::new(joints.iter().map(|&joint| (joint, Pose::rest(&model).model_from_node(&model, joint).inverse())))
}

/// The first clip at a time, or with no time the rest pose.
pub fn palette_at(model: &Model, time_s: Option<f32>) -> Palette {
    let mut pose = Pose::rest(model);
    time_s.into_iter().for_each(|time_s| sample(model, ClipId(0), time_s, &mut pose));
    Palette::new(model, &pose)
}

/// A part's vertices in the pose of [`palette_at`].
pub fn vertices_at(model: &Model, part: usize, time_s: Option<f32>) -> Vec<Vec3> {
    deform(model, &palette_at(model, time_s), PartId(part)).positions
}

/// Numbers that look random. It is a linear congruential generator, so a seed names the same rig everywhere.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(low, high)))
    }

    #[cfg(feature = "app")]
    pub fn rotation(&mut self) -> Quat {
        Quat::from_array([(); 4].map(|()| self.between(-1.0, 1.0))).normalize()
    }
}
