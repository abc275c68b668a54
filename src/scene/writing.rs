//! Text and legends over a picture, laid out once for both the window and saved pictures. Lengths are in points.

use glam::{Vec2, Vec3};

use super::camera::{Camera, Projection};
use super::lineup::Lineup;
use super::shading::{Ramp, ShadingMode, Stop};

pub(crate) const TEXT_HEIGHT: f32 = 11.5;
const LINE_HEIGHT: f32 = 15.0;
/// More would not fit on any screen.
const MOST_NAMES: usize = 300;
const NAME_GAP: f32 = 9.0;
const LEGEND_WIDTH: f32 = 250.0;
const LEGEND_MARGIN: Vec2 = Vec2::new(8.0, 5.0);
const BAR_HEIGHT: f32 = 10.0;

/// A colour by its use, since that depends on the background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ink {
    Text,
    Weak,
    Selected,
    /// Behind text, letting a little of the picture through.
    Backing,
    Panel,
    Srgb([u8; 3]),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mark {
    Fill {
        min: Vec2,
        size: Vec2,
        ink: Ink,
    },
    /// `at` is the middle of its left end. It is shortened if it is wider than `room`.
    Text {
        at: Vec2,
        room: f32,
        text: String,
        ink: Ink,
    },
}

/// Marks in the order in which they are drawn, from the picture's top left.
pub(crate) struct Writing<'a> {
    pub marks: Vec<Mark>,
    size: Vec2,
    /// The width of a text of [`TEXT_HEIGHT`].
    measure: &'a mut dyn FnMut(&str) -> f32,
}

/// The heading of a shading mode's legend, and its colours if they mean anything yet.
pub(crate) struct Legend {
    pub heading: String,
    ramp: Option<&'static Ramp>,
}

impl Legend {
    /// `joint` is the selected one's name. `None` for a mode that needs no legend.
    pub fn new(mode: ShadingMode, joint: Option<&str>) -> Option<Self> {
        let ramp = Some(mode.ramp()?);
        Some(match (mode, joint) {
            (ShadingMode::Weights, None) => {
                Self { heading: "Select a joint to see its weights".to_owned(), ramp: None }
            }
            (ShadingMode::Weights, Some(joint)) => Self { heading: format!("Weights of {joint}"), ramp },
            _ => Self { heading: mode.words()[2].to_owned(), ramp },
        })
    }

    /// Its top left and its size, in the lower right corner of a picture.
    pub fn place(&self, picture: Vec2) -> (Vec2, Vec2) {
        let height = LINE_HEIGHT + self.ramp.map_or(0.0, |_| 4.0 + BAR_HEIGHT + LINE_HEIGHT);
        let size = Vec2::new(LEGEND_WIDTH, height) + 2.0 * LEGEND_MARGIN;
        (picture - size - 8.0, size)
    }
}

impl<'a> Writing<'a> {
    pub fn new(size: Vec2, measure: &'a mut dyn FnMut(&str) -> f32) -> Self {
        Self { marks: Vec::new(), size, measure }
    }

    fn label(&mut self, min: Vec2, width: f32, text: String, ink: Ink) {
        self.marks.push(Mark::Fill { min, size: Vec2::new(width + 6.0, LINE_HEIGHT), ink: Ink::Backing });
        self.marks.push(Mark::Text { at: min + Vec2::new(3.0, 0.5 * LINE_HEIGHT), room: width + 1.0, text, ink });
    }

    /// A name goes to the right of its point, or else to the left, or else is left out. The first have first claim.
    pub fn names(&mut self, projection: &Projection, names: impl IntoIterator<Item = (Vec3, String, Ink)>) {
        let mut taken: Vec<[Vec2; 2]> = Vec::new();
        for (point, name, ink) in names {
            let Some(anchor) =
                projection.project(point).filter(|at| at.cmpge(Vec2::ZERO).all() && at.cmple(self.size).all())
            else {
                continue;
            };
            let free = |width: f32| {
                let size = Vec2::new(width + 6.0, LINE_HEIGHT);
                let sides =
                    [NAME_GAP - 3.0, 3.0 - NAME_GAP - size.x].map(|x| anchor + Vec2::new(x, -0.5 * LINE_HEIGHT));
                let is_free = |[min, max]: &[Vec2; 2]| {
                    taken.iter().all(|other| min.cmpge(other[1]).any() || max.cmple(other[0]).any())
                };
                sides.map(|min| [min, min + size]).into_iter().find(is_free)
            };
            // In a crowd of joints, most are turned away before their text is measured.
            if taken.len() < MOST_NAMES && free(4.0).is_some() {
                let width = (self.measure)(&name);
                if let Some(place) = free(width) {
                    self.label(place[0], width, name, ink);
                    taken.push(place);
                }
            }
        }
    }

    /// A word over a point.
    pub fn caption(&mut self, projection: &Projection, point: Vec3, word: &str) {
        let width = (self.measure)(word);
        if let Some(at) = projection.project(point) {
            let min = at + Vec2::new(-0.5 * width - 3.0, -1.5 * LINE_HEIGHT);
            self.label(min.with_y(min.y.max(4.0)), width, word.to_owned(), Ink::Text);
        }
    }

    /// Each copy's name, under it.
    pub fn lineup(&mut self, lineup: &Lineup, camera: &Camera, projection: &Projection) {
        let [lefts, rights] = [-0.5, 0.5].map(|x| lineup.points(camera.rotation(), Vec2::new(x, -0.45)));
        for (member, (left, right)) in lineup.members.iter().zip(lefts.into_iter().zip(rights)) {
            let Some((left, right)) = projection.project(left).zip(projection.project(right)) else { continue };
            let width = (self.measure)(&member.name).min(right.x - left.x - 8.0).max(0.0);
            self.label(
                left.midpoint(right) - 0.5 * Vec2::new(width + 6.0, LINE_HEIGHT),
                width,
                member.name.clone(),
                Ink::Text,
            );
        }
    }

    /// Each stop gets an equal cell, with its own colour in the middle and its label below.
    pub fn legend(&mut self, legend: &Legend) {
        let (min, size) = legend.place(self.size);
        let (corner, text) = (min + LEGEND_MARGIN, legend.heading.clone());
        self.marks.push(Mark::Fill { min, size, ink: Ink::Panel });
        self.marks.push(Mark::Text {
            at: corner + Vec2::Y * 0.5 * LINE_HEIGHT,
            room: LEGEND_WIDTH,
            text,
            ink: Ink::Text,
        });
        let Some(ramp) = legend.ramp else { return };

        let zero = ramp.zero.map(|color| Stop(0.0, color, "0"));
        let stops: Vec<&Stop> = zero.iter().chain(ramp.stops).collect();
        let (bar, cell) = (corner + Vec2::Y * (LINE_HEIGHT + 4.0), LEGEND_WIDTH / stops.len() as f32);
        let blends_with_next = |at: usize| !ramp.stepped && at + 1 < stops.len() && (at > 0 || zero.is_none());
        for step in 0..LEGEND_WIDTH as usize / 2 {
            let place = (2.0 * step as f32 + 1.0) / cell;
            let (before, share) = ((place - 0.5).max(0.0) as usize, (place - 0.5).max(0.0).fract());
            let color = if blends_with_next(before) {
                let [from, to] = [before, before + 1].map(|at| Vec3::from(stops[at].1.map(f32::from)));
                from.lerp(to, share).to_array().map(|channel| channel.round() as u8)
            } else {
                stops[(place as usize).min(stops.len() - 1)].1
            };
            self.marks.push(Mark::Fill {
                min: bar + Vec2::X * 2.0 * step as f32,
                size: Vec2::new(2.0, BAR_HEIGHT),
                ink: Ink::Srgb(color),
            });
        }
        for (index, &&Stop(_, _, label)) in stops.iter().enumerate() {
            let at = bar
                + Vec2::new(
                    (index as f32 + 0.5) * cell - 0.5 * (self.measure)(label),
                    BAR_HEIGHT + 2.0 + 0.5 * LINE_HEIGHT,
                );
            self.marks.push(Mark::Text { at, room: 2.0 * cell, text: label.to_owned(), ink: Ink::Weak });
        }
    }
}
