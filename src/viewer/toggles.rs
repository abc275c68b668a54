//! The switches of the toolbar and the View menu.

use super::{Toggle, Viewer};

impl Viewer {
    pub fn is_on(&self, toggle: Toggle) -> bool {
        match toggle {
            Toggle::Bones => self.view.bones.visible,
            Toggle::Names => self.view.bones.names,
            Toggle::Axes => self.view.bones.axes,
            Toggle::DeformingOnly => self.view.bones.deforming_only,
            Toggle::Wireframe => self.view.shading.wireframe,
            Toggle::SeeThrough => self.view.shading.see_through,
            Toggle::Grid => self.view.grid,
            Toggle::Orthographic => self.view.camera.orthographic,
            Toggle::FollowRoot => self.followed.is_some(),
            Toggle::RootPath => self.shows_root_path,
            Toggle::Ghosts => self.motion.shows_ghosts,
            Toggle::Trails => self.motion.shows_trails,
            Toggle::Bounds => self.motion.shows_bounds,
            Toggle::Gizmo => self.shows_gizmo,
            Toggle::Crowd => self.crowd.is_on(),
            Toggle::SourceSkeleton => self.shows_source_skeleton,
        }
    }

    pub(super) fn toggle(&mut self, toggle: Toggle) {
        let (on, unselected, bones) = (!self.is_on(toggle), self.view.selected.is_none(), &mut self.view.bones);
        match toggle {
            Toggle::Bones => bones.visible = on,
            Toggle::Names => (bones.names, bones.visible) = (on, bones.visible || on),
            Toggle::Axes => (bones.axes, bones.visible) = (on, bones.visible || on),
            Toggle::DeformingOnly => (bones.deforming_only, bones.visible) = (on, bones.visible || on),
            Toggle::Wireframe => self.view.shading.wireframe = on,
            Toggle::SeeThrough => self.view.shading.see_through = on,
            Toggle::Grid => self.view.grid = on,
            Toggle::RootPath => self.shows_root_path = on,
            Toggle::Ghosts => self.motion.shows_ghosts = on,
            Toggle::Bounds => self.motion.shows_bounds = on,
            Toggle::Crowd => self.set_crowd(on, self.crowd.size),
            Toggle::SourceSkeleton => self.shows_source_skeleton = on,
            // These two need a joint, so they show the bones to pick one from.
            Toggle::Trails => (self.motion.shows_trails, bones.visible) = (on, bones.visible || (on && unselected)),
            Toggle::Gizmo => (self.shows_gizmo, bones.visible) = (on, bones.visible || (on && unselected)),
            Toggle::Orthographic => self.view.camera.orthographic = on,
            // As if the root had been under the camera's target, which brings the camera to it.
            Toggle::FollowRoot => self.followed = on.then_some(self.view.camera.target.with_y(0.0)),
        }
    }
}
