//! What to take pictures of.

use glam::{Vec2, Vec3};

use crate::document::Document;
use crate::scene::{Actor, BoneShapes, FilmFrame, Look, Scene, View};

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
    pub(super) fn scene<'f>(&self, frame: &'f FilmFrame, view: &View, size: Vec2) -> Scene<'f>
    where
        'a: 'f,
    {
        let model = self.document.model();
        let actors = match &frame.lineup {
            Some(lineup) => lineup.actors(model, self.shapes, self.look, view.camera.rotation()),
            None => vec![Actor {
                extras: frame.extras.clone(),
                ..Actor::new(model, self.shapes, &frame.palette, self.look)
            }],
        };
        view.scene(actors, size)
    }

    /// What a picture of one frame has to hold.
    pub(super) fn points(&self, frame: &FilmFrame) -> Vec<Vec3> {
        match &frame.lineup {
            Some(lineup) => lineup.corners(self.view.camera.rotation()),
            None => self.look.points(self.document.model(), self.shapes, &frame.palette),
        }
    }
}
