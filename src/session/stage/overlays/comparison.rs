//! An older version of the model, playing beside it or over it on the same clock, and how far apart the two are.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::anim::{self, plain};
use crate::compare::{Change, Comparison, Distances, Version};
use crate::document::Built;
use crate::model::{ClipId, Model, OverBudget, Palette, Pose};
use crate::scene::{Actor, Extras, Ghost, Look};
use crate::session::stage::character::{Character, Figure, ShownPose};
use crate::session::stage::play_command::Mode;

const GHOST_COLOR: [u8; 4] = [90, 190, 255, 120];
/// The room between the two when they stand side by side, in sizes of the new model.
const GAP: f32 = 0.12;

/// The old version.
#[derive(Clone)]
pub(crate) struct Baseline {
    pub title: String,
    pub built: Arc<Built>,
    pub figure: Figure,
}

#[derive(Clone)]
struct Plot {
    clip: ClipId,
    /// Times, each with the largest distance then.
    points: Vec<(f32, f32)>,
}

/// What the two poses follow from.
#[derive(Clone, PartialEq)]
struct PoseInputs {
    shown_pose: ShownPose,
    /// Each new clip that plays, with its time and weight.
    clips: Vec<(ClipId, f32, f32)>,
    /// A clip that only the old version has, and its time.
    lost_clip: Option<(ClipId, f32)>,
    shows_heat: bool,
}

#[derive(Clone)]
pub(crate) struct ComparisonView {
    pub baseline: Baseline,
    new: Arc<Model>,
    comparison: Arc<Comparison>,
    /// The change that was last gone to.
    pub chosen: Option<usize>,
    /// From the new version's place to the old one's.
    beside: Vec3,
    /// Of the new version as it stands.
    top_y: f32,
    /// `None` in the Mix view, where the old version is not shown.
    inputs: Option<PoseInputs>,
    /// The old and the new pose, with nothing but the clips in them.
    palettes: [Palette; 2],
    look: Look,
    scene_from_old: Affine3A,
    is_overlaid: bool,
    /// For each vertex of each new part, its distance from the old version as a share of the size.
    pub(super) heat: Option<Arc<[Vec<f32>]>>,
    plot: Option<Plot>,
}

impl ComparisonView {
    /// It compares the models, which takes too long for a frame. `figure` is the new one's.
    pub fn new(baseline: Baseline, new: Arc<Model>, figure: &Figure) -> Result<Self, OverBudget> {
        let (old, look) = (&baseline.built.model, Look::new(&baseline.built.model));
        let left = new.front.cross(Vec3::Y);
        let [old_points, new_points] = [(old, &baseline.figure), (&new, figure)]
            .map(|(model, figure)| Look::new(model).points(model, &figure.shapes, &figure.standing));
        let farthest = |points: &[Vec3], way: Vec3| points.iter().map(|point| point.dot(way)).fold(0.0, f32::max);
        let (apart, top_y) =
            (farthest(&new_points, left) + farthest(&old_points, -left), farthest(&new_points, Vec3::Y));
        let beside = left * (apart.max(0.3 * figure.shapes.size) + GAP * figure.shapes.size);
        let (comparison, scene_from_old) = (Arc::new(Comparison::new(old, &new)?), Affine3A::IDENTITY);
        let (chosen, inputs, palettes, is_overlaid, heat, plot) = Default::default();
        Ok(Self {
            baseline,
            new,
            comparison,
            chosen,
            beside,
            top_y,
            inputs,
            palettes,
            look,
            scene_from_old,
            is_overlaid,
            heat,
            plot,
        })
    }

    pub fn changes(&self) -> &[Change] {
        &self.comparison.changes
    }

    fn old(&self) -> &Model {
        &self.baseline.built.model
    }

    fn distances(&self) -> Distances<'_> {
        Distances { comparison: &self.comparison, old: self.old(), new: &self.new }
    }

    pub fn is_shown(&self) -> bool {
        self.inputs.is_some()
    }

    pub fn shows_heat(&self) -> bool {
        self.heat.is_some()
    }

    /// For the clip that plays; empty if the old version lacks it.
    pub fn plot(&self) -> Option<&[(f32, f32)]> {
        self.plot.as_ref().filter(|_| self.is_shown()).map(|plot| &plot.points[..])
    }

    /// The name of a clip that the old version plays alone, because the new one has lost it.
    pub fn lost_clip(&self) -> Option<&str> {
        self.inputs.as_ref()?.lost_clip.map(|(clip, _)| self.old().clips[clip.0].name.as_str())
    }

    pub(super) fn update(&mut self, character: &Character, look: &Look, is_overlaid: bool, shows_heat: bool) {
        let transport = &character.transport;
        if transport.mode == Mode::Mix {
            (self.inputs, self.heat) = (None, None);
            return;
        }
        let lost = self.chosen.map(|at| &self.changes()[at]).filter(|it| it.version == Version::Old).map(|it| it.place);
        let lost_clip = lost.and_then(|place| place.clip).map(|clip| {
            (clip, transport.position_s() as f32 % self.old().clips[clip.0].duration_s.max(f32::MIN_POSITIVE))
        });
        let clips = transport.plan().into_iter().map(|it| (it.clip, it.time_s, it.weight)).collect();
        let inputs = PoseInputs {
            shown_pose: character.shown_pose,
            clips,
            lost_clip,
            shows_heat: shows_heat && lost_clip.is_none(),
        };
        if self.inputs.as_ref() != Some(&inputs) {
            let paired =
                inputs.clips.iter().map(|&(clip, time_s, weight)| (self.comparison.old_clip(clip), time_s, weight));
            let of_old = lost_clip.map_or_else(|| paired.collect(), |(clip, time_s)| vec![(Some(clip), time_s, 1.0)]);
            let of_new =
                Vec::from_iter(inputs.clips.iter().map(|&(clip, time_s, weight)| (Some(clip), time_s, weight)));
            self.palettes =
                [posed(self.old(), inputs.shown_pose, &of_old), posed(&self.new, inputs.shown_pose, &of_new)];
            self.heat =
                inputs.shows_heat.then(|| self.distances().of_vertices(&self.palettes[0], &self.palettes[1]).into());
            self.inputs = Some(inputs);
        }
        if transport.main_clip() != self.plot.as_ref().map(|plot| plot.clip) {
            self.plot = transport.main_clip().map(|clip| Plot { clip, points: self.distances().along(clip) });
        }

        // Whatever the mixer does with the new version's travel is done with the old one's too.
        let carried = character
            .root()
            .map(|it| character.palette.model_from_node[it.0] * self.palettes[1].model_from_node[it.0].inverse());
        let carried = carried.filter(|it| it.is_finite() && lost_clip.is_none()).unwrap_or(Affine3A::IDENTITY);
        self.scene_from_old = Affine3A::from_translation(if is_overlaid { Vec3::ZERO } else { self.beside }) * carried;
        self.is_overlaid = is_overlaid;
        self.look.selected =
            lost.and_then(|place| place.node).or(look.selected.and_then(|it| self.comparison.old_node(it)));
        self.comparison.part_pairs().for_each(|[old, new]| self.look.shown[old.0] = look.shown[new.0]);
        self.look.bones.visible = (look.bones.visible && !is_overlaid) || !self.old().has_surface();
        self.look.shading = if is_overlaid { Default::default() } else { look.shading };
    }

    pub fn actor(&self) -> Option<Actor<'_>> {
        let ghosts =
            Vec::from_iter(self.is_overlaid.then(|| Ghost { palette: self.palettes[0].clone(), color: GHOST_COLOR }));
        let extras = Extras { ghosts, hides_model: self.is_overlaid, ..Extras::default() };
        let actor = || Actor::new(self.old(), &self.baseline.figure.shapes, &self.palettes[0], &self.look);
        self.is_shown().then(|| Actor { scene_from_model: self.scene_from_old, extras, ..actor() })
    }

    /// What a picture has to hold.
    pub(in crate::session::stage) fn points(&self) -> Vec<Vec3> {
        let points =
            self.is_shown().then(|| self.look.points(self.old(), &self.baseline.figure.shapes, &self.palettes[0]));
        points.into_iter().flatten().map(|point| self.scene_from_old.transform_point3(point)).collect()
    }

    /// Over the old and the new version, for their names; `None` unless they are side by side.
    pub fn tops(&self, character: &Character) -> Option<[Vec3; 2]> {
        let own = character.travel_in(&character.palette).with_y(self.top_y);
        (self.is_shown() && !self.is_overlaid).then_some([own + self.beside, own])
    }
}

/// The weighted mean of some clips, each with its time and weight. `None` is the rest pose.
fn posed(model: &Model, shown_pose: ShownPose, clips: &[(Option<ClipId>, f32, f32)]) -> Palette {
    let mut pose = if shown_pose == ShownPose::Bind { Pose::bind(model) } else { Pose::rest(model) };
    let (mut next, mut total) = (Pose::default(), 0.0);
    for &(clip, time_s, weight) in clips.iter().filter(|it| shown_pose == ShownPose::Animated && it.2 > 0.0) {
        next.reset(model);
        if let Some(clip) = clip {
            anim::sample(model, clip, time_s, &mut next);
        }
        total += weight;
        plain::mix(&mut pose, &next, weight / total);
    }
    Palette::new(model, &pose)
}
