//! The vertex that the user has picked: what moves it, and where it stretches most.

use glam::Vec3;
use rayon::prelude::*;

use super::overlays::{Line, Overlay};
use super::shapes::position;
use crate::anim::{self, Probe};
use crate::model::{ClipId, Model, NodeId, Palette, PartId, Pose};

/// Frames times nodes that one search for stretch may pose. Past it, frames are skipped evenly.
const MOST_POSED_NODES: usize = 3_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Vertex {
    pub part: PartId,
    pub index: usize,
    /// Heaviest first.
    pub joints: Vec<(NodeId, f32)>,
    /// The vertex itself, and then those that share an edge with it.
    probes: Vec<Probe>,
}

/// A moment, and how many times its length in the bind pose a vertex's most stretched edge has then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub clip: ClipId,
    pub time_s: f32,
    pub ratio: f32,
}

impl Vertex {
    /// `None` if the model has no such vertex.
    pub fn new(model: &Model, part: PartId, index: usize) -> Option<Self> {
        let skin = model.parts.get(part.0)?.skin.map(|skin| &model.skins[skin.0]);
        let mesh = model.mesh_of(part);
        let own = *mesh.positions.get(index)?;
        // A seam splits a vertex into several at one place, each with some of its triangles.
        let is_own = |corner: &u32| mesh.positions[*corner as usize] == own;
        let around = mesh.indices.as_chunks::<3>().0.iter().filter(|triangle| triangle.iter().any(is_own));
        let mut others: Vec<u32> = around.flatten().copied().filter(|corner| !is_own(corner)).collect();
        others.sort_unstable();
        others.dedup();

        let indices = Vec::from_iter(std::iter::once(index).chain(others.iter().map(|&other| other as usize)));
        let influences = mesh.influences.of(index).iter();
        let joints = influences.filter_map(|it| Some((skin?.joints[usize::from(it.joint)], it.weight))).collect();
        Some(Self { part, index, joints, probes: Probe::all(model, part, &indices) })
    }

    /// Each morph target that moves it, and by how much at weight 1.
    pub fn morphs(&self) -> &[(usize, Vec3)] {
        &self.probes[0].morphs
    }

    /// Where it is, and then where its neighbours are.
    pub fn positions(&self, model: &Model, palette: &Palette) -> Vec<Vec3> {
        self.probes.iter().map(|probe| probe.posed(model, palette)).collect()
    }

    /// The worst frame of each clip.
    pub fn stretches(&self, model: &Model) -> Vec<Stretch> {
        let edges = |palette: &Palette| {
            let positions = self.positions(model, palette);
            positions[1..].iter().map(|other| other.distance(positions[0])).collect::<Vec<f32>>()
        };
        let bound = edges(&Palette::new(model, &Pose::bind(model)));
        // A sliver's length is mostly rounding.
        let shortest = 1e-3 * bound.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let frames: f32 = model.clips.iter().map(|clip| clip.duration_s * clip.frame_rate).sum();
        let stride = (frames * model.nodes.len() as f32 / MOST_POSED_NODES as f32).ceil().max(1.0);

        let worst_of = |index: usize| {
            let (clip, mut pose) = (&model.clips[index], Pose::rest(model));
            let (mut palette, step_s) = (Palette::new(model, &pose), stride / clip.frame_rate);
            let mut worst = Stretch { clip: ClipId(index), time_s: 0.0, ratio: 0.0 };
            for step in 0..=((clip.duration_s / step_s).ceil() as usize).min(MOST_POSED_NODES) {
                let time_s = (step as f32 * step_s).min(clip.duration_s);
                anim::sample(model, worst.clip, time_s, &mut pose);
                palette.update(model, &pose);
                let pairs = edges(&palette).into_iter().zip(&bound).filter(|&(_, &bound)| bound > shortest);
                let ratio = pairs.map(|(posed, bound)| posed / bound).fold(0.0, f32::max);
                if ratio > worst.ratio + 1e-4 {
                    worst = Stretch { time_s, ratio, ..worst };
                }
            }
            worst
        };
        (0..model.clips.len()).into_par_iter().map(worst_of).collect()
    }

    /// Its edges, and a line to each of its joints that is as thick as the weight.
    pub fn draw(&self, model: &Model, palette: &Palette, overlay: &mut Overlay) {
        let positions = self.positions(model, palette);
        overlay.lines.extend(positions[1..].iter().map(|&end| Line::new(positions[0], end, [255, 255, 255, 130], 1.0)));
        for &(joint, weight) in &self.joints {
            overlay.lines.push(Line::new(
                positions[0],
                position(palette, joint),
                [255, 120, 210, 255],
                1.2 + 3.0 * weight,
            ));
        }
    }
}
