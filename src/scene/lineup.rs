//! Copies of one model side by side, each in a pose of its own.

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::actor::Actor;
use super::look::Look;
use super::overlays::Line;
use super::shapes::BoneShapes;
use crate::model::{Bounds, Model, Palette};

const RING_COLOR: [u8; 4] = [190, 196, 208, 110];
const RING_SEGMENTS: usize = 24;

/// The copies stand in rows on a wall that faces the camera, so none hides another from any side.
#[derive(Clone, Debug)]
pub(crate) struct Lineup {
    pub members: Vec<Member>,
    /// What each copy has room for, in its model's space.
    pub room: Bounds,
    /// The width of the picture over its height, which decides the number of columns.
    pub aspect: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    pub palette: Palette,
    /// How far its clip has carried it, which is taken off so that it stays in its cell.
    pub travel: Vec3,
}

impl Lineup {
    /// A cell's width and height from this side, with a strip below for the name.
    fn cell(&self, scene_from_view: Quat) -> Vec2 {
        let size = self.room.max - self.room.min;
        let (across, up) = (size.x.max(size.z), scene_from_view * Vec3::Y);
        let height = size.y * up.y.abs() + across * up.with_y(0.0).length();
        Vec2::new(across.max(0.75 * height), 1.1 * height.max(0.4 * across)).max(Vec2::splat(f32::MIN_POSITIVE))
    }

    /// The middle of each copy's cell on the wall, with Y up, and the size of a cell.
    fn cells(&self, scene_from_view: Quat) -> (Vec<Vec2>, Vec2) {
        let (count, cell) = (self.members.len(), self.cell(scene_from_view));
        // The columns do not follow the camera's tilt, so that orbiting never shuffles the copies.
        let level = self.cell(Quat::IDENTITY);
        let wall_height =
            |columns: &usize| (*columns as f32 * level.x / self.aspect).max(count.div_ceil(*columns) as f32 * level.y);
        let columns = (1..=count).min_by(|a, b| wall_height(a).total_cmp(&wall_height(b))).unwrap_or(1);
        let last = Vec2::new(columns as f32, count.div_ceil(columns) as f32) - 1.0;
        let middle = |at: usize| {
            (Vec2::new((at % columns) as f32, (at / columns) as f32) - 0.5 * last) * cell * Vec2::new(1.0, -1.0)
        };
        ((0..count).map(middle).collect(), cell)
    }

    /// For each copy, the point of its cell at `share` of the cell's size from its middle.
    pub fn points(&self, scene_from_view: Quat, share: Vec2) -> Vec<Vec3> {
        let (middles, cell) = self.cells(scene_from_view);
        middles
            .into_iter()
            .map(|middle| self.room.center() + scene_from_view * (middle + share * cell).extend(0.0))
            .collect()
    }

    /// What a picture has to hold.
    pub fn corners(&self, scene_from_view: Quat) -> Vec<Vec3> {
        [-0.46, 0.46].into_iter().flat_map(|share| self.points(scene_from_view, Vec2::splat(share))).collect()
    }

    /// Each stands on a ring, in place of the floor.
    pub fn actors<'a>(
        &'a self,
        model: &'a Model,
        shapes: &'a BoneShapes,
        look: &'a Look,
        scene_from_view: Quat,
    ) -> Vec<Actor<'a>> {
        let radius = 0.25 * self.cell(Quat::IDENTITY).x;
        let actor = |(member, middle): (&'a Member, Vec3)| {
            let mut actor = Actor::new(model, shapes, &member.palette, look);
            actor.scene_from_model = Affine3A::from_translation(middle - self.room.center() - member.travel);
            let centre = self.room.center().with_y(shapes.ground_y) + member.travel;
            actor.extras.overlay.ground =
                Line::ring(centre, [Vec3::X * radius, Vec3::Z * radius], RING_SEGMENTS, RING_COLOR).collect();
            actor
        };
        self.members.iter().zip(self.points(scene_from_view, Vec2::new(0.0, 0.04))).map(actor).collect()
    }
}
