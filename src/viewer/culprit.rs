//! From a finding or a click on the mesh to the joint, vertex and frame behind it.

use std::sync::Arc;

use glam::Vec3;

use super::{Focus, ShownPose, Viewer};
use crate::anim;
use crate::model::{Bounds, ClipId, Finding, Model, PartId};
use crate::view::{Stretch, Vertex};

#[derive(Clone)]
pub(crate) struct Picked {
    pub vertex: Vertex,
    /// One for each clip.
    pub stretches: Vec<Stretch>,
}

impl Viewer {
    /// Those of import alone, until the checks are done.
    pub fn findings(&self) -> &[Finding] {
        self.checked.as_deref().unwrap_or(&self.model().findings)
    }

    pub fn is_checked(&self) -> bool {
        self.checked.is_some()
    }

    /// Ignores the findings of a model that is no longer open.
    pub fn set_findings(&mut self, model: &Arc<Model>, findings: Vec<Finding>) {
        if Arc::ptr_eq(model, &self.document.model) {
            (self.checked, self.shown_finding) = (Some(findings), None);
        }
    }

    pub(super) fn pick(&mut self, part: PartId, index: usize) {
        let vertex = Vertex::new(self.model(), part, index);
        self.picked = vertex.map(|vertex| Picked { stretches: vertex.stretches(self.model()), vertex });
    }

    pub(super) fn show_moment(&mut self, clip: ClipId, time_s: f32) {
        self.shown_pose = ShownPose::Animated;
        self.transport.cut_to(clip, f64::from(time_s));
    }

    pub(super) fn show_finding(&mut self, index: usize) {
        let Some(place) = self.findings().get(index).map(|finding| finding.place) else { return };
        (self.shown_finding, self.focus, self.view.selected, self.picked) =
            (Some(index), Focus::Findings, place.node, None);
        if let Some(part) = place.part {
            self.view.shown[part.0] = true;
            place.vertex.into_iter().for_each(|vertex| self.pick(part, vertex));
        }
        let stretches = self.picked.iter().flat_map(|picked| &picked.stretches);
        let worst = stretches.max_by(|a, b| a.ratio.total_cmp(&b.ratio)).map(|worst| (worst.clip, worst.time_s));
        if let Some((clip, time_s)) = place.clip.map(|clip| (clip, place.time_s.unwrap_or(0.0))).or(worst) {
            self.show_moment(clip, time_s);
        }
        self.update_pose();

        let (model, palette) = (self.model(), &self.palette);
        let mut points: Vec<Vec3> = Vec::new();
        points.extend(place.node.map(|node| Vec3::from(palette.model_from_node[node.0].translation)));
        match (&self.picked, place.part) {
            (Some(picked), _) => points.extend(picked.vertex.positions(model, palette)),
            (None, Some(part)) => points.extend(anim::deform(model, palette, part).positions),
            (None, None) => {}
        }
        // Enough of the surroundings to tell where on the character this is.
        let (bounds, margin) = (Bounds::from_iter(points.iter().copied()), 0.16 * self.rig.size);
        if !bounds.is_empty() {
            points.extend([bounds.center() - margin, bounds.center() + margin]);
            self.frame(&points);
        }
    }
}
