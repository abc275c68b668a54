//! Finds whole cycles in a take.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::seam::close_seam;
use super::time::between;
use super::travel::Travel;
use super::{Refusal, Subject, Timing};
use crate::anim::humanoid::{Sampler, least_by, place};
use crate::anim::root::Stride;
use crate::model::{Clip, NodeId};

/// Only cycles of these lengths are looked for, so the search grows in step with the clip.
const SHORTEST_S: f32 = 0.25;
const LONGEST_S: f32 = 8.0;
/// Faster clips are searched at every second frame or so.
const MOST_RATE: f32 = 60.0;
const MOST_FRAMES: f32 = 200_000.0;
/// How many of the points that move most stand for a pose.
const POINTS: usize = 12;
/// A difference in speed counts as the gap that it opens in this long.
const SPEED_S: f32 = 0.1;
/// Two moments are alike if their gap is under this share of the greatest on the way between them.
const ALIKE: f32 = 0.35;
/// The ends of a clip that are this alike make it a loop already, which stays whole.
const WHOLE: f32 = 0.12;

/// What a point's movement is measured against.
#[derive(Clone, Copy)]
enum Space {
    Body,
    Ground,
}

/// A clip as the paths of a few points, without its travel.
struct Motion {
    step_s: f64,
    /// For each frame.
    points: Vec<Vec<Vec3>>,
}

pub(super) fn make_loop(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<(Clip, Timing), Refusal> {
    let travel = Travel::of(subject, clip, root)?;
    let motion = Motion::of(subject, clip, &travel)?;
    if let Some(whole) = motion.whole_loop(clip, WHOLE) {
        return Ok((close_seam(subject, &whole, clip.duration_s, travel.carrier)?, Timing::SAME));
    }
    let Some(frames) = motion.best_cycle() else {
        return Ok((close_whole(subject, clip, root).or(Err(Refusal::NoCycle))?, Timing::SAME));
    };
    let (part, timing) = between(clip, frames.map(|frame| (frame as f64 * motion.step_s).min(clip.duration_s.into())));
    let closed = close_seam(subject, &part, part.duration_s, travel.carrier);
    Ok((closed.unwrap_or(part), timing))
}

/// Closes the seam of a clip that nearly loops as it is.
pub(super) fn close_whole(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<Clip, Refusal> {
    let travel = Travel::of(subject, clip, root)?;
    let whole = Motion::of(subject, clip, &travel)?.whole_loop(clip, ALIKE).ok_or(Refusal::EndsApart)?;
    close_seam(subject, &whole, clip.duration_s, travel.carrier)
}

impl Motion {
    fn of(subject: &Subject<'_>, clip: &Clip, travel: &Travel) -> Result<Self, Refusal> {
        let (model, rig) = (subject.model, subject.rig());
        let frames = clip.duration_s * clip.frame_rate;
        let skip = (clip.frame_rate / MOST_RATE - 0.01).max(frames / MOST_FRAMES).ceil().max(1.0);
        let (step_s, last) = (f64::from(skip) / f64::from(clip.frame_rate), (frames / skip).round() as usize);
        if !clip.moves() {
            return Err(Refusal::Needless("it does not move"));
        }
        if last < 3 {
            return Err(Refusal::NoCycle);
        }
        // A joint that only turns shows in points beside it. A morph stands as a point that its weight moves.
        let reach = 0.05 * rig.size;
        let joints: Vec<NodeId> = rig.model.node_ids().filter(|it| rig.shows[it.0]).collect();
        let points_in = |space: Space, sampler: &mut Sampler<'_>, frame: usize| {
            let time_s = (frame as f64 * step_s) as f32;
            let at = travel.times.partition_point(|&it| it < time_s - 0.1 * step_s as f32).min(travel.times.len() - 1);
            let placed = sampler.sample_clip(clip, time_s);
            let turn = Stride { turn_rad: travel.strides[at].turn_rad, ..Stride::default() }.to_affine();
            let seen = match space {
                Space::Body => (Affine3A::from_translation(place(placed, travel.carrier).with_y(0.0)) * turn).inverse(),
                Space::Ground => Affine3A::IDENTITY,
            };
            let beside =
                |own: Affine3A| [own.x_axis, own.z_axis].map(|it| own.translation + it.normalize_or_zero() * reach);
            let points: Vec<Vec3> = joints.iter().flat_map(|it| beside(seen * placed[it.0])).map(Vec3::from).collect();
            [points, sampler.pose.scalars.iter().map(|&weight| Vec3::X * weight * reach).collect()].concat()
        };
        let movement_in = |space: Space| {
            let mut sampler = Sampler::new(model);
            let first = points_in(space, &mut sampler, 0);
            let mut sums = vec![0.0; first.len()];
            for frame in (0..=last).step_by(last.div_ceil(97)) {
                let points = points_in(space, &mut sampler, frame);
                sums.iter_mut()
                    .zip(points.iter().zip(&first))
                    .for_each(|(sum, (now, start))| *sum += now.distance(*start));
            }
            sums
        };
        let mut liveliness: Vec<(f32, usize)> = movement_in(Space::Body).into_iter().zip(0..).collect();
        // What a travelling body leaves behind, such as a root that stays at the origin, never comes back to it.
        if !travel.is_still() {
            let against_ground = movement_in(Space::Ground);
            liveliness.retain(|&(moved, point)| 2.0 * against_ground[point] >= moved);
        }
        // Spread over the livelier half, so that the fingers of one hand are not all that is looked at.
        liveliness.sort_by(|a, b| b.0.total_cmp(&a.0));
        let lively = liveliness.iter().take_while(|it| it.0 >= 0.1 * liveliness[0].0).count();
        let chosen: Vec<usize> =
            liveliness[..lively].iter().step_by(lively.div_ceil(POINTS).max(1)).map(|it| it.1).collect();
        let of_frame = |sampler: &mut Sampler<'_>, frame: usize| {
            let points = points_in(Space::Body, sampler, frame);
            chosen.iter().map(|&point| points[point]).collect()
        };
        Ok(Self { step_s, points: (0..=last).into_par_iter().map_init(|| Sampler::new(model), of_frame).collect() })
    }

    /// The clip, if its ends are within this share of each other. One that stops a frame short of its start gets that frame.
    fn whole_loop(&self, clip: &Clip, share: f32) -> Option<Clip> {
        let [first, .., before, last] = &self.points[..] else { return None };
        let next: Vec<Vec3> = before.iter().zip(last).map(|(&before, &last)| 2.0 * last - before).collect();
        let farthest = self.points.iter().map(|pose| gap(first, pose)).fold(0.0, f32::max);
        let lacks_a_frame = gap(first, &next) < 0.5 * gap(first, last);
        let duration_s = clip.duration_s + if lacks_a_frame { self.step_s as f32 } else { 0.0 };
        (gap(first, if lacks_a_frame { &next } else { last }) <= share * farthest)
            .then(|| Clip { duration_s, ..clip.clone() })
    }

    /// The first and the last frame of the stretch whose ends are most alike, in pose and in speed.
    fn best_cycle(&self) -> Option<[usize; 2]> {
        let last = self.points.len() - 1;
        let with_speeds = |frame: usize| {
            let (from, to) = (frame.saturating_sub(1), last.min(frame + 1));
            let weight = SPEED_S / ((to - from) as f64 * self.step_s) as f32;
            let speeds = self.points[from].iter().zip(&self.points[to]).map(|(&from, &to)| (to - from) * weight);
            self.points[frame].iter().copied().chain(speeds).collect()
        };
        let states: Vec<Vec<Vec3>> = (0..=last).map(with_speeds).collect();
        let [shortest, longest] =
            [SHORTEST_S, LONGEST_S].map(|length_s| (f64::from(length_s) / self.step_s).ceil() as usize);
        // For each start: the greatest gap that follows it, and its best end with that one's cost.
        let from = |start: usize| {
            let mut farthest = 0.0f32;
            let ends = (start + 1..=last.min(start.saturating_add(longest))).map(|end| {
                let gap = gap(&states[start], &states[end]);
                farthest = farthest.max(gap);
                (gap / farthest, farthest, [start, end])
            });
            let cycles: Vec<_> =
                ends.filter(|&(share, _, [_, end])| share < ALIKE && end - start >= shortest).collect();
            (farthest, least_by(cycles, |&(share, _, frames)| self.cost(share, frames)))
        };
        let found: Vec<_> = (0..last).into_par_iter().map(from).collect();
        // A pause between two movements also ends as it starts, and is no cycle.
        let least_range = 0.3 * found.iter().map(|it| it.0).fold(0.0, f32::max);
        let cycles = found.into_iter().filter_map(|it| it.1).filter(|&(_, range, _)| range > least_range);
        least_by(cycles, |&(share, _, frames)| self.cost(share, frames)).map(|(.., frames)| frames)
    }

    /// Of cycles that are nearly as good, the shorter wins, and then the earlier.
    fn cost(&self, share: f32, [start, end]: [usize; 2]) -> f32 {
        share + 0.01 * ((end - start) as f64 * self.step_s) as f32 + 0.01 * start as f32 / self.points.len() as f32
    }
}

fn gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f32>().sqrt()
}
