//! One model in a scene, with its pose, placement and look.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::crowd::DrawnCrowd;
use super::look::Look;
use super::overlays::{Overlay, bones};
use super::shading::{Shading, ShadingInputs, ShadingMode};
use super::shapes::BoneShapes;
use crate::model::{Bounds, Model, Palette, PartId};

pub(crate) struct Actor<'a> {
    pub model: &'a Model,
    pub shapes: &'a BoneShapes,
    pub palette: &'a Palette,
    pub look: &'a Look,
    /// It may move, turn and scale evenly, but not mirror.
    pub scene_from_model: Affine3A,
    pub extras: Extras,
}

/// What is drawn with an actor besides its own pose and bones, in its model space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub overlay: Overlay,
    /// Hidden by the model.
    pub ghosts: Vec<Ghost>,
    pub crowd: Option<DrawnCrowd>,
    /// Whether only its ghosts and bones are drawn.
    pub hides_model: bool,
    /// For each vertex of each part, a value that is shown as [`ShadingMode::Distance`], in place of the look's own mode.
    pub distances: Option<Arc<[Vec<f32>]>>,
}

impl Extras {
    pub fn shading_mode(&self, look: &Look) -> ShadingMode {
        if self.distances.is_some() { ShadingMode::Distance } else { look.shading.mode }
    }
}

/// The shown parts in another pose, as a translucent shape of one colour.
#[derive(Clone, Debug)]
pub(crate) struct Ghost {
    pub palette: Palette,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

/// An actor as the renderer takes it.
pub(crate) struct DrawnActor<'a> {
    pub model: &'a Model,
    pub palette: &'a Palette,
    pub scene_from_model: Affine3A,
    /// The parts to draw, furthest first.
    pub parts: Vec<DrawnPart>,
    pub shading: Shading,
    pub shading_inputs: ShadingInputs,
    pub hides_model: bool,
    pub ghosts: Vec<Ghost>,
    pub crowd: Option<DrawnCrowd>,
    /// Around its parts and its crowd, in the scene's space.
    pub(super) solid_bounds: Bounds,
    /// Around its ghosts, likewise.
    pub(super) ghost_bounds: Bounds,
}

pub(crate) struct DrawnPart {
    pub part: PartId,
    /// Whether the pose mirrors the part, which reverses its winding; `None` if it mirrors only some of it.
    pub mirrored: Option<bool>,
}

impl<'a> Actor<'a> {
    /// At the origin, with no extras.
    pub fn new(model: &'a Model, shapes: &'a BoneShapes, palette: &'a Palette, look: &'a Look) -> Self {
        Self { model, shapes, palette, look, scene_from_model: Affine3A::IDENTITY, extras: Extras::default() }
    }

    pub(super) fn placed(&self, bounds: Bounds) -> Bounds {
        bounds.corners().map(|corner| self.scene_from_model.transform_point3(corner)).collect()
    }

    /// Adds its lines and bones to the scene's `overlay`. `scene_from_view` is the camera's rotation.
    pub(super) fn draw(mut self, scene_from_view: Quat, on_light: bool, overlay: &mut Overlay) -> DrawnActor<'a> {
        let mode = self.extras.shading_mode(self.look);
        let Extras { overlay: mut own, ghosts, crowd, hides_model, distances } = std::mem::take(&mut self.extras);
        let Self { model, shapes, palette, look, scene_from_model, .. } = self;
        let model_from_view = scene_from_model.to_scale_rotation_translation().1.inverse() * scene_from_view;
        if on_light {
            own.darken_lines();
        }
        bones::draw(shapes, palette, look, model_from_view, &mut own);
        overlay.append(own, scene_from_model);

        let mut posed: Vec<(PartId, Bounds)> =
            look.visible_parts(model, palette).map(|it| (it, shapes.posed_bounds(palette, it))).collect();
        let towards_eye = model_from_view * Vec3::Z;
        posed.sort_by(|a, b| a.1.center().dot(towards_eye).total_cmp(&b.1.center().dot(towards_eye)));
        let of_crowd = crowd.as_ref().map_or(Bounds::EMPTY, |crowd| crowd.bounds);
        let of_ghosts =
            ghosts.iter().flat_map(|ghost| look.shown_parts().map(|it| shapes.posed_bounds(&ghost.palette, it)));
        DrawnActor {
            solid_bounds: self.placed(posed.iter().map(|&(_, bounds)| bounds).fold(of_crowd, Bounds::union)),
            ghost_bounds: self.placed(of_ghosts.fold(Bounds::EMPTY, Bounds::union)),
            parts: posed
                .iter()
                .map(|&(part, _)| DrawnPart { part, mirrored: shapes.mirrored(palette, part) })
                .collect(),
            shading: Shading { mode, ..look.shading },
            shading_inputs: ShadingInputs { distances, ..ShadingInputs::new(mode, shapes, look.selected) },
            hides_model,
            model,
            palette,
            scene_from_model,
            ghosts,
            crowd,
        }
    }
}

impl DrawnActor<'_> {
    /// Only solid materials do: the other modes are for reading values.
    pub fn casts_shadow(&self) -> bool {
        self.shading.mode == ShadingMode::Material
            && !self.shading.see_through
            && !self.parts.is_empty()
            && !self.hides_model
    }
}
