//! Makes a clip end as it starts, in pose and in speed.
//!
//! The gap between the ends is spread evenly over the whole clip, which changes no speed against another. What is then left
//! of a kink is taken out by a small bump on either side of the seam.

use glam::{Quat, Vec3};

use super::subject::model_from_parent;
use super::travel::Travel;
use super::{Refusal, Subject};
use crate::anim::humanoid::{frame_times, orientation, roll_rad};
use crate::model::{Channel, Clip, Control, Interpolation, NodeId, Track, Value};

/// How long each bump lasts.
const BUMP_S: f32 = 0.2;
/// Ends that are further apart than this share of the model's size, or this angle, are travel, which stays.
const TRAVEL: f32 = 0.08;
const TURN_RAD: f32 = 0.44;

/// A value whose small changes add like vectors.
trait Smooth: Value {
    fn since(self, earlier: Self) -> Vec3;
    fn plus(self, change: Vec3) -> Self;
}

impl Smooth for f32 {
    fn since(self, earlier: Self) -> Vec3 {
        Vec3::X * (self - earlier)
    }

    fn plus(self, change: Vec3) -> Self {
        self + change.x
    }
}

impl Smooth for Vec3 {
    fn since(self, earlier: Self) -> Vec3 {
        self - earlier
    }

    fn plus(self, change: Vec3) -> Self {
        self + change
    }
}

impl Smooth for Quat {
    fn since(self, earlier: Self) -> Vec3 {
        let change = earlier.inverse() * self;
        let change = if change.w < 0.0 { -change } else { change };
        change.xyz().normalize_or_zero() * 2.0 * change.xyz().length().atan2(change.w)
    }

    fn plus(self, change: Vec3) -> Self {
        self * Self::from_scaled_axis(change)
    }
}

struct Seam {
    times: Vec<f32>,
    /// Where the keys end. A frame may have been added after that.
    keyed_s: f32,
    end_s: f32,
    frame_s: f32,
}

/// `keyed_s` is how long the clip was before any frame was added to it.
pub(super) fn close_seam(subject: &Subject<'_>, clip: &Clip, keyed_s: f32, carrier: NodeId) -> Result<Clip, Refusal> {
    let (model, rig) = (subject.model, subject.rig());
    let (times, frame_s) = (frame_times(clip, model.nodes.len()), clip.frame_rate.recip().min(clip.duration_s / 4.0));
    let seam = Seam { times, keyed_s, end_s: clip.duration_s, frame_s };
    let travel = Travel::of(subject, clip, Some(carrier))?;
    let (movers, whole) = (travel.movers(subject, clip), travel.strides[travel.strides.len() - 1]);
    let turns = whole.turn_rad.abs() > TURN_RAD.into();
    let travels = turns || whole.shift.length() > (TRAVEL * rig.size).into();
    let above = |node: NodeId| model_from_parent(model, &rig.rest.model_from_node, node);

    let closed = clip.channels.iter().filter(|it| it.moves()).filter_map(|channel| match channel {
        Channel::Translation(node, track) if travels && movers.contains(node) => {
            let level = |start: Vec3, end: Vec3| {
                let rise = Vec3::Y * above(*node).transform_vector3(start - end).y;
                end + above(*node).inverse().transform_vector3(rise)
            };
            // Round a bend the two ends rightly move in different directions.
            seam.closed(track, level, !turns).map(|it| Channel::Translation(*node, it))
        }
        Channel::Rotation(node, track) if turns && movers.contains(node) => {
            let up = orientation(&above(*node)).inverse() * Vec3::Y;
            let turned =
                |start: Quat, end: Quat| Quat::from_axis_angle(up, roll_rad(end * start.inverse(), up)) * start;
            seam.closed(track, turned, true).map(|it| Channel::Rotation(*node, it))
        }
        Channel::Translation(node, track) => seam.looped(track).map(|it| Channel::Translation(*node, it)),
        Channel::Rotation(node, track) => seam.looped(track).map(|it| Channel::Rotation(*node, it)),
        Channel::Scale(node, track) => seam.looped(track).map(|it| Channel::Scale(*node, it)),
        Channel::Morph(morph, track) => seam.looped(track).map(|it| Channel::Morph(*morph, it)),
        // A switch has no halfway, and a texture that scrolls ends a whole turn from where it starts.
        Channel::Control(Control::Visibility(_) | Control::Material(..), _) => None,
        Channel::Control(control, track) => seam.looped(track).map(|it| Channel::Control(*control, it)),
    });
    let closed: Vec<Channel> = closed.collect();
    if closed.is_empty() { Err(Refusal::Needless("it loops already")) } else { Ok(clip.overlaid(model, closed)) }
}

impl Seam {
    /// The track ending as it starts, in value and in speed. `None` if it does so already.
    fn looped<T: Smooth>(&self, track: &Track<T>) -> Option<Track<T>> {
        self.closed(track, |start, _| start, true)
    }

    /// `wanted` gives the last value from the first and the present last. `None` if the track is closed already.
    fn closed<T: Smooth>(&self, track: &Track<T>, wanted: impl Fn(T, T) -> T, evens_speed: bool) -> Option<Track<T>> {
        let Self { keyed_s, end_s, frame_s, .. } = *self;
        if track.interpolation() == Interpolation::Step {
            let (mut closed, last) = (track.clone(), wanted(track.sample(0.0), track.sample(end_s)));
            closed.insert(end_s, last);
            return (last != track.sample(end_s)).then_some(closed);
        }
        let pace = track.sample(keyed_s).since(track.sample(keyed_s - frame_s)) / frame_s;
        let given = |time_s: f32| track.sample(time_s.min(keyed_s)).plus(pace * (time_s - keyed_s).max(0.0));
        let last = wanted(given(0.0), given(end_s));
        let gap = last.since(given(end_s));
        let joined = |time_s: f32| given(time_s).plus(gap * time_s / end_s);

        let step = |from_s: f32| joined(from_s + frame_s).since(joined(from_s));
        let bend = |time_s: f32| step(time_s) - step(time_s - frame_s);
        let at_seam = step(0.0) - step(end_s - frame_s);
        let inside = self.times.iter().filter(|&&time_s| (frame_s..=end_s - frame_s).contains(&time_s));
        let usual = inside.map(|&time_s| bend(time_s).length()).fold(0.0, f32::max);
        let range = self.times.iter().map(|&time_s| given(time_s).since(last).length()).fold(0.0, f32::max);
        let is_smooth = !evens_speed || at_seam.length() <= usual + 1e-4 * range;
        if is_smooth && keyed_s == end_s && gap.length() <= 1e-4 * range {
            return None;
        }
        let kink = if evens_speed { at_seam - bend(frame_s).midpoint(bend(end_s - frame_s)) } else { Vec3::ZERO };
        let width_s = BUMP_S.min(end_s / 3.0).max(2.0 * frame_s);
        let shape = |from_seam_s: f32| from_seam_s * (1.0 - from_seam_s / width_s).max(0.0).powi(2);
        let bump = |time_s: f32| -0.5 * kink * shape(time_s.min(end_s - time_s)) / shape(frame_s);
        let key = |&time_s: &f32| (time_s, if time_s >= end_s { last } else { joined(time_s).plus(bump(time_s)) });
        Some(Track::new(Interpolation::Linear, self.times.iter().map(key)))
    }
}
