//! Joint names, clip names and the legend on a saved picture.

use egui::pos2;
use glam::{Vec2, Vec3};
use image::{Pixel, Rgba, RgbaImage};

use super::canvas::Canvas;
use super::error::Error;
use super::lettering::Lettering;
use super::subject::Subject;
use crate::document::Label;
use crate::model::{Bounds, NodeId};
use crate::scene::{FilmFrame, Ink, Legend, Mark, PictureRequest, TEXT_HEIGHT, View, Writing};

pub(super) struct Annotator {
    request: PictureRequest,
    size_px: Vec2,
    pixels_per_point: f32,
    /// Made when there is first something to write, since it looks for the system's fonts.
    lettering: Option<Lettering>,
    marks: Vec<Mark>,
    on_light: bool,
}

impl Annotator {
    pub fn new(request: &PictureRequest, canvas: &Canvas) -> Self {
        let (size_px, pixels_per_point) = (canvas.size_px(), canvas.pixels_per_point());
        Self { request: *request, size_px, pixels_per_point, lettering: None, marks: Vec::new(), on_light: false }
    }

    /// Draws a frame whole, with its writing on it.
    pub fn picture(
        &mut self,
        canvas: &mut Canvas,
        subject: &Subject<'_>,
        frame: &FilmFrame,
        view: &View,
    ) -> Result<RgbaImage, Error> {
        let mut picture = canvas.draw_whole(subject.scene(frame, view, canvas.size_px()))?;
        self.lay_out(subject, frame, view);
        self.paint(&mut picture, 0);
        Ok(picture)
    }

    /// Decides what [`Self::paint`] will write.
    pub fn lay_out(&mut self, subject: &Subject<'_>, frame: &FilmFrame, view: &View) {
        let (look, labels, size) =
            (subject.look, &subject.document.keys().labels, self.size_px / self.pixels_per_point);
        let (lettering, scale) = (&mut self.lettering, self.pixels_per_point);
        let measure = &mut |text: &str| {
            lettering.get_or_insert_with(|| Lettering::new(TEXT_HEIGHT * scale)).width_px(text) / scale
        };
        let (mut writing, projection) = (Writing::new(size, measure), view.camera.projection(size, Bounds::EMPTY));
        if let Some(lineup) = &frame.lineup {
            writing.lineup(lineup, &view.camera, &projection);
        } else if self.request.names {
            let others = look.drawn_joints(subject.shapes).filter(|&joint| look.selected != Some(joint));
            let name = |joint: NodeId| {
                let ink = if look.selected == Some(joint) { Ink::Selected } else { Ink::Text };
                (
                    Vec3::from(frame.palette.model_from_node[joint.0].translation),
                    labels.joints[joint.0].short.clone(),
                    ink,
                )
            };
            writing.names(&projection, look.selected.into_iter().chain(others).map(name));
        }
        let selected = look.selected.map(|joint| labels.joints[joint.0].short.as_str());
        if let Some(legend) = Legend::new(frame.extras.shading_mode(look), selected).filter(|_| self.request.legend) {
            writing.legend(&legend);
        }
        (self.marks, self.on_light) = (writing.marks, view.is_light());
    }

    /// `band` is the rows of the picture from `top` on.
    pub fn paint(&mut self, band: &mut RgbaImage, top: u32) {
        let scale = self.pixels_per_point;
        let in_band = |point: Vec2| (point * scale).round() - Vec2::Y * top as f32;
        for mark in &self.marks {
            match mark {
                Mark::Fill { min, size, ink } => {
                    let [[left, top], [right, bottom]] =
                        [*min, *min + *size].map(|it| in_band(it).to_array().map(|it| it as u32));
                    let (columns, rows) = (left..right.min(band.width()), top..bottom.min(band.height()));
                    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                        band.get_pixel_mut(x, y).blend(&Rgba(color(*ink, self.on_light)));
                    }
                }
                Mark::Text { at, room, text, ink } => {
                    let lettering = self.lettering.get_or_insert_with(|| Lettering::new(TEXT_HEIGHT * scale));
                    let (line, at, [r, g, b, _]) =
                        (lettering.line(&Label::new(text), room * scale), in_band(*at), color(*ink, self.on_light));
                    lettering.paint(band, &line, pos2(at.x, at.y), [r, g, b]);
                }
            }
        }
    }
}

/// As in the window's two themes.
fn color(ink: Ink, on_light: bool) -> [u8; 4] {
    let [dark, light] = match ink {
        Ink::Text => [[222, 225, 232, 255], [30, 33, 40, 255]],
        Ink::Weak => [[148, 154, 167, 255], [94, 100, 114, 255]],
        Ink::Selected => [[255, 176, 56, 255], [176, 92, 0, 255]],
        Ink::Backing => [[21, 22, 26, 190], [255, 255, 255, 190]],
        Ink::Panel => [[30, 32, 37, 255], [240, 241, 244, 255]],
        Ink::Srgb([r, g, b]) => [[r, g, b, 255]; 2],
    };
    if on_light { light } else { dark }
}
