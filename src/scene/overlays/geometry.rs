//! The pieces that every overlay is made of.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::model::Bounds;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Point {
    pub position: Vec3,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Line {
    pub ends: [Point; 2],
    pub width_pt: f32,
}

impl Line {
    pub fn new(start: Vec3, end: Vec3, color: [u8; 4], width_pt: f32) -> Self {
        Self { ends: [start, end].map(|position| Point { position, color }), width_pt }
    }

    /// A thin circle, given two of its radii at right angles.
    pub fn ring(
        centre: Vec3,
        [across, onward]: [Vec3; 2],
        segments: usize,
        color: [u8; 4],
    ) -> impl Iterator<Item = Self> {
        let point = move |step: usize| {
            let (sin, cos) = (TAU * step as f32 / segments as f32).sin_cos();
            centre + across * cos + onward * sin
        };
        (0..segments).map(move |step| Self::new(point(step), point(step + 1), color, 1.0))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// Hidden by the model.
    pub ground: Vec<Line>,
    /// Seen through the model, but hiding each other. Three points each, counter-clockwise from outside.
    pub triangles: Vec<Point>,
    /// Over everything.
    pub lines: Vec<Line>,
}

impl Overlay {
    /// Their colours are chosen for a dark background; this makes them show on a light one.
    pub fn darken_lines(&mut self) {
        for end in self.ground.iter_mut().chain(&mut self.lines).flat_map(|line| &mut line.ends) {
            let [r, g, b, alpha] = end.color;
            // Taking the white out first keeps the hue strong, and turns white to dark grey.
            let white = r.min(g).min(b);
            let [r, g, b] = [r, g, b].map(|it| (0.85 * f32::from(it) - 0.7 * f32::from(white)) as u8);
            end.color = [r, g, b, alpha];
        }
    }

    /// Adds another's pieces, moved from its space into this one's.
    pub fn append(&mut self, mut other: Self, own_from_other: Affine3A) {
        let ends = other.ground.iter_mut().chain(&mut other.lines).flat_map(|line| &mut line.ends);
        ends.chain(&mut other.triangles)
            .for_each(|point| point.position = own_from_other.transform_point3(point.position));
        self.ground.append(&mut other.ground);
        self.triangles.append(&mut other.triangles);
        self.lines.append(&mut other.lines);
    }

    pub fn bounds(&self) -> Bounds {
        let ends = self.ground.iter().chain(&self.lines).flat_map(|line| &line.ends);
        ends.chain(&self.triangles).map(|point| point.position).collect()
    }
}
