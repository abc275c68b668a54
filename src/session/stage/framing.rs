//! What the camera is pointed at: the selection, everything, or the clips that play side by side.

use glam::{Vec2, Vec3};

use super::overlays::ClipGrid;
use super::play_command::Mode;
use super::selection::Focus;
use super::state::Stage;
use super::viewport::CameraMove;
use crate::anim;
use crate::model::PartId;

impl Stage {
    /// The picked vertex with its neighbours, if that is in this part, and else all of the part's.
    pub(super) fn points_of_part(&self, part: PartId) -> Vec<Vec3> {
        let (model, palette) = (self.model(), &self.character.palette);
        match self
            .selection
            .picked
            .as_ref()
            .filter(|picked| picked.vertex.part == part && self.selection.focus != Focus::Part(part))
        {
            Some(picked) => picked.vertex.positions(model, palette),
            None => anim::deform(model, palette, part).positions,
        }
    }

    /// A joint comes with the far ends of its bones.
    fn selected_points(&self) -> Vec<Vec3> {
        match (self.selection.focus, &self.selection.picked, self.selection.joint) {
            _ if self.overlays.clip_grid.lineup.is_some() => Vec::new(),
            (Focus::Part(part), ..) => self.points_of_part(part),
            (Focus::Vertex, Some(picked), _) | (_, Some(picked), None) => self.points_of_part(picked.vertex.part),
            (_, _, Some(joint)) => {
                let tails = self.character.shapes().bones().filter(|&(head, _)| head == joint).map(|(_, tail)| tail);
                tails.chain([joint]).map(|joint| self.character.position(joint)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn move_camera(&mut self, movement: CameraMove) {
        let viewport = &mut self.viewport;
        let camera = &mut viewport.view.camera;
        viewport.is_aimed |= matches!(movement, CameraMove::Pan(_) | CameraMove::Zoom(..) | CameraMove::Pivot(_));
        match movement {
            CameraMove::Orbit(drag) => camera.orbit(drag),
            CameraMove::Pan(drag) => camera.pan(drag),
            CameraMove::Zoom(factor, towards) => camera.zoom_at(factor, towards),
            CameraMove::Pivot(point) => camera.pivot_on(point),
            CameraMove::LookFrom(viewpoint) => camera.look_from(viewpoint),
            CameraMove::LookFromAxis(axis) => camera.look_from_axis(axis),
            CameraMove::FrameAll => self.frame_all(),
            CameraMove::FrameSelection => match self.selected_points() {
                points if points.is_empty() => self.frame_all(),
                points => self.viewport.frame_detail(points, self.character.shapes().size),
            },
            CameraMove::Resize(size) => {
                if std::mem::replace(&mut viewport.size, size) == Vec2::ZERO {
                    let points = self.overlays.crowd.corners(&self.character);
                    viewport.frame(&points.unwrap_or_else(|| viewport.opening_points(&self.character, &self.look)));
                }
            }
        }
        let turns_to_a_side = matches!(movement, CameraMove::LookFrom(_) | CameraMove::LookFromAxis(_));
        let reflows = self.overlays.clip_grid.lineup.is_some() && matches!(movement, CameraMove::Resize(_));
        if (turns_to_a_side || reflows) && !self.viewport.is_aimed {
            self.refresh(false);
            self.frame_all();
        }
    }

    pub(super) fn frame_all(&mut self) {
        let (overlays, rotation) = (&self.overlays, self.viewport.view.camera.rotation());
        let of_many = overlays
            .clip_grid
            .lineup
            .as_ref()
            .map(|it| it.corners(rotation))
            .or_else(|| overlays.crowd.corners(&self.character));
        let mut points = of_many.unwrap_or_else(|| self.viewport.points_to_hold(&self.character, &self.look));
        points.extend(overlays.source.iter().flat_map(|source| source.points()));
        points.extend(overlays.comparison.iter().flat_map(|view| view.points()));
        self.viewport.frame(&points);
        self.viewport.is_aimed = false;
    }

    /// The copies get a camera of their own, with no perspective, so that all are seen from the same side.
    pub(super) fn update_clip_grid(&mut self, moved: bool) {
        let (transport, clips) = (&self.character.transport, &mut self.selection.clips);
        let is_playing_one =
            transport.player.source().and_then(|it| it.as_clip()).is_some_and(|clip| clips.contains(&clip));
        if clips.len() < 2 || !is_playing_one || transport.mode == Mode::Mix || !self.character.is_animated() {
            clips.clear();
        }
        let (grid, viewport) = (&mut self.overlays.clip_grid, &mut self.viewport);
        let count = |grid: &ClipGrid| grid.lineup.as_ref().map_or(0, |lineup| lineup.members.len());
        let count_before = count(grid);
        grid.update(clips, &self.character, &self.look, viewport.aspect(), moved);
        viewport.view.has_floor = grid.lineup.is_none();
        if grid.lineup.is_none() {
            viewport.view.camera = viewport.set_aside.take().unwrap_or(viewport.view.camera);
        } else if count(grid) != count_before {
            viewport.set_aside.get_or_insert(viewport.view.camera);
            viewport.view.camera.orthographic = true;
            self.frame_all();
        }
    }
}
