//! How a pose is shown, with no GPU: the camera, what is visible, overlay geometry and picking.

mod bones;
mod camera;
mod crowd;
pub(crate) mod curves;
mod grid;
mod look;
mod overlay;
mod rig;
mod rows;
mod shading;
mod vertex;

pub(crate) use bones::{BoneStyle, pick_joint};
pub(crate) use camera::{Camera, Projection, Viewpoint};
pub(crate) use crowd::{Crowd, DrawnCrowd, Moment};
use glam::{Vec2, Vec3};
pub(crate) use look::{Quality, Shadow};
pub(crate) use overlay::{Ghost, Line, Overlay, Point};
pub(crate) use rig::Rig;
pub(crate) use rows::{PoseRows, Strides};
pub(crate) use shading::{Ramp, Shading, ShadingInputs, ShadingMode, Stop};
pub(crate) use vertex::{Stretch, Vertex, pick_vertex};

use crate::anim;
use crate::model::{Bounds, Model, NodeId, Palette, PartId};

/// sRGB.
pub(crate) const BACKGROUND: [u8; 3] = [58, 62, 70];
pub(crate) const LIGHT_BACKGROUND: [u8; 3] = [214, 218, 224];

/// The user's choices about how the model is shown.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub camera: Camera,
    /// sRGB; `None` is transparent.
    pub background: Option<[u8; 3]>,
    pub grid: bool,
    /// Its anti-aliasing is chosen when a renderer is made.
    pub quality: Quality,
    /// Each stop doubles the light.
    pub exposure_stops: f32,
    pub bones: BoneStyle,
    pub shading: Shading,
    /// Whether each part is drawn.
    pub shown: Vec<bool>,
    pub selected: Option<NodeId>,
}

/// Everything about one picture besides the model and its palette.
pub(crate) struct Scene {
    pub projection: Projection,
    pub background: Option<[u8; 3]>,
    /// The parts to draw, furthest first.
    pub parts: Vec<DrawnPart>,
    pub overlay: Overlay,
    pub shadow: Option<Shadow>,
    pub exposure_stops: f32,
    pub shading: Shading,
    pub shading_inputs: ShadingInputs,
}

pub(crate) struct DrawnPart {
    pub part: PartId,
    /// Whether the pose mirrors the part, which reverses its winding; `None` if it mirrors only some of it.
    pub mirrored: Option<bool>,
}

impl View {
    /// Shows every part, or the bones if there is none. The camera still has to be framed.
    pub fn new(model: &Model) -> Self {
        Self {
            camera: Camera::new(model.front),
            background: Some(BACKGROUND),
            grid: true,
            quality: Quality::default(),
            exposure_stops: 0.0,
            bones: BoneStyle { visible: model.parts.is_empty(), ..BoneStyle::default() },
            shading: Shading::default(),
            shown: vec![true; model.parts.len()],
            selected: None,
        }
    }

    pub fn shown_parts(&self) -> impl Iterator<Item = PartId> {
        (0..self.shown.len()).filter(|&part| self.shown[part]).map(PartId)
    }

    /// The points that a picture of this pose has to hold: the visible vertices, or with none the joints.
    pub fn points(&self, model: &Model, rig: &Rig, palette: &Palette) -> Vec<Vec3> {
        let parts = self.shown_parts();
        let mut points: Vec<Vec3> = parts.flat_map(|part| anim::deform(model, palette, part).positions).collect();
        if points.is_empty() {
            points.extend(rig.joint_positions(palette));
        }
        points
    }

    /// Only solid materials cast one: the other modes are for reading values.
    fn shadow(&self, rig: &Rig, posed: &[(PartId, Bounds)], overlay: &Overlay) -> Option<Shadow> {
        let solid = self.shading.mode == ShadingMode::Material && !self.shading.see_through;
        if self.quality != Quality::High || !solid || posed.is_empty() {
            return None;
        }
        let crowd = overlay.crowd.as_ref().map_or(Bounds::EMPTY, |crowd| crowd.bounds);
        Shadow::new(rig, posed.iter().map(|&(_, bounds)| bounds).fold(crowd, Bounds::union))
    }

    /// `size` is the viewport's, in any unit. `extras` is further overlay geometry, which this adds to.
    pub fn scene(&self, rig: &Rig, palette: &Palette, size: Vec2, extras: Overlay) -> Scene {
        let mut overlay = extras;
        let on_light = self.background.is_some_and(|[_, green, _]| green > 140);
        if on_light {
            overlay.darken_lines();
        }
        if self.grid {
            grid::draw(rig, self.camera.target, on_light, &mut overlay);
        }
        bones::draw(rig, palette, self, &mut overlay);
        let mut posed: Vec<(PartId, Bounds)> =
            self.shown_parts().map(|it| (it, rig.posed_bounds(palette, it))).collect();
        let ghosts =
            overlay.ghosts.iter().flat_map(|ghost| self.shown_parts().map(|it| rig.posed_bounds(&ghost.palette, it)));
        let all = posed.iter().map(|&(_, bounds)| bounds).chain(ghosts).fold(overlay.bounds(), Bounds::union);
        let shadow = self.shadow(rig, &posed, &overlay);
        let all = shadow.map_or(all, |shadow| all.union(shadow.patch));
        let towards_eye = self.camera.rotation() * Vec3::Z;
        posed.sort_by(|a, b| a.1.center().dot(towards_eye).total_cmp(&b.1.center().dot(towards_eye)));
        let parts = posed.iter().map(|&(part, _)| DrawnPart { part, mirrored: rig.mirrored(palette, part) }).collect();
        let shading_inputs = ShadingInputs::new(self.shading.mode, rig, self.selected);
        Scene {
            background: self.background,
            projection: self.camera.projection(size, all),
            parts,
            overlay,
            shadow,
            exposure_stops: self.exposure_stops,
            shading: self.shading,
            shading_inputs,
        }
    }
}
