//! Turns one of the source's clips into keys for the model.

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use super::Settings;
use super::drivers::{Driver, drivers};
use super::twist::{Twisted, twisted_bones};
use crate::anim::humanoid::planting::{Correction, Following, Marks, looped};
use crate::anim::humanoid::{
    Body, Outline, Sampler, Stance, fading, frame_times, low_pass, orientation, place, record, roll_rad,
};
use crate::anim::root::travelling_root;
use crate::model::{Channel, ClipId, Interpolation, NodeId, Track, arc};

/// A body that strays less than this from its start, in legs, plays in place.
const LEAST_TRAVEL: f32 = 0.3;
/// Sway that is quicker than this stays in the hips, and the rest of their path is the root's.
const SWAY_S: f32 = 0.5;

pub(super) struct Baker<'a> {
    pub own: &'a Body<'a>,
    pub theirs: &'a Body<'a>,
    pub settings: Settings,
    /// Turns the source to stand and face as the model does.
    pub facing: Quat,
    /// Scales the source by the legs, and puts its ankles level with the model's when both stand.
    pub upright_from_source: Affine3A,
    drivers: Vec<Driver>,
    twisted: Vec<Twisted>,
    outlines: [Outline; 5],
    source_bulk: Outline,
    /// For each of the source's nodes, the inverse of its base pose.
    node_from_source: Vec<Affine3A>,
    /// The share of a foot's tilt that is taken out, so that a large foot rises no more than the source's.
    levelling: f32,
    /// The joint that takes the travel, unless the hips do.
    root: Option<NodeId>,
}

/// What one thread works in.
struct Frame<'a> {
    source: Sampler<'a>,
    stance: Stance<'a>,
}

impl<'a> Baker<'a> {
    pub fn new(own: &'a Body<'a>, theirs: &'a Body<'a>, settings: &Settings) -> Self {
        let (ground, source) = (&own.ground, &theirs.ground);
        let scale = own.leg_length() / theirs.leg_length();
        let ankles = ground.home + Vec3::Y * (ground.ankle_height + settings.floor);
        let shift = ankles - scale * source.home.with_y(source.clips_floor + source.ankle_height);
        let outline = |at: usize| match own.limbs.get(at) {
            Some(limb) => limb.map(|limb| own.outline_of(&limb)).unwrap_or_default(),
            None => own.bulk(),
        };
        Self {
            own,
            theirs,
            settings: *settings,
            facing: ground.model_from_upright * source.model_from_upright.inverse(),
            upright_from_source: Affine3A::from_scale_rotation_translation(
                Vec3::splat(scale),
                source.model_from_upright.inverse(),
                shift,
            ),
            drivers: drivers(own, theirs),
            twisted: twisted_bones(own),
            outlines: std::array::from_fn(outline),
            source_bulk: theirs.bulk(),
            node_from_source: theirs.skeleton.placed.iter().map(Affine3A::inverse).collect(),
            levelling: match own.foot_size().zip(theirs.foot_size()).filter(|_| settings.contacts) {
                Some((own, theirs)) => (1.0 - theirs / own).max(0.0),
                None => 0.0,
            },
            // The mixer and engines look for travel on one joint, so it goes where the model's own clips have theirs.
            root: match travelling_root(own.model()) {
                Some(joint) => Some(joint).filter(|&it| {
                    it != own.hips && own.skeleton.is_within(own.hips, it) && own.carriers[it.0] != Some(own.hips)
                }),
                None => own.root,
            },
        }
    }

    fn source_floor(&self) -> f32 {
        let ground = &self.theirs.ground;
        self.upright_from_source.transform_point3(ground.model_from_upright * Vec3::Y * ground.clips_floor).y
    }

    pub fn model_from_source(&self) -> Affine3A {
        let (own, theirs) = (self.own, self.theirs);
        let growth = own.stature() / theirs.stature() * theirs.leg_length() / own.leg_length();
        let level = Affine3A::from_translation(Vec3::Y * (own.ground.home.y - growth * self.source_floor()));
        Affine3A::from_quat(own.ground.model_from_upright)
            * level
            * Affine3A::from_scale(Vec3::splat(growth))
            * self.upright_from_source
    }

    pub fn bake(&self, clip: ClipId) -> Vec<Channel> {
        let (own, base) = (self.own, &self.own.skeleton.base);
        let times = frame_times(&self.theirs.model().clips[clip.0], base.locals.len().max(self.theirs.carriers.len()));
        let frame =
            || Frame { source: Sampler::new(self.theirs.model()), stance: Stance::new(own, &own.skeleton.placed) };
        let measure = |frame: &mut Frame<'a>, &time_s: &f32| {
            self.follow(frame, clip, time_s);
            (self.source_marks(&frame.source.placed), frame.stance.marks(&self.outlines))
        };
        let (source, marks): (Vec<Marks>, Vec<Marks>) =
            times.par_iter().with_min_len(64).map_init(frame, measure).unzip();
        let corrections = self.settings.contacts.then(|| self.corrections(&times, &source, &marks));
        let travel = self.root.and_then(|root| Some((root, self.travel(clip, &times, &source)?)));

        let pose = |frame: &mut Frame<'a>, at: usize| {
            self.follow(frame, clip, times[at]);
            let stance = &mut frame.stance;
            corrections.iter().for_each(|corrections| stance.correct(&corrections[at]));
            self.twisted.iter().for_each(|bone| bone.apply(stance));
            if let Some((root, travel)) = &travel {
                let (shift, turn) = travel[at];
                stance.own_places[root.0] = Some(place(&own.skeleton.placed, *root) + shift);
                stance.own_turns[root.0] = Some(turn);
            }
            stance.update();
        };
        let keyed = self.keyed_nodes(travel.as_ref().map(|(root, _)| *root));
        let mut channels = record(&times, &keyed, frame, pose, |frame, node| frame.stance.local(node, base));
        channels.retain(|channel| !self.keeps_base(channel));
        [self.base_channels(&channels), channels].concat()
    }

    fn source_marks(&self, placed: &[Affine3A]) -> Marks {
        let moved = |joint: NodeId, point: Vec3| {
            placed[joint.0].transform_point3(self.node_from_source[joint.0].transform_point3(point))
        };
        let bulk_y =
            self.source_bulk.lowest(|joint, point| self.upright_from_source.transform_point3(moved(joint, point)).y);
        Marks { bulk_y, ..Marks::of(self.theirs, placed, self.upright_from_source) }
    }

    /// Poses the source, and the model like it.
    fn follow(&self, Frame { source, stance }: &mut Frame<'a>, clip: ClipId, time_s: f32) {
        let (own, base, placed) = (self.own, &self.own.skeleton.placed, source.sample(clip, time_s));
        stance.own_turns.fill(None);
        stance.own_places.fill(None);
        for driver in &self.drivers {
            stance.own_turns[driver.node.0] = Some(driver.turn(self.theirs, self.facing, placed));
        }
        let seat = own.ground.model_from_upright * self.upright_from_source.transform_point3(self.theirs.seat(placed));
        let from_seat = stance.own_turns[own.hips.0].unwrap_or_default() * (place(base, own.hips) - own.seat(base));
        stance.own_places[own.hips.0] = Some(seat + from_seat);
        stance.update();
        if self.settings.arm_spacing != 0.0 || self.settings.leg_spacing != 0.0 {
            self.spread_limbs(stance);
        }
        if self.levelling > 0.0 {
            self.level_feet(stance);
        }
    }

    /// Only under a body that stands on them.
    fn level_feet(&self, stance: &mut Stance<'a>) {
        let (own, up) = (self.own, self.own.ground.model_from_upright * Vec3::Y);
        for leg in own.legs() {
            let [hip, _, ankle] = stance.points(leg);
            let share = self.levelling * (1.0 - fading((hip - ankle).normalize_or_zero().dot(up), [0.3, 0.7]));
            for joint in leg.end.into_iter().chain(leg.digit) {
                let sole_up = stance.turn(joint) * own.segment(joint, &own.skeleton.placed) * Vec3::Y;
                // Upside down, there is no one way back to level.
                let share = share * (1.0 - fading(sole_up.dot(up), [-0.9, -0.4]));
                stance.own_turns[joint.0] = Some(Quat::IDENTITY.slerp(arc(sole_up, up), share) * stance.turn(joint));
            }
        }
        stance.update();
    }

    /// Swings each limb outwards as a whole. Feet stay flat.
    fn spread_limbs(&self, stance: &mut Stance<'a>) {
        let (own, base) = (self.own, &self.own.skeleton.placed);
        for limb in own.all_limbs() {
            let above = own.carriers[limb.upper.0].unwrap_or(own.hips);
            let outwards = stance.turn(above) * own.segment(above, base) * Vec3::X * limb.side.sign();
            let [top, _, end] = stance.points(limb);
            let degrees = if limb.is_arm { self.settings.arm_spacing } else { self.settings.leg_spacing };
            // It dies away as the limb comes to point straight out.
            let swing = Quat::from_scaled_axis((end - top).normalize_or_zero().cross(outwards) * degrees.to_radians());
            let is_in_limb =
                |node: NodeId| std::iter::successors(Some(node), |it| own.carriers[it.0]).any(|it| it == limb.upper);
            let swings =
                |node: NodeId| if limb.is_arm { is_in_limb(node) } else { node == limb.upper || node == limb.lower };
            for node in self.drivers.iter().map(|driver| driver.node).filter(|&node| swings(node)) {
                stance.own_turns[node.0] = Some(swing * stance.turn(node));
            }
        }
        stance.update();
    }

    fn corrections(&self, times: &[f32], source: &[Marks], marks: &[Marks]) -> Vec<Correction> {
        let (own, theirs, leg) = (self.own, self.theirs, self.own.leg_length());
        let floor = own.ground.home.y + self.settings.floor;
        let have_all = |limbs: std::ops::Range<usize>| {
            own.limbs[limbs.clone()].iter().chain(&theirs.limbs[limbs]).all(Option::is_some)
        };
        let following = Following {
            floor,
            leg,
            grounded_y: [0.0, theirs.toes_below_ankle() * leg / theirs.leg_length()]
                .map(|below| floor + own.ground.ankle_height - below),
            source_floor: self.source_floor(),
            has_legs: have_all(0..2),
            has_arms: have_all(2..4),
        };
        looped(times, [source, marks], leg, |times, bodies| following.corrections(times, bodies))
    }

    /// The root's shift and turn in each frame: those of the source's root if that moves, or else the path of the seat.
    /// `None` for a clip that plays in place.
    fn travel(&self, clip: ClipId, times: &[f32], source: &[Marks]) -> Option<Vec<(Vec3, Quat)>> {
        let (ground, theirs) = (&self.own.ground, self.theirs);
        let along_ground = |point: Vec3| ground.model_from_upright * (point - ground.home).with_y(0.0);
        let channels = &theirs.model().clips[clip.0].channels;
        if let Some(root) = theirs.root.filter(|&root| channels.iter().any(|it| it.node() == Some(root) && it.moves()))
        {
            let start = orientation(&Sampler::new(theirs.model()).sample(clip, 0.0)[root.0]);
            let (up, source_up) = (ground.model_from_upright * Vec3::Y, theirs.ground.model_from_upright * Vec3::Y);
            let at = |sampler: &mut Sampler<'a>, &time_s: &f32| {
                let placed = sampler.sample(clip, time_s)[root.0];
                let turn = Quat::from_axis_angle(up, roll_rad(orientation(&placed) * start.inverse(), source_up));
                (self.upright_from_source.transform_point3(placed.translation.into()), turn)
            };
            let path: Vec<(Vec3, Quat)> = times.par_iter().map_init(|| Sampler::new(theirs.model()), at).collect();
            // A root that is left behind by the body does not hold the travel.
            let lag = |at: usize| (source[at].seat - path[at].0).with_y(0.0);
            if lag(0).distance(lag(times.len() - 1)) < 2.0 * LEAST_TRAVEL * self.own.leg_length() {
                return Some(path.iter().map(|&(point, turn)| (along_ground(point), turn)).collect());
            }
        }
        let path: Vec<Vec3> = source.iter().map(|marks| along_ground(marks.seat)).collect();
        let travels = path.iter().any(|point| point.distance(path[0]) > LEAST_TRAVEL * self.own.leg_length());
        travels.then(|| low_pass(times, &path, SWAY_S).into_iter().map(|shift| (shift, Quat::IDENTITY)).collect())
    }

    /// The nodes whose local transforms can differ from the base pose, and whether their translations can.
    fn keyed_nodes(&self, root: Option<NodeId>) -> Vec<(NodeId, bool)> {
        let (own, nodes) = (self.own, &self.own.model().nodes);
        let mut turns = vec![false; nodes.len()];
        let twists = self.twisted.iter().flat_map(|bone| &bone.shares).map(|it| it.0);
        let bent = own.all_limbs().flat_map(|limb| {
            [limb.upper, limb.lower, limb.last()].into_iter().chain(limb.digit.filter(|_| !limb.is_arm))
        });
        self.drivers.iter().map(|it| it.node).chain(twists).chain(bent).for_each(|node| turns[node.0] = true);
        let moves =
            |node: NodeId| node == own.hips || Some(node) == root || own.carriers[node.0] != nodes[node.0].parent;
        (0..nodes.len())
            .map(NodeId)
            .filter(|&node| turns[node.0] || moves(node))
            .map(|node| (node, moves(node)))
            .collect()
    }

    /// Whether a channel holds a translation that differs from the base pose's only by rounding.
    fn keeps_base(&self, channel: &Channel) -> bool {
        let Channel::Translation(node, track) = channel else { return false };
        let base = self.own.skeleton.base.locals[node.0].translation;
        *node != self.own.hips && track.values().iter().all(|it| it.distance(base) <= 1e-3 * base.length())
    }

    /// The joints that only ride along were measured in the base pose, so they have to be in it.
    fn base_channels(&self, baked: &[Channel]) -> Vec<Channel> {
        let mut channels = Vec::new();
        for (index, (node, base)) in self.own.model().nodes.iter().zip(&self.own.skeleton.base.locals).enumerate() {
            let (id, rest) = (NodeId(index), node.rest);
            if !rest.translation.abs_diff_eq(base.translation, 1e-4 * rest.translation.length()) {
                channels.push(Channel::Translation(id, Track::new(Interpolation::Linear, [(0.0, base.translation)])));
            }
            if rest.rotation.dot(base.rotation).abs() < 1.0 - 1e-6 {
                channels.push(Channel::Rotation(id, Track::new(Interpolation::Linear, [(0.0, base.rotation)])));
            }
            if !rest.scale.abs_diff_eq(base.scale, 1e-4 * rest.scale.length()) {
                channels.push(Channel::Scale(id, Track::new(Interpolation::Linear, [(0.0, base.scale)])));
            }
        }
        let property = |channel: &Channel| (channel.node(), std::mem::discriminant(channel));
        let taken: std::collections::HashSet<_> = baked.iter().map(property).collect();
        channels.retain(|channel| !taken.contains(&property(channel)));
        channels
    }
}
