//! Going to the place of a finding or a change.

use super::play_command::{Mode, PlayCommand};
use super::selection::{Focus, Selection};
use super::state::{Stage, StageAction};
use crate::anim;
use crate::anim::humanoid::Role;
use crate::compare::Version;
use crate::model::Place;

impl Stage {
    pub fn go_to_finding(&mut self, index: usize, place: Place) -> Result<(), anim::Error> {
        if let Some(view) = &mut self.overlays.comparison {
            view.chosen = None;
        }
        self.go_to(place, Selection { focus: Focus::Findings, finding: Some(index), ..Selection::default() })
    }

    /// What is gone is shown on the old version. Side by side, both stay in view.
    pub(super) fn go_to_change(&mut self, index: usize) -> Result<(), anim::Error> {
        let Some(view) = &mut self.overlays.comparison else { return Ok(()) };
        let Some((place, version)) = view.changes().get(index).map(|it| (it.place, it.version)) else { return Ok(()) };
        view.chosen = Some(index);
        self.apply(StageAction::Play(PlayCommand::SetMode(Mode::Clip)))?;
        let own_place = if version == Version::New { place } else { Place::default() };
        self.go_to(own_place, Selection { focus: Focus::Changes, ..Selection::default() })?;
        if !self.overlays.overlays_old || own_place.vertex.is_none() {
            self.frame_all();
        }
        Ok(())
    }

    /// Selects what is at a place, pauses on its frame or else on its vertex's worst, and frames it.
    fn go_to(&mut self, place: Place, selection: Selection) -> Result<(), anim::Error> {
        self.selection = Selection { joint: place.node, revealed: place.part, ..selection };
        if let Some((part, vertex)) = place.part.zip(place.vertex) {
            self.selection.pick(self.character.model(), part, vertex);
        }
        let stretches = self.selection.picked.iter().flat_map(|picked| picked.stretches.iter().flatten());
        let worst = stretches.max_by(|a, b| a.ratio.total_cmp(&b.ratio)).map(|worst| (worst.clip, worst.time_s));
        let worst = worst.filter(|_| self.selection.focus == Focus::Findings);
        if let Some((clip, time_s)) = place.clip.map(|clip| (clip, place.time_s.unwrap_or(0.0))).or(worst) {
            self.show_moment(clip, time_s)?;
        }
        self.refresh(true);

        let mut points = place.part.map(|part| self.points_of_part(part)).unwrap_or_default();
        points.extend(place.node.map(|node| self.character.position(node)));
        self.viewport.frame_detail(points, 2.0 * self.character.shapes().size);
        Ok(())
    }

    /// Opens the joint map of the file that a finding's clip is from, at the finding's joint.
    pub fn go_to_joint_map(&mut self, place: Place) -> Result<(), anim::Error> {
        let document = self.character.document.clone();
        let Some(file) = place.clip.map(|clip| document.built.lineages.of(clip).file) else { return Ok(()) };
        let report = &document.built.files[file];
        let mut roles = report.fit.retargeting.iter().flat_map(|it| &it.map.model.joints);
        let role = roles.find(|(_, joint)| Some(**joint) == place.node).map_or(Role::Hips, |(role, _)| *role);
        self.apply(StageAction::Focus(Focus::JointMap { file, role }))?;
        self.frame_all();
        Ok(())
    }
}
