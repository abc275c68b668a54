//! Repairs of single keys and channels: rotation pops, and positions in the wrong unit.

use glam::{Quat, Vec3};

use super::{Refusal, Subject};
use crate::anim::humanoid::quantile;
use crate::check::jumps::Jump;
use crate::check::pops::pops;
use crate::check::rig::degrees;
use crate::check::units::{Bone, UNITS, misfits};
use crate::model::{Channel, Clip, Interpolation, Track, Value};

/// A joint that is back within this many keys has spiked.
const LONGEST_SPIKE: usize = 4;

/// Puts the keys of each spike on the way between those around it. Mild pops are often meant, and stay.
pub(super) fn smooth_pops(subject: &Subject<'_>, clip: &Clip) -> Result<Clip, Refusal> {
    let (mut mended, mut serious) = (Vec::new(), pops(subject.rig(), clip));
    serious.retain(|pop| pop.serious);
    for channel in &clip.channels {
        let Channel::Rotation(node, track) = channel else { continue };
        let own = serious.iter().filter(|pop| pop.node == *node);
        let spikes: Vec<[usize; 2]> = own.filter_map(|pop| spike(track.values(), &pop.jump)).collect();
        mended.extend((!spikes.is_empty()).then(|| Channel::Rotation(*node, bridged(track, &spikes))));
    }
    match mended.is_empty() {
        false => Ok(clip.overlaid(subject.model, mended)),
        true if !serious.is_empty() => Err(Refusal::OneWayPop),
        true => Err(Refusal::Needless("it has no pop that is plainly a mistake")),
    }
}

/// The sound keys on either side of a pop that comes back.
fn spike(keys: &[Quat], pop: &Jump) -> Option<[usize; 2]> {
    let before = pop.key - 1;
    if pop.returns {
        return Some([before, pop.key + 1]);
    }
    let is_way_back = |&key: &usize| {
        degrees(keys[key - 1], keys[key]) > 0.5 * pop.degrees()
            && degrees(keys[before], keys[key]) < 0.7 * pop.degrees()
    };
    (pop.key + 1..keys.len()).take(LONGEST_SPIKE).find(is_way_back).map(|after| [before, after])
}

fn bridged(track: &Track<Quat>, spikes: &[[usize; 2]]) -> Track<Quat> {
    let (times, mut keys, mut slopes) = (track.times(), track.values().to_vec(), track.tangents().to_vec());
    for &[from, to] in spikes {
        let span_s = (times[to] - times[from]).max(f32::MIN_POSITIVE);
        for key in from + 1..to {
            keys[key] = keys[from].normalize().mix(keys[to].normalize(), (times[key] - times[from]) / span_s);
        }
        if track.interpolation() == Interpolation::Cubic {
            let slope = (keys[to] - keys[from]) * span_s.recip();
            slopes[from..=to].fill([slope; 2]);
        }
    }
    Track::from_columns(track.interpolation(), times.into(), keys, slopes)
}

/// Divides position keys by the one factor that makes them fit the skeleton.
pub(super) fn fix_units(subject: &Subject<'_>, clip: &Clip) -> Result<Clip, Refusal> {
    let rig = subject.rig();
    let (wrong, most_are_wrong) = misfits(rig, clip);
    let limbs: Vec<f32> = wrong.iter().filter(|it| it.steady && !rig.carries[it.node.0]).map(|it| it.ratio).collect();
    let of_limbs = quantile(limbs.iter().copied(), 0.5);
    let measured = of_limbs.or(quantile(wrong.iter().map(|it| it.ratio), 0.5));
    let measured = measured.ok_or(Refusal::Needless("its keys fit the skeleton"))?;

    // A bone's length is exact, and the height of the hips only roughly that of the rest pose.
    let is_near = |a: f32, b: f32| (a / b).ln().abs() < if of_limbs.is_some() { 0.1 } else { 0.4 };
    let customary = UNITS
        .iter()
        .map(|it| it.0)
        .chain([2.54, 10.0])
        .flat_map(|it| [it, it.recip()])
        .find(|&it| is_near(it, measured));
    let factor = customary.or(of_limbs.filter(|_| most_are_wrong)).ok_or(Refusal::NoUnit)?;
    if !limbs.iter().all(|&ratio| is_near(ratio, factor)) {
        return Err(Refusal::NoUnit);
    }
    let is_whole_file = most_are_wrong || wrong.iter().any(|it| rig.carries[it.node.0]);
    let is_wrong = |channel: &&Channel| match Bone::of(rig, channel) {
        Some(bone) if !is_whole_file => wrong.iter().any(|it| it.node == bone.node),
        Some(bone) => bone.ratio == 0.0 || (bone.ratio / factor).ln().abs() < bone.ratio.ln().abs(),
        // With no length to judge by, it is in the unit of those around it.
        None => channel
            .node()
            .is_some_and(|node| rig.is_joint[node.0] && (most_are_wrong || (is_whole_file && rig.carries[node.0]))),
    };
    let scaled = clip.channels.iter().filter(is_wrong).filter_map(|channel| {
        let Channel::Translation(node, mut track) = channel.clone() else { return None };
        track.map_affine(|it| it / factor, Vec3::ZERO);
        Some(Channel::Translation(node, track))
    });
    let mended = clip.overlaid(subject.model, scaled.collect());
    if misfits(rig, &mended).0.is_empty() { Ok(mended) } else { Err(Refusal::NoUnit) }
}
