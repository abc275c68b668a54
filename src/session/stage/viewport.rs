//! The camera: moving it, framing things in it, and keeping a character that travels in sight.

use glam::{Vec2, Vec3};

use super::character::Character;
use super::overlays::travels;
use crate::anim::RootMotion;
use crate::model::{Bounds, Model, Palette};
use crate::scene::{Camera, Look, Projection, View, Viewpoint};

/// Drags and places are in viewport heights, with Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CameraMove {
    Orbit(Vec2),
    Pan(Vec2),
    /// Above 1 comes closer, towards a place that is measured from the viewport's middle.
    Zoom(f32, Vec2),
    /// Centres a point, to orbit round it.
    Pivot(Vec3),
    FrameAll,
    /// The selected vertex, part or joint, or with none everything.
    FrameSelection,
    LookFrom(Viewpoint),
    /// From the end of one of the model's axes.
    LookFromAxis(Vec3),
    /// The viewport has this size in points. The first one frames the model.
    Resize(Vec2),
}

/// How a clip that travels is kept in sight. It changes only what is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Travel {
    InPlace,
    #[default]
    Follow,
    /// The camera stands where it sees the whole path.
    AsAuthored,
}

#[derive(Clone)]
pub(crate) struct Viewport {
    pub view: View,
    /// In points; zero until it has been laid out.
    pub size: Vec2,
    pub travel: Travel,
    /// Whether the user has chosen what the camera looks at, or from how near, since everything was last framed.
    pub(super) is_aimed: bool,
    /// The camera to go back to, while clips play side by side.
    pub(super) set_aside: Option<Camera>,
    /// How far the character had travelled when it was last posed.
    followed: Vec3,
}

impl Viewport {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            view: View::new(model),
            size: Vec2::ZERO,
            travel: Travel::default(),
            is_aimed: false,
            set_aside: None,
            followed: Vec3::ZERO,
        }
    }

    /// For turning points of the model into points of the viewport, and back.
    pub fn projection(&self) -> Projection {
        self.view.camera.projection(self.size, Bounds::EMPTY)
    }

    pub(super) fn aspect(&self) -> f32 {
        self.size.x.max(1.0) / self.size.y.max(1.0)
    }

    pub(super) fn frame(&mut self, points: &[Vec3]) {
        self.view.camera.frame(points, self.aspect());
    }

    /// With enough of the surroundings to tell where on a character of this size they are.
    pub(super) fn frame_detail(&mut self, mut points: Vec<Vec3>, character_size: f32) {
        let (bounds, margin) = (Bounds::from_iter(points.iter().copied()), 0.08 * character_size);
        if !bounds.is_empty() {
            points.extend([bounds.center() - margin, bounds.center() + margin]);
            self.frame(&points);
            self.is_aimed = true;
        }
    }

    /// Travel that accumulates has no whole path to hold, so it is always followed.
    fn follows(&self, character: &Character) -> bool {
        self.travel != Travel::AsAuthored || character.root_motion() == RootMotion::Accumulate
    }

    pub(super) fn follow(&mut self, character: &Character) {
        let now = character.travel_in(&character.palette);
        let step = now - std::mem::replace(&mut self.followed, now);
        let follows = self.follows(character);
        let camera = self.set_aside.as_mut().unwrap_or(&mut self.view.camera);
        camera.target += if follows { step } else { Vec3::ZERO };
    }

    /// The character as it is now, and wherever else a camera that stands still will see it.
    pub(super) fn points_to_hold(&self, character: &Character, look: &Look) -> Vec<Vec3> {
        let mut points = look.points(character.model(), character.shapes(), &character.palette);
        if !self.follows(character) && character.is_animated() {
            let bounds = Bounds::from_iter(points.iter().copied());
            let path =
                travels(character).into_iter().map(|travel| travel - self.followed).filter(|step| *step != Vec3::ZERO);
            points.extend(path.flat_map(|step| bounds.corners().map(move |corner| corner + step)));
        }
        points
    }

    /// Whether the camera stands still, and the clip would take the character out of its sight.
    pub(super) fn loses_sight(&self, character: &Character) -> bool {
        let Some(root) = character.root().filter(|_| !self.follows(character) && self.set_aside.is_none()) else {
            return false;
        };
        let (home, projection) = (character.position(root) - self.followed, self.projection());
        let is_seen = |point: Vec3| {
            projection.project(point).is_some_and(|at| at.cmpge(Vec2::ZERO).all() && at.cmple(self.size).all())
        };
        let path = travels(character);
        (!self.is_aimed || path.iter().any(|travel| *travel != Vec3::ZERO))
            && !path.into_iter().all(|travel| is_seen(home + travel))
    }

    /// What to frame when a model opens: [`Self::points_to_hold`] and the first clip's poses, unless those would make the
    /// model small.
    pub(super) fn opening_points(&self, character: &Character, look: &Look) -> Vec<Vec3> {
        const MOST_POINTS: usize = 20_000;
        let (model, shapes) = (character.model(), character.shapes());
        let thinned = |points: Vec<Vec3>| {
            points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).copied().collect::<Vec<Vec3>>()
        };
        let points_of = |palette: Palette| {
            let shift = self.followed - character.travel_in(&palette);
            thinned(look.points(model, shapes, &palette)).into_iter().map(move |point| point + shift)
        };
        let now = self.points_to_hold(character, look);
        let mut all = now.clone();
        if let Some(clip) = character.transport.main_clip().filter(|_| now.len() < 10 * MOST_POINTS) {
            let step_s = f64::from(model.clips[clip.0].duration_s) / 6.0;
            all.extend((1..=6).flat_map(|step| points_of(character.palette_of(clip, step_s * f64::from(step)))));
        }
        let size = |points: &[Vec3]| points.iter().copied().collect::<Bounds>().diagonal();
        if size(&all) <= 2.5 * size(&now) || size(&now) < 0.05 * shapes.size { all } else { now }
    }
}
