//! What to take pictures of.

use glam::Vec3;

use crate::document::Document;
use crate::model::Palette;
use crate::scene::{Actor, BoneShapes, Extras, FilmFrame, Look, View};

pub(crate) struct Subject<'a> {
    pub document: &'a Document,
    pub shapes: &'a BoneShapes,
    pub look: &'a Look,
    pub view: View,
    /// 0 if it stands still.
    pub duration_s: f64,
    /// For times from 0 to the duration, in any order.
    pub frame_at: &'a mut dyn FnMut(f64) -> FilmFrame,
}

impl<'a> Subject<'a> {
    /// The scene's list of actors for one pose.
    pub(super) fn actors<'p>(&self, palette: &'p Palette, extras: Extras) -> Vec<Actor<'p>>
    where
        'a: 'p,
    {
        vec![Actor { extras, ..Actor::new(self.document.model(), self.shapes, palette, self.look) }]
    }

    /// What a picture of one pose has to hold.
    pub(super) fn points(&self, palette: &Palette) -> Vec<Vec3> {
        self.look.points(self.document.model(), self.shapes, palette)
    }
}
