//! Lines and triangles that are drawn with the model.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::DrawnCrowd;
use crate::model::{Bounds, Palette};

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
}

/// The shown parts in another pose, as a translucent shape of one colour.
#[derive(Clone, Debug)]
pub(crate) struct Ghost {
    pub palette: Palette,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    pub crowd: Option<DrawnCrowd>,
    /// Hidden by the model.
    pub ghosts: Vec<Ghost>,
    /// Hidden by the model.
    pub ground: Vec<Line>,
    /// Seen through the model, but hiding each other. Three points each, counter-clockwise from outside.
    pub triangles: Vec<Point>,
    /// Over everything.
    pub lines: Vec<Line>,
}

impl Overlay {
    /// Their colours are chosen for a dark background; this makes them show on a light one.
    pub(super) fn darken_lines(&mut self) {
        for end in self.ground.iter_mut().chain(&mut self.lines).flat_map(|line| &mut line.ends) {
            let [r, g, b, alpha] = end.color;
            // Taking the white out first keeps the hue strong, and turns white to dark grey.
            let white = r.min(g).min(b);
            let [r, g, b] = [r, g, b].map(|it| (0.85 * f32::from(it) - 0.7 * f32::from(white)) as u8);
            end.color = [r, g, b, alpha];
        }
    }

    pub fn bounds(&self) -> Bounds {
        let ends = self.ground.iter().chain(&self.lines).flat_map(|line| &line.ends);
        let crowd = self.crowd.iter().flat_map(|crowd| crowd.bounds.corners());
        ends.chain(&self.triangles).map(|point| point.position).chain(crowd).collect()
    }
}
