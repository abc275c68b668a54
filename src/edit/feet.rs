//! Edits that go by where the feet touch the ground.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::{Refusal, Subject};
use crate::anim::humanoid::contacts::{Contacts, Path, Touch};
use crate::anim::humanoid::planting::{Correction, Marks, ease_knees, foot_contacts, held, lift_hips, looped, step};
use crate::anim::humanoid::{Body, SIDES, Sampler, Stance, frame_times, place, quantile, record, without_serial};
use crate::check::feet::joints_named;
use crate::model::{Clip, NodeId};

/// A foot has landed once it is this firmly down, and has lifted once it is this little so.
const LANDED: f32 = 0.5;
const LIFTED: f32 = 0.1;
/// A foot that is up for less time than this only wobbled.
const LEAST_STEP_S: f32 = 0.08;
/// A correction under this share of a leg's length is not worth making.
const LEAST_SHIFT: f32 = 0.002;

/// How firmly each point is planted in each frame, from 0 to 1. The feet of a clip that needs planting are never still, so
/// speeds are judged against the slide that is usual for a foot on the ground.
fn firmness(contacts: &Contacts) -> Vec<Vec<f32>> {
    let of_point = |touches: &Vec<Touch>| {
        let usual = quantile(touches.iter().filter(|it| it.lowness() > 0.5).map(|it| it.speed), 0.4).unwrap_or(0.0);
        let firm = |touch: &Touch| touch.lowness() * Touch { speed: touch.speed - usual, ..*touch }.stillness();
        touches.iter().map(firm).collect()
    };
    contacts.touches.iter().map(of_point).collect()
}

/// The times of a clip's frames, and where the limbs are in each.
fn marks_of(body: &Body<'_>, clip: &Clip) -> (Vec<f32>, Vec<Marks>) {
    let times = frame_times(clip, body.model().nodes.len());
    let upright_from_model = Affine3A::from_quat(body.ground.model_from_upright.inverse());
    let measure = |sampler: &mut Sampler<'_>, &time_s: &f32| {
        Marks::of(body, sampler.sample_clip(clip, time_s), upright_from_model)
    };
    let marks = times.par_iter().with_min_len(64).map_init(|| Sampler::new(body.model()), measure).collect();
    (times, marks)
}

fn contacts_of(body: &Body<'_>, times: &[f32], marks: &[Marks]) -> Contacts {
    let ankle_y = body.ground.clips_floor + body.ground.ankle_height;
    foot_contacts(times, marks, Some([ankle_y, ankle_y - body.toes_below_ankle()]), body.leg_length())
}

/// Holds each foot where it is planted. Under a clip that walks in place, it keeps to the pace of the ground.
pub(super) fn plant(subject: &Subject<'_>, clip: &Clip) -> Result<Clip, Refusal> {
    let (model, body) = (subject.model, subject.biped().ok_or(Refusal::NoLegs)?);
    let ((times, marks), leg) = (marks_of(&body, clip), body.leg_length());
    if firmness(&contacts_of(&body, &times, &marks)).iter().flatten().all(|&firm| firm < LANDED) {
        return Err(Refusal::NoContacts);
    }
    let corrections = looped(&times, [&marks], leg, |times, [marks]| corrections(&body, times, marks));
    if corrections.iter().flat_map(|it| &it.shifts[..2]).all(|shift| shift.length() < LEAST_SHIFT * leg) {
        return Err(Refusal::Needless("its feet do not slide"));
    }

    let is_bent = |node: NodeId| body.legs().any(|leg| [leg.upper, leg.lower, leg.last()].contains(&node));
    let moves = |node: NodeId| node == body.hips || body.carriers[node.0] != model.nodes[node.0].parent;
    let keyed = model.node_ids().filter(|&it| is_bent(it) || moves(it)).map(|it| (it, moves(it)));
    let state = || (Sampler::new(model), Stance::new(&body, &body.skeleton.placed));
    let channels = record(
        &times,
        &Vec::from_iter(keyed),
        state,
        |(sampler, stance), frame| {
            *stance = Stance::new(&body, sampler.sample_clip(clip, times[frame]));
            stance.correct(&corrections[frame]);
        },
        |(sampler, stance), node| stance.local(node, &sampler.pose),
    );
    Ok(clip.overlaid(model, channels))
}

fn corrections(body: &Body<'_>, times: &[f32], marks: &[Marks]) -> Vec<Correction> {
    let contacts = contacts_of(body, times, marks);
    let (firm, last) = (firmness(&contacts), times.len() - 1);
    let mut corrections = vec![Correction::default(); times.len()];
    for side in 0..2 {
        let wanted = |frame: usize, point: usize| {
            let (next, firm) = (last.min(frame + 1), &firm[2 * side + point]);
            let with_ground = contacts.ground_velocity * (times[next] - times[frame]);
            (firm[frame].min(firm[next].max(LANDED)), with_ground.with_y(step(marks, frame, side, point).y))
        };
        let shifts = held(times, marks, side, body.leg_length(), wanted, |_| 0.0);
        corrections.iter_mut().zip(shifts).for_each(|(correction, shift)| correction.shifts[side] = shift);
    }
    let bearing = |frame: usize, side: usize| firm[2 * side][frame].max(firm[2 * side + 1][frame]);
    lift_hips(times, marks, &mut corrections, bearing, |_| [f32::NEG_INFINITY, f32::INFINITY]);
    ease_knees(times, marks, &mut corrections, bearing);
    corrections.iter_mut().for_each(|it| it.shifts[2..].fill(Vec3::Y * it.lift));
    corrections
}

/// A marker for each landing, in order. A humanoid's are `left foot` and `right foot`; any other's are named as its feet.
pub(super) fn footsteps(subject: &Subject<'_>, clip: &Clip) -> Result<Vec<(String, f64)>, Refusal> {
    let (times, feet): (Vec<f32>, Feet) = match subject.biped() {
        Some(body) => {
            let (times, marks) = marks_of(&body, clip);
            let firm = firmness(&contacts_of(&body, &times, &marks));
            let either =
                |points: &[Vec<f32>]| points[0].iter().zip(&points[1]).map(|(heel, toes)| heel.max(*toes)).collect();
            (times, SIDES.iter().map(|side| format!("{} foot", side.word())).zip(firm.chunks(2).map(either)).collect())
        }
        None => named_feet(subject, clip)?,
    };
    let of_foot = |(name, firm): &(String, Vec<f32>)| {
        landings(&times, firm).into_iter().map(|time_s| (name.clone(), f64::from(time_s))).collect::<Vec<_>>()
    };
    let mut steps: Vec<(String, f64)> = feet.iter().flat_map(of_foot).collect();
    steps.sort_by(|a, b| a.1.total_cmp(&b.1));
    if steps.is_empty() { Err(Refusal::NoSteps) } else { Ok(steps) }
}

/// Each foot's name, and how firmly it is planted in each frame.
type Feet = Vec<(String, Vec<f32>)>;

fn named_feet(subject: &Subject<'_>, clip: &Clip) -> Result<(Vec<f32>, Feet), Refusal> {
    let (model, rig) = (subject.model, subject.rig());
    let named = joints_named(rig, &["foot", "ankle", "paw", "hoof"]);
    let feet: Vec<NodeId> =
        named.iter().copied().filter(|&it| !model.ancestors(it).any(|above| named.contains(&above))).collect();
    if feet.is_empty() {
        return Err(Refusal::NoFeet);
    }
    let (times, mut sampler) = (frame_times(clip, model.nodes.len()), Sampler::new(model));
    let mut paths: Vec<Path> = feet.iter().map(|_| Path { points: Vec::new(), grounded_y: None }).collect();
    for &time_s in &times {
        let placed = sampler.sample_clip(clip, time_s);
        paths.iter_mut().zip(&feet).for_each(|(path, &foot)| path.points.push(place(placed, foot)));
    }
    let travel =
        paths.iter().map(|path| path.points[times.len() - 1] - path.points[0]).sum::<Vec3>() / feet.len() as f32;
    let firm = firmness(&Contacts::find(&times, &paths, travel, 0.25 * rig.size));
    Ok((times, feet.iter().map(|foot| without_serial(&model.nodes[foot.0].name).to_owned()).zip(firm).collect()))
}

/// A foot that is down at the start has landed there if the clip ends with it about to.
fn landings(times: &[f32], firm: &[f32]) -> Vec<f32> {
    let (mut found, mut lifted_s) = (Vec::new(), (firm[0] < LANDED).then_some(f32::NEG_INFINITY));
    for (&time_s, &firm) in times.iter().zip(firm) {
        if firm < LIFTED {
            lifted_s.get_or_insert(time_s);
        } else if firm >= LANDED {
            found.extend(lifted_s.take().filter(|since_s| time_s - since_s >= LEAST_STEP_S).map(|_| time_s));
        }
    }
    let end_s = times[times.len() - 1];
    let lands_at_end = found.pop_if(|time_s| *time_s == end_s && firm[0] >= LANDED).is_some();
    if firm[0] >= LANDED && (lands_at_end || lifted_s.is_some_and(|since_s| end_s - since_s >= LEAST_STEP_S)) {
        found.insert(0, 0.0);
    }
    found
}
