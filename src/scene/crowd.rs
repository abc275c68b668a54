//! Many instances of a model on a grid, each at its own time, posed on all cores.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::overlays::{Line, Overlay};
use super::rows::{PoseRows, Strides};
use super::shapes::BoneShapes;
use crate::anim::Mixer;
use crate::model::{Bounds, Model, NodeId, Palette, Pose};

/// About how many nodes a thread poses before it comes back for more work.
const NODES_A_BATCH: usize = 2000;
/// The poses from which the space that the motion needs is judged.
const REACH_SAMPLES: usize = 32;
const BONE_COLOR: [u8; 4] = [150, 185, 235, 230];

/// The part of a crowd that a picture shows, instance 0 included.
#[derive(Clone, Debug)]
pub(crate) struct DrawnCrowd {
    /// At least `count` of them; `None` for a model with no mesh, whose crowd is lines.
    pub poses: Option<Arc<PoseRows>>,
    pub count: usize,
    pub bounds: Bounds,
}

/// What one thread works with, on cache lines of its own.
#[repr(align(128))]
#[derive(Clone)]
struct Poser {
    mixer: Mixer,
    pose: Pose,
    palette: Palette,
}

/// Instance 0 is the ordinary model. The rest wind around it, so that any number of the first make a block.
#[derive(Clone)]
pub(crate) struct Crowd {
    /// With no mesh, each row is a node's position.
    poses: Arc<PoseRows>,
    posers: Vec<Poser>,
    /// The stretch of the mixer's timeline over which the instances are spread.
    range_s: [f64; 2],
    spacing: f32,
    /// Around one instance, all through its motion.
    reach: Bounds,
    shift: Vec3,
}

impl Default for Crowd {
    fn default() -> Self {
        let (poses, posers, range_s, spacing, shift) = Default::default();
        Self { poses, posers, range_s, spacing, shift, reach: Bounds::EMPTY }
    }
}

/// What a crowd is asked to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CrowdRequest {
    /// At least 1.
    pub count: usize,
    /// Instance 0's time from the start of the range. With none, all stand as it does.
    pub time_s: Option<f64>,
    /// Moves all but instance 0.
    pub shift: Vec3,
}

impl Crowd {
    pub const MOST: usize = 10_000;

    /// What an instance takes up, given instance 0's palette.
    pub fn strides(model: &Model, first: &Palette) -> Strides {
        let nodes = Strides { first_dual_row: 0, rows: model.nodes.len().max(1), morph_weights: 1 };
        if model.parts.is_empty() { nodes } else { Strides::of(first) }
    }

    /// Sets what the instances play, and on how many threads. It has to come before anything else.
    pub fn play(&mut self, model: &Model, shapes: &BoneShapes, mut mixer: Mixer, range_s: [f64; 2], threads: usize) {
        let mut pose = Pose::rest(model);
        let mut palette = Palette::new(model, &pose);
        let bounds_of = |palette: &Palette| match model.parts.is_empty() {
            true => shapes.joint_positions(palette).collect(),
            false => model.part_ids().map(|part| shapes.posed_bounds(palette, part)).fold(Bounds::EMPTY, Bounds::union),
        };
        let rest = bounds_of(&palette);
        let width = (rest.max - rest.min).with_y(0.0).max_element();
        (self.spacing, self.range_s) = ((1.05 * width).max(0.45 * shapes.size).min(1.05 * shapes.size), range_s);
        self.reach = Bounds::EMPTY;
        for step in 0..=REACH_SAMPLES {
            mixer.pose(model, range_s[0] + (range_s[1] - range_s[0]) * step as f64 / REACH_SAMPLES as f64, &mut pose);
            palette.update(model, &pose);
            self.reach = self.reach.union(bounds_of(&palette));
        }
        let poser = |_| Poser { mixer: mixer.clone(), pose: pose.clone(), palette: Palette::default() };
        self.posers = (0..threads.max(1)).map(poser).collect();
    }

    /// Poses every instance. `first` is instance 0's palette, and sets the skinning method for all.
    pub fn pose(&mut self, model: &Model, first: &Palette, request: CrowdRequest) {
        let (strides, range_s, spacing) = (Self::strides(model, first), self.range_s, self.spacing);
        let batch = NODES_A_BATCH.div_ceil(model.nodes.len().max(1));
        let poses = Arc::make_mut(&mut self.poses);
        poses.resize(strides, request.count);
        let batches = Mutex::new(poses.places(strides, 1, batch).enumerate());
        let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |Poser { mixer, pose, palette }: &mut Poser| {
            palette.skinning = first.skinning;
            while let Some((number, (rows, weights))) = next() {
                let places = rows.chunks_mut(strides.rows).zip(weights.chunks_mut(strides.morph_weights));
                for ((rows, weights), instance) in places.zip(1 + number * batch..) {
                    if let Some(time_s) = request.time_s {
                        mixer.pose(model, own_time_s(range_s, time_s, instance), pose);
                        palette.update(model, pose);
                    }
                    let palette = if request.time_s.is_some() { &*palette } else { first };
                    write(model, strides, palette, request.shift + cell(instance) * spacing, rows, weights);
                }
            }
        };
        match &mut self.posers[..] {
            [only] => work(only),
            [first, ..] if request.count <= batch => work(first),
            posers => posers.par_iter_mut().with_max_len(1).for_each(work),
        }
        drop(batches);
        self.shift = request.shift;
        self.pose_first(model, first);
    }

    /// Follows a change to instance 0 alone, after [`Self::pose`].
    pub fn pose_first(&mut self, model: &Model, first: &Palette) {
        let (strides, poses) = (Self::strides(model, first), Arc::make_mut(&mut self.poses));
        write(model, strides, first, Vec3::ZERO, &mut poses.rows[..strides.rows], &mut poses.morph_weights);
    }

    /// Around the first `count` instances, all through their motion.
    pub fn bounds(&self, count: usize) -> Bounds {
        let places: Bounds = (0..count).map(|instance| self.shift + cell(instance) * self.spacing).collect();
        [places.min + self.reach.min, places.max + self.reach.max].into_iter().collect()
    }

    /// The first `count` of the posed instances, for a picture. Those with no mesh go into `overlay` as lines.
    pub fn draw(&self, model: &Model, shapes: &BoneShapes, count: usize, overlay: &mut Overlay) -> DrawnCrowd {
        let poses = (!model.parts.is_empty()).then(|| self.poses.clone());
        if poses.is_none() {
            let bones: Vec<(NodeId, NodeId)> = shapes.bones().collect();
            for nodes in self.poses.rows.chunks(model.nodes.len().max(1)).take(count).skip(1) {
                let place = |joint: NodeId| nodes[joint.0].truncate();
                overlay.ground.extend(bones.iter().map(|&(a, b)| Line::new(place(a), place(b), BONE_COLOR, 1.5)));
            }
        }
        // The margin is for what the motion does between the samples of its reach.
        let Bounds { min, max } = self.bounds(count);
        let bounds = [min - 0.5 * shapes.size, max + 0.5 * shapes.size].into_iter().collect();
        DrawnCrowd { poses, count, bounds }
    }
}

fn write(model: &Model, strides: Strides, palette: &Palette, shift: Vec3, rows: &mut [Vec4], weights: &mut [f32]) {
    if model.parts.is_empty() {
        for (row, node) in rows.iter_mut().zip(&palette.model_from_node) {
            *row = (Vec3::from(node.translation) + shift).extend(1.0);
        }
    } else {
        strides.write(palette, shift, rows, weights);
    }
}

/// Steps of the golden ratio spread any number of instances evenly, and keep neighbours apart.
fn own_time_s([start_s, end_s]: [f64; 2], first_s: f64, instance: usize) -> f64 {
    let length_s = end_s - start_s;
    let phase = if length_s > 0.0 { first_s / length_s + instance as f64 * 0.618_033_988_749_895 } else { 0.0 };
    start_s + length_s * (phase - phase.floor())
}

/// An instance's place on a square spiral. Each new square adds a column and a row, on alternate sides.
fn cell(instance: usize) -> Vec3 {
    let side = instance.isqrt();
    let (along, side) = ((instance - side * side) as f32, side as f32);
    let (edge, sign) = ((side / 2.0).ceil(), if side % 2.0 == 1.0 { 1.0 } else { -1.0 });
    let (x, z) = if along <= side { (edge, edge - side + along) } else { (edge - (along - side), edge) };
    Vec3::new(x, 0.0, -z) * sign
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use glam::{Affine3A, Mat4};

    use super::*;
    use crate::anim::{Cue, Setup};
    use crate::document::Document;
    use crate::model::{DualTransform, Skinning};

    #[test]
    fn a_square_number_of_instances_fills_a_square() {
        for side in [1, 2, 3, 10, 100] {
            let cells: BTreeSet<[i32; 3]> =
                (0..side * side).map(|it| cell(it).to_array().map(|it| it as i32)).collect();
            let bounds: Bounds = (0..side * side).map(cell).collect();
            assert_eq!(
                (cells.len(), bounds.max - bounds.min),
                (side * side, Vec3::new(1.0, 0.0, 1.0) * (side - 1) as f32)
            );
        }
    }

    #[test]
    fn each_instance_is_the_ordinary_pose_at_its_own_time_and_place() {
        let document = Document::sample();
        let model = document.model();
        let (shapes, walk) = (BoneShapes::new(model), model.find_clip("walk").unwrap());
        let mut mixer = Mixer::new(model, Setup::from_cues([Cue::new(walk, 0.0, 0.0)])).unwrap();
        let (range_s, count) = ([0.0, mixer.duration_s()], 300);
        let affine =
            |rows: &[Vec4]| Affine3A::from_mat4(Mat4::from_cols(rows[0], rows[1], rows[2], Vec4::W).transpose());
        for (skinning, threads) in [(Skinning::Linear, 1), (Skinning::Linear, 3), (Skinning::DualQuaternion, 3)] {
            let mut crowd = Crowd::default();
            crowd.play(model, &shapes, mixer.clone(), range_s, threads);
            let mut palette_at = |time_s: f64| {
                let (mut pose, mut palette) = (Pose::rest(model), Palette { skinning, ..Palette::default() });
                mixer.pose(model, time_s, &mut pose);
                palette.update(model, &pose);
                palette
            };
            let first = palette_at(0.25);
            crowd.pose(model, &first, CrowdRequest { count, time_s: Some(0.25), shift: Vec3::ZERO });
            let strides = Strides::of(&first);
            assert_eq!(crowd.poses.rows.len(), count * strides.rows);
            for (instance, rows) in crowd.poses.rows.chunks(strides.rows).enumerate() {
                let place = Affine3A::from_translation(cell(instance) * crowd.spacing);
                for (slot, &matrix) in palette_at(own_time_s(range_s, 0.25, instance)).matrices.iter().enumerate() {
                    assert!(affine(&rows[3 * slot..]).abs_diff_eq(place * matrix, 1e-4), "{instance}");
                    if skinning == Skinning::DualQuaternion {
                        let rows = &rows[strides.first_dual_row + 5 * slot..];
                        let dual = DualTransform { stretch: affine(rows), real: rows[3], dual: rows[4] };
                        assert!(dual.to_affine().abs_diff_eq(place * matrix, 1e-3), "{instance}");
                    }
                }
            }
        }
        let times: BTreeSet<u64> = (0..count).map(|it| own_time_s(range_s, 0.25, it).to_bits()).collect();
        assert_eq!(times.len(), count);
    }
}
