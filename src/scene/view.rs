//! The camera and the surroundings that all actors share, and the scene that they make together.

use glam::{Vec2, Vec3};

use super::actor::{Actor, DrawnActor};
use super::camera::{Camera, Projection};
use super::overlays::{Overlay, grid};
use super::quality::{KeyShadow, Quality, Shadow};
use crate::model::{Bounds, Model};

/// sRGB.
pub(crate) const BACKGROUND: [u8; 3] = [58, 62, 70];
pub(crate) const LIGHT_BACKGROUND: [u8; 3] = [214, 218, 224];

#[derive(Clone, Debug)]
pub(crate) struct View {
    pub camera: Camera,
    /// sRGB; `None` is transparent.
    pub background: Option<[u8; 3]>,
    pub grid: bool,
    /// Whether the actors stand on one floor, which has the grid and a shadow.
    pub has_floor: bool,
    /// Its anti-aliasing is chosen when a renderer is made.
    pub quality: Quality,
    /// Each stop doubles the light.
    pub exposure_stops: f32,
}

/// Everything about one picture.
pub(crate) struct Scene<'a> {
    pub projection: Projection,
    pub background: Option<[u8; 3]>,
    pub actors: Vec<DrawnActor<'a>>,
    /// The grid, and the lines and bones of all the actors.
    pub overlay: Overlay,
    /// On the ground.
    pub shadow: Option<Shadow>,
    pub key_shadow: Option<KeyShadow>,
    pub exposure_stops: f32,
}

impl View {
    /// Looks at the model's front. The camera still has to be framed.
    pub fn new(model: &Model) -> Self {
        let camera = Camera::new(model.front);
        Self {
            camera,
            background: Some(BACKGROUND),
            grid: true,
            has_floor: true,
            quality: Quality::default(),
            exposure_stops: 0.0,
        }
    }

    pub fn is_light(&self) -> bool {
        self.background.is_some_and(|[_, green, _]| green > 140)
    }

    /// `size` is the viewport's, in any unit. The first actor sets the height of the ground and the scale of the grid.
    pub fn scene<'a>(&self, actors: Vec<Actor<'a>>, size: Vec2) -> Scene<'a> {
        let on_light = self.is_light();
        let (first, mut overlay) = (actors.first().map(|actor| actor.shapes), Overlay::default());
        let crowds = actors.iter().flat_map(|actor| Some(actor.placed(actor.extras.crowd.as_ref()?.bounds)));
        let places: Bounds = actors.iter().map(|actor| Vec3::from(actor.scene_from_model.translation)).collect();
        let spread = crowds.fold(places, Bounds::union).diagonal();

        let draw = |actor: Actor<'a>| actor.draw(self.camera.rotation(), on_light, &mut overlay);
        let actors: Vec<DrawnActor<'a>> = actors.into_iter().map(draw).collect();
        if let Some(shapes) = first.filter(|_| self.grid && self.has_floor) {
            grid::draw(shapes, spread, self.camera.target, on_light, &mut overlay);
        }
        let casters = actors.iter().filter(|actor| actor.casts_shadow()).map(|actor| actor.solid_bounds);
        let casters = casters.fold(Bounds::EMPTY, Bounds::union);
        let shadowed = first.filter(|_| self.quality == Quality::High);
        let shadow = shadowed.filter(|_| self.has_floor).and_then(|shapes| Shadow::new(shapes, casters));
        let key_shadow = shadowed.and_then(|shapes| KeyShadow::new(shapes, casters, self.camera.rotation()));
        let drawn = actors.iter().flat_map(|actor| [actor.solid_bounds, actor.ghost_bounds]);
        let all = drawn.chain(shadow.map(|shadow| shadow.patch)).fold(overlay.bounds(), Bounds::union);
        let projection = self.camera.projection(size, all);
        Scene {
            projection,
            background: self.background,
            actors,
            overlay,
            shadow,
            key_shadow,
            exposure_stops: self.exposure_stops,
        }
    }
}
