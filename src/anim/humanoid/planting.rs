//! Works out how far to move the hips, hands and feet in each frame, so that they keep their contacts.
//!
//! All is in upright space. A planted point is told how to move from frame to frame, and never where to be, so a body of
//! other proportions keeps its own stance.

use glam::{Affine3A, Vec3};

use super::body::Body;
use super::contacts::{Contacts, Path};
use super::geometry::{fading, place};
use super::smoothing::{Wish, best_curve, smoothed};

/// How long a correction takes to die away once a foot has lifted.
const RELEASE_S: f32 = 0.12;
/// How much of the hips' quickest motion the corrections leave alone.
const HIPS_EASE_S: f32 = 0.03;
/// The same for the bend of a knee.
const KNEE_EASE_S: f32 = 0.02;
/// How long a planted foot takes to settle onto the floor.
const SETTLE_S: f32 = 0.2;
/// A point that is moving this long before and after is only at the top of a hop.
const APEX_S: f32 = 0.1;
/// No hand or foot is moved further than this along the ground, in legs.
const MOST_SHIFT: f32 = 0.5;
/// A sole may be this far into the floor, in legs, rather than jerk.
const MOST_SINK: f32 = 0.015;
/// A looping clip up to this long is worked out with a copy on either side, so that its ends still agree.
const LONGEST_LOOP_S: f32 = 20.0;

/// Where the parts of a body that matter to contacts are in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub seat: Vec3,
    /// In the order of [`Body::limbs`].
    pub limbs: [LimbMarks; 4],
    /// The Y of the lowest point of the trunk, head and thighs.
    pub bulk_y: f32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LimbMarks {
    /// The top, the middle, the end, and the toes or knuckle. With none of those, the end again.
    pub joints: [Vec3; 4],
    /// The Y of the lowest point of the hand or foot.
    pub lowest_y: f32,
}

impl LimbMarks {
    /// The heel or wrist for 0, and the toes or knuckle for 1.
    pub fn point(&self, which: usize) -> Vec3 {
        self.joints[2 + which]
    }

    fn bones(&self) -> [f32; 2] {
        [0, 1].map(|at| self.joints[at].distance(self.joints[at + 1]))
    }

    /// At the middle joint, if the ends were this far apart; 0 when straight.
    fn bend_rad(&self, span: f32) -> f32 {
        let [upper, lower] = self.bones();
        ((span * span - upper * upper - lower * lower) / (2.0 * upper * lower).max(f32::MIN_POSITIVE))
            .clamp(-1.0, 1.0)
            .acos()
    }

    fn span_at(&self, bend_rad: f32) -> f32 {
        let [upper, lower] = self.bones();
        (upper * upper + lower * lower + 2.0 * upper * lower * bend_rad.cos()).max(0.0).sqrt()
    }

    fn length(&self) -> f32 {
        self.bones().iter().sum()
    }
}

impl Marks {
    /// Without the lowest points, which need a mesh.
    pub fn of(body: &Body<'_>, placed: &[Affine3A], upright_from_model: Affine3A) -> Self {
        let limbs = body.limbs.map(|limb| {
            let Some(limb) = limb else { return LimbMarks::default() };
            let [top, middle, end] = limb.points(placed);
            let digit = limb.digit.map_or(end, |digit| place(placed, digit));
            LimbMarks {
                joints: [top, middle, end, digit].map(|it| upright_from_model.transform_point3(it)),
                lowest_y: 0.0,
            }
        });
        Self { seat: upright_from_model.transform_point3(body.seat(placed)), limbs, bulk_y: f32::INFINITY }
    }

    fn shifted(mut self, by: Vec3) -> Self {
        self.seat += by;
        self.limbs.iter_mut().flat_map(|limb| &mut limb.joints).for_each(|point| *point += by);
        self
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Correction {
    /// Of the hips.
    pub lift: f32,
    /// Of each limb's end, from where it was before the lift.
    pub shifts: [Vec3; 4],
}

/// The heels and toes, left first. `grounded_y` is theirs when they are on the floor, if that is known.
pub(crate) fn foot_contacts(times: &[f32], marks: &[Marks], grounded_y: Option<[f32; 2]>, leg: f32) -> Contacts {
    let path = |at: usize| Path {
        points: marks.iter().map(|it| it.limbs[at / 2].point(at % 2)).collect(),
        grounded_y: grounded_y.map(|heights| heights[at % 2]),
    };
    Contacts::find(times, &Vec::from_iter((0..4).map(path)), marks[marks.len() - 1].seat - marks[0].seat, leg)
}

/// Runs `correct` on a clip's frames as one or more bodies have them, and as a loop if the first body's ends agree.
pub(crate) fn looped<const N: usize>(
    times: &[f32],
    bodies: [&[Marks]; N],
    leg: f32,
    correct: impl FnOnce(&[f32], [&[Marks]; N]) -> Vec<Correction>,
) -> Vec<Correction> {
    let last = times.len() - 1;
    let stride = |marks: &[Marks]| (marks[last].seat - marks[0].seat).with_y(0.0);
    let ends = [bodies[0][0].shifted(stride(bodies[0])), bodies[0][last]];
    let [first, again] =
        ends.each_ref().map(|marks| marks.limbs.iter().filter(|it| it.length() > 0.0).flat_map(|it| it.joints));
    if last < 2 || times[last] > LONGEST_LOOP_S || first.zip(again).any(|(a, b)| a.distance(b) > 0.03 * leg) {
        return correct(times, bodies);
    }
    let frames = || (0..=3 * last).map(|at| ((at / last) as f32, at % last));
    let thrice = bodies.map(|marks| Vec::from_iter(frames().map(|(lap, at)| marks[at].shifted(stride(marks) * lap))));
    let times = Vec::from_iter(frames().map(|(lap, at)| times[at] + lap * times[last]));
    correct(&times, thrice.each_ref().map(Vec::as_slice))[last..=2 * last].to_vec()
}

/// The shift that makes a limb's two points take the steps that `wanted` gives, as firmly as it says. Within that, it dies
/// away along the ground, and keeps to `rise` in height.
pub(crate) fn held(
    times: &[f32],
    own: &[Marks],
    limb: usize,
    leg: f32,
    wanted: impl Fn(usize, usize) -> (f32, Vec3),
    rise: impl Fn(usize) -> f32,
) -> Vec<Vec3> {
    let wishes = |frame: usize| {
        let (mut firmest, mut total, mut sum) = (0.0f32, 1e-9, Vec3::ZERO);
        for point in 0..2 {
            let (firmness, wanted) = wanted(frame, point);
            let missed = wanted - step(own, frame, limb, point);
            (firmest, total, sum) = (firmest.max(firmness), total + firmness.powi(4), sum + missed * firmness.powi(4));
        }
        let step = sum / total * firmest;
        let along = Wish { value: Vec3::ZERO, pull: 1.0, step, stiffness_s: RELEASE_S / (1.02 - firmest) };
        (along, Wish { value: Vec3::Y * rise(frame), stiffness_s: SETTLE_S * firmest, ..along })
    };
    let (along, upwards): (Vec<Wish>, Vec<Wish>) = (0..times.len()).map(wishes).unzip();
    let shifts = best_curve(times, &along).into_iter().zip(best_curve(times, &upwards));
    shifts.map(|(along, up)| along.with_y(0.0).clamp_length_max(MOST_SHIFT * leg).with_y(up.y)).collect()
}

/// A nearly straight knee turns far for a tiny change of length. So the bend that the corrections add is smoothed, and the
/// hips take up the difference for the feet that `bearing` says are on the ground.
pub(crate) fn ease_knees(
    times: &[f32],
    own: &[Marks],
    corrections: &mut [Correction],
    bearing: impl Fn(usize, usize) -> f32,
) {
    let span = |frame: usize, side: usize, it: &Correction| {
        let [hip, _, ankle, _] = own[frame].limbs[side].joints;
        hip + Vec3::Y * it.lift - ankle - it.shifts[side]
    };
    let added = |frame: usize| {
        let [left, right] = [0, 1].map(|side| {
            let leg = &own[frame].limbs[side];
            let before = leg.bend_rad(leg.joints[0].distance(leg.joints[2]));
            leg.bend_rad(span(frame, side, &corrections[frame]).length()) - before
        });
        Vec3::new(left, right, 0.0)
    };
    let added =
        smoothed(times, &smoothed(times, &Vec::from_iter((0..times.len()).map(added)), KNEE_EASE_S), KNEE_EASE_S);
    for (frame, correction) in corrections.iter_mut().enumerate() {
        // How far each foot would rise.
        let rises = [0, 1].map(|side| {
            let (leg, span) = (&own[frame].limbs[side], span(frame, side, correction));
            let before = leg.bend_rad(leg.joints[0].distance(leg.joints[2]));
            let length = leg.span_at((before + added[frame][side]).max(0.5 * before));
            (span.y - height_for(span, length)) * steepness(span)
        });
        let weights = [0, 1].map(|side| bearing(frame, side));
        let drop = (rises[0] * weights[0] + rises[1] * weights[1]) / (weights[0] + weights[1]).max(1.0);
        correction.lift -= drop;
        (0..2).for_each(|side| correction.shifts[side].y += rises[side] - drop);
    }
}

/// From 0 to 1. A leg that lies along the floor cannot be shortened or lengthened from above.
fn steepness(span: Vec3) -> f32 {
    1.0 - fading(span.y / span.length().max(f32::MIN_POSITIVE), [0.3, 0.6])
}

/// The Y that would give `span` this length.
fn height_for(span: Vec3, length: f32) -> f32 {
    (length * length - span.with_y(0.0).length_squared()).max(0.25 * span.y * span.y).sqrt()
}

/// Sets the lift that leaves the legs bent as they were, where they bear weight, and within reach of their feet. It keeps
/// within `bounds`, and carries on through a jump as it was at either end.
pub(crate) fn lift_hips(
    times: &[f32],
    own: &[Marks],
    corrections: &mut [Correction],
    bearing: impl Fn(usize, usize) -> f32,
    bounds: impl Fn(usize) -> [f32; 2],
) {
    let (mut wishes, mut most): (Vec<Wish>, Vec<f32>) = (Vec::new(), Vec::new());
    for (frame, (marks, correction)) in own.iter().zip(&*corrections).enumerate() {
        let (mut total, mut sum, mut highest) = (1e-4, 0.0, f32::INFINITY);
        for (side, leg) in marks.limbs[..2].iter().enumerate() {
            let (shift, span) = (correction.shifts[side], leg.joints[0] - leg.joints[2]);
            let steepness = steepness(span);
            let lift_for = |length: f32| shift.y + (height_for(span - shift.with_y(0.0), length) - span.y) * steepness;
            let weight = bearing(frame, side);
            (total, sum) = (total + weight, sum + weight * lift_for(span.length()));
            let slack = (1.0 - weight * steepness).powi(2) * 0.3 * leg.length();
            highest = highest.min(lift_for(span.length().midpoint(leg.length())) + slack);
        }
        wishes.push(Wish {
            value: Vec3::Y * sum / total,
            pull: total.min(1.0),
            step: Vec3::ZERO,
            stiffness_s: HIPS_EASE_S,
        });
        most.push(highest);
    }
    // Each round pulls harder on the frames that are out of bounds, and their neighbours follow smoothly.
    let mut curve = best_curve(times, &wishes);
    for _ in 0..4 {
        for (frame, (wish, lift)) in wishes.iter_mut().zip(&curve).enumerate() {
            let [least, highest] = bounds(frame);
            let allowed = lift.y.min(most[frame]).min(highest).max(least);
            if allowed != lift.y {
                (wish.value.y, wish.pull) = (allowed, 5.0 * wish.pull.max(1.0));
            }
        }
        curve = best_curve(times, &wishes);
    }
    corrections.iter_mut().zip(curve).for_each(|(correction, lift)| correction.lift = lift.y);
}

/// How two bodies compare, in the upright space of the one that is to follow.
pub(crate) struct Following {
    pub floor: f32,
    pub leg: f32,
    /// Of the source's heels and toes, when they are on its floor.
    pub grounded_y: [f32; 2],
    /// The Y that the source's floor comes to. Its ankles are put level with the follower's, so the two floors differ.
    pub source_floor: f32,
    /// Whether both bodies have both legs, and both arms.
    pub has_legs: bool,
    pub has_arms: bool,
}

impl Following {
    /// `source` has been scaled and moved onto `own`.
    pub fn corrections(&self, times: &[f32], [source, own]: [&[Marks]; 2]) -> Vec<Correction> {
        let mut corrections = vec![Correction::default(); times.len()];
        if self.has_legs {
            self.plant_feet(times, source, own, &mut corrections);
        }
        corrections.iter_mut().for_each(|it| it.shifts[2..].fill(Vec3::Y * it.lift));
        if self.has_arms {
            (2..4).for_each(|arm| self.plant_hand(times, source, own, arm, &mut corrections));
            source.iter().zip(own).zip(&mut corrections).for_each(|((source, own), it)| join_hands(source, own, it));
        }
        corrections
    }

    fn plant_feet(&self, times: &[f32], source: &[Marks], own: &[Marks], corrections: &mut [Correction]) {
        let contacts = foot_contacts(times, source, Some(self.grounded_y), self.leg);
        let touch = |frame: usize, side: usize, point: usize| contacts.touches[2 * side + point][frame];
        let height = |frame: usize, side: usize| {
            // A point that is still and nearly down is down: a capture's floor is seldom quite level.
            let settled = |point: usize| {
                let (height, stillness) =
                    (touch(frame, side, point).height, |at: usize| touch(at, side, point).stillness());
                let [before, after] = [-APEX_S, APEX_S]
                    .map(|by_s| times.partition_point(|&it| it < times[frame] + by_s).min(times.len() - 1));
                let stays = stillness(frame).min(stillness(before).max(stillness(after)));
                height.max(0.0) * (1.0 - stays * fading(height, [0.06, 0.14]))
            };
            settled(0).min(settled(1))
        };
        for side in 0..2 {
            let wanted =
                |frame: usize, point: usize| (touch(frame, side, point).stillness(), step(source, frame, side, point));
            let rise = |frame: usize| self.floor + height(frame, side) * self.leg - own[frame].limbs[side].lowest_y;
            let shifts = held(times, own, side, self.leg, wanted, rise);
            corrections.iter_mut().zip(shifts).for_each(|(correction, shift)| correction.shifts[side] = shift);
        }
        // A body that is low must not sink into the floor, and one that rests on it must not hover.
        let bounds = |frame: usize| {
            let [seat, bulk] = [source[frame].seat.y, source[frame].bulk_y].map(|y| (y - self.source_floor) / self.leg);
            let (touching, rests) = (self.floor - own[frame].bulk_y, fading(bulk, [0.05, 0.25]));
            let least = touching - (1.0 - fading(seat, [0.6, 0.8]).max(rests)) * self.leg;
            [
                least,
                if touching.is_finite() && rests > 0.0 { touching + (1.0 - rests) * self.leg } else { f32::INFINITY },
            ]
        };
        let bearing = |frame: usize, side: usize| fading(height(frame, side), [0.0, 0.1]);
        lift_hips(times, own, corrections, bearing, bounds);
        // A foot that is well off the ground goes with the hips.
        for (frame, correction) in corrections.iter_mut().enumerate() {
            for (side, shift) in correction.shifts[..2].iter_mut().enumerate() {
                let clear = self.floor - own[frame].limbs[side].lowest_y - MOST_SINK * self.leg;
                shift.y = (correction.lift + (shift.y - correction.lift) * fading(height(frame, side), [0.02, 0.3]))
                    .max(clear);
            }
        }
        let is_planted =
            |frame: usize, side: usize| touch(frame, side, 0).stillness().max(touch(frame, side, 1).stillness());
        ease_knees(times, own, corrections, |frame, side| bearing(frame, side) * is_planted(frame, side));
    }

    fn plant_hand(&self, times: &[f32], source: &[Marks], own: &[Marks], arm: usize, corrections: &mut [Correction]) {
        let height = |frame: usize| {
            let hand = &source[frame].limbs[arm];
            ((hand.point(0).y.min(hand.point(1).y) - self.source_floor) / self.leg - 0.07).max(0.0)
        };
        let nearness = |frame: usize| fading(height(frame), [0.03, 0.3]);
        let wanted = |frame: usize, point: usize| (fading(height(frame), [0.0, 0.06]), step(source, frame, arm, point));
        for (frame, shift) in held(times, own, arm, self.leg, wanted, |_| 0.0).into_iter().enumerate() {
            let (lift, clear) = (corrections[frame].lift, self.floor - own[frame].limbs[arm].lowest_y);
            let rise = lift + (clear + height(frame) * self.leg - lift) * nearness(frame);
            corrections[frame].shifts[arm] = shift.with_y(rise.max(clear));
        }
    }
}

/// From a frame to the next, for one of a limb's two points.
pub(crate) fn step(marks: &[Marks], frame: usize, limb: usize, point: usize) -> Vec3 {
    marks[(frame + 1).min(marks.len() - 1)].limbs[limb].point(point) - marks[frame].limbs[limb].point(point)
}

/// Hands that are close keep the gap that the source's have, in lengths of an arm, whatever the width of the shoulders.
fn join_hands(source: &Marks, own: &Marks, correction: &mut Correction) {
    let gap = |marks: &Marks| (marks.limbs[2].point(0) - marks.limbs[3].point(0)) / marks.limbs[2].length();
    let now = gap(own) * own.limbs[2].length() + correction.shifts[2] - correction.shifts[3];
    let half = 0.5 * (gap(source) * own.limbs[2].length() - now) * fading(gap(source).length(), [0.3, 0.65]);
    correction.shifts[2] += half;
    correction.shifts[3] -= half;
}
