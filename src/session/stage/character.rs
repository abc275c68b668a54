//! The document's model as it plays: the transport, and the pose that it gives now.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Affine3A, Vec3};

use super::ruler_keys::{RulerKeys, keys_on_ruler};
use super::transport::Transport;
use crate::anim::{self, Crossing, RootMotion, Setup};
use crate::document::Document;
use crate::model::{ClipId, Model, NodeId, Palette, Pose};
use crate::scene::BoneShapes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShownPose {
    Animated,
    Rest,
    Bind,
}

/// What showing a model needs that takes too long to work out within a frame. The job that builds a model makes it.
#[derive(Clone)]
pub(crate) struct Figure {
    pub shapes: Arc<BoneShapes>,
    /// The joint that carries the character, unless the recipe names another.
    root: Option<NodeId>,
    /// The rest pose; or for bare bones, which often rest in a heap, the start of the first clip.
    pub(super) standing: Arc<Palette>,
}

impl Figure {
    pub fn new(model: &Model) -> Self {
        let mut pose = Pose::rest(model);
        if !model.has_surface() && !model.clips.is_empty() {
            anim::sample(model, ClipId(0), 0.0, &mut pose);
        }
        Self {
            shapes: Arc::new(BoneShapes::new(model)),
            root: anim::root_node(model),
            standing: Arc::new(Palette::new(model, &pose)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Character {
    pub document: Arc<Document>,
    pub figure: Figure,
    pub transport: Transport,
    pub shown_pose: ShownPose,
    pub pose: Pose,
    pub palette: Palette,
    /// How long those two last took to make.
    pub pose_time: Duration,
    /// How far accumulated root motion has carried the character, and its IK targets with it.
    pub carried: Affine3A,
    pub ruler_keys: RulerKeys,
    /// Where markers are passed on the Mix view's timeline.
    pub crossings: Vec<Crossing>,
}

impl Character {
    pub(super) fn new(document: Arc<Document>, figure: Figure) -> Result<Self, anim::Error> {
        Ok(Self {
            transport: Transport::new(document.clone(), figure.root)?,
            shown_pose: ShownPose::Animated,
            pose: Pose::rest(document.model()),
            palette: Palette::default(),
            pose_time: Duration::ZERO,
            carried: Affine3A::IDENTITY,
            ruler_keys: RulerKeys::default(),
            crossings: Vec::new(),
            document,
            figure,
        })
    }

    /// `figure` is that of the document's model, if that is another. After an error nothing has changed.
    pub(super) fn show(&mut self, document: &Arc<Document>, figure: Option<Figure>) -> Result<(), anim::Error> {
        let figure = figure.unwrap_or_else(|| self.figure.clone());
        self.transport = self.transport.carried_to(document.clone(), figure.root)?;
        (self.document, self.figure) = (document.clone(), figure);
        Ok(())
    }

    pub fn model(&self) -> &Model {
        self.document.model()
    }

    pub fn setup(&self) -> &Setup {
        &self.document.setup
    }

    pub fn shapes(&self) -> &BoneShapes {
        &self.figure.shapes
    }

    pub fn root(&self) -> Option<NodeId> {
        self.setup().root.or(self.figure.root)
    }

    /// As it plays, which is in place if the user has asked to see it so.
    pub fn root_motion(&self) -> RootMotion {
        self.transport.mixer.setup().root_motion
    }

    /// How far a pose has taken the character from where it stands. Sway, crouches and hops do not count, so that a
    /// camera which follows this is still for them.
    pub(super) fn travel_in(&self, palette: &Palette) -> Vec3 {
        let offset = |root: NodeId| {
            palette.model_from_node[root.0].translation - self.figure.standing.model_from_node[root.0].translation
        };
        let (offset, size) =
            (self.root().map(offset).filter(|it| it.is_finite()).map_or(Vec3::ZERO, Vec3::from), self.shapes().size);
        let ground = offset.with_y(0.0);
        (ground - ground.clamp_length_max(0.08 * size)).with_y(offset.y - offset.y.clamp(-0.5 * size, 0.2 * size))
    }

    /// A clip on its own at a time on the ruler, round which it loops if the transport does.
    pub(super) fn palette_of(&self, clip: ClipId, time_s: f64) -> Palette {
        let (model, mut pose) = (self.model(), Pose::default());
        let duration_s = f64::from(model.clips[clip.0].duration_s);
        let wraps = self.transport.looping && duration_s > 0.0 && time_s > duration_s;
        anim::sample(model, clip, (if wraps { time_s % duration_s } else { time_s }) as f32, &mut pose);
        self.palette_with_turns(pose)
    }

    /// A clip as it was before its edits, at the playhead. It keeps in step unless the edits changed the pace, which is then
    /// the difference to see.
    pub(super) fn unedited_palette(&self, clip: ClipId) -> Palette {
        let (lineage, now_s) = (self.document.built.lineages.of(clip), self.transport.position_s());
        let time_s = if lineage.timing.stretch == 1.0 { lineage.timing.before(now_s) } else { now_s };
        let mut pose = Pose::default();
        anim::plain::sample_clip(self.model(), &lineage.unedited, time_s as f32, &mut pose);
        self.palette_with_turns(pose)
    }

    fn palette_with_turns(&self, mut pose: Pose) -> Palette {
        let mut palette = Palette::default();
        self.setup().apply_turns(&mut pose);
        self.document.configure(&mut palette);
        palette.update(self.model(), &pose);
        palette
    }

    pub fn is_animated(&self) -> bool {
        self.shown_pose == ShownPose::Animated
    }

    /// Where a node is now, in model space.
    pub fn position(&self, node: NodeId) -> Vec3 {
        self.palette.model_from_node[node.0].translation.into()
    }

    /// The space of an IK target that follows this joint, or none.
    pub fn model_from_target(&self, follows: Option<NodeId>) -> Affine3A {
        follows.map_or(self.carried, |joint| self.palette.model_from_node[joint.0])
    }

    /// How much of the pose each clip makes now; only those that play.
    pub fn clip_weights(&self) -> Vec<(ClipId, f32)> {
        let plan = self.transport.plan().into_iter().filter(|_| self.is_animated());
        plan.map(|playing| (playing.clip, playing.weight)).collect()
    }

    pub(super) fn update_ruler(&mut self, selected: Option<NodeId>) {
        let of_selected = selected.map(|node| keys_on_ruler(&self.transport, Some(node))).unwrap_or_default();
        self.ruler_keys = RulerKeys { all: keys_on_ruler(&self.transport, None), selected: of_selected };
        self.crossings = self.transport.mixer.markers_crossed(0.0, self.transport.duration_s());
    }

    pub(super) fn update_pose(&mut self) {
        let (document, started) = (&*self.document, Instant::now());
        let model = document.model();
        match self.shown_pose {
            ShownPose::Animated => self.transport.pose(&mut self.pose),
            ShownPose::Rest => self.pose.reset(model),
            ShownPose::Bind => self.pose = Pose::bind(model),
        }
        if self.shown_pose != ShownPose::Animated {
            document.setup.apply_turns(&mut self.pose);
        }
        document.configure(&mut self.palette);
        self.palette.update(model, &self.pose);
        self.pose_time = started.elapsed();

        let is_carried = self.is_animated() && self.root_motion() == RootMotion::Accumulate;
        let (mixer, now_s) = self.transport.timeline_mut();
        self.carried = if is_carried { mixer.travel(model, now_s) } else { Affine3A::IDENTITY };
    }
}
