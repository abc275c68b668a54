//! Looks at a map and at its result for what the user should check.

use glam::Vec3;

use super::JointMap;
use super::bake::Baker;
use crate::anim::humanoid::{ARM, Body, Confidence, LEG, Limb, Role, SIDES, Sampler};
use crate::model::{Clip, ClipId};

/// How many poses of each clip, and how many clips, are looked at.
const POSES: usize = 12;
const MOST_CLIPS: usize = 8;
/// Keeping contacts bends limbs, so only more than this counts as not following the source.
const MOST_STRAY_DEGREES: f32 = 40.0;

/// Something about one limb that may be wrong.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Doubt {
    pub role: Role,
    /// Ends a sentence that starts with the limb, as in "the left arm".
    pub text: String,
    /// One of the source's clips, and a time in it.
    pub at: Option<(ClipId, f32)>,
}

/// At most one for each limb.
pub(super) fn doubts(baker: &Baker<'_>, map: &JointMap, clips: &[Clip]) -> Vec<Doubt> {
    let doubt = |index: usize| {
        let role = |bone: usize| Role::Limb(SIDES[index % 2], if index < 2 { LEG } else { ARM }[bone]);
        let untimed = |text: String| Some(Doubt { role: role(0), text, at: None });
        let bodies = [("the model", baker.own, &map.model), ("the file", baker.theirs, &map.source)];
        for (name, body, found) in bodies {
            let confidence = |bone: usize| found.confidence.get(&role(bone)).copied();
            match body.limbs[index] {
                // The user may leave a limb out.
                None if (0..2).any(|bone| confidence(bone) == Some(Confidence::Stated)) => return None,
                None => return untimed(format!("was not found in {name}, so it does not move")),
                Some(_) if (0..2).any(|bone| confidence(bone) == Some(Confidence::Doubtful)) => {
                    return untimed(format!("of {name} may be mapped to the wrong joints"));
                }
                Some(_) => {}
            }
        }
        let (own, theirs) = baker.own.limbs[index].zip(baker.theirs.limbs[index])?;
        straying(baker, &own, &theirs, clips).or_else(|| bending_backwards(baker.theirs, &theirs))
    };
    (0..4).filter_map(doubt).collect()
}

fn moments(clips: &[Clip]) -> impl Iterator<Item = (ClipId, f32)> {
    let times = |(index, clip): (usize, &Clip)| {
        let step_s = clip.duration_s / POSES as f32;
        (0..POSES).map(move |step| (ClipId(index), (step as f32 + 0.5) * step_s))
    };
    clips.iter().enumerate().step_by(clips.len().div_ceil(MOST_CLIPS).max(1)).flat_map(times)
}

/// Whether these clips mostly hold the model as far above its floor as the source is above its own.
pub(super) fn keep_height(baker: &Baker<'_>, clips: &[Clip]) -> bool {
    let (own, theirs) = (baker.own, baker.theirs);
    let (mut played, mut source) = (Sampler::new(own.model()), Sampler::new(theirs.model()));
    let vote = |(clip, time_s): (ClipId, f32)| {
        let got = own.ground.of(own.seat(played.sample_clip(&clips[clip.0], time_s)));
        let wanted = baker.upright_from_source.transform_point3(theirs.seat(source.sample(clip, time_s)));
        if (got.y - wanted.y).abs() < 0.3 * own.leg_length() { 1 } else { -1 }
    };
    moments(clips).map(vote).sum::<i32>() >= 0
}

/// Plays the keys as anyone else would, so it also sees what uneven scales do to them.
fn straying(baker: &Baker<'_>, own: &Limb, theirs: &Limb, clips: &[Clip]) -> Option<Doubt> {
    let (mut played, mut source) = (Sampler::new(baker.own.model()), Sampler::new(baker.theirs.model()));
    let stray = |(clip, time_s): (ClipId, f32)| {
        let (got, wanted) =
            (own.points(played.sample_clip(&clips[clip.0], time_s)), theirs.points(source.sample(clip, time_s)));
        let degrees = |bone: usize| {
            (got[bone + 1] - got[bone]).angle_between(baker.facing * (wanted[bone + 1] - wanted[bone])).to_degrees()
        };
        (degrees(0).max(degrees(1)), (clip, time_s))
    };
    let mut strays: Vec<(f32, (ClipId, f32))> = moments(clips).map(stray).collect();
    strays.sort_by(|a, b| b.0.total_cmp(&a.0));
    let spacing = if own.is_arm { baker.settings.arm_spacing } else { baker.settings.leg_spacing };
    let (degrees, at) = *strays.first().filter(|_| strays[strays.len() / 2].0 > MOST_STRAY_DEGREES + spacing.abs())?;
    Some(Doubt {
        role: own.role(0),
        text: format!("does not follow the file's: it points up to {degrees:.0}° off"),
        at: Some(at),
    })
}

/// A joint that mostly bends the wrong way has been given the wrong side, or the wrong role.
fn bending_backwards(body: &Body<'_>, limb: &Limb) -> Option<Doubt> {
    let mut source = Sampler::new(body.model());
    let bend = |(clip, time_s): (ClipId, f32)| {
        let placed = source.sample(clip, time_s);
        let ([top, middle, end], above) = (limb.points(placed), body.segment(limb.upper, placed));
        let bend: Vec3 = (end - middle).normalize_or_zero().reject_from(middle - top);
        (bend.dot(above * limb.t_pose().1), (clip, time_s))
    };
    let mut bends: Vec<(f32, (ClipId, f32))> = moments(&body.model().clips).map(bend).collect();
    bends.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (_, at) = *bends.first().filter(|_| bends[bends.len() / 2].0 < -0.25)?;
    Some(Doubt {
        role: limb.role(1),
        text: "of the file bends backwards, and so will the model's".to_owned(),
        at: Some(at),
    })
}
