//! A clip's channels as lines to plot, from the source keys and with their own interpolation.

use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};

use crate::model::{
    Channel, Clip, Interpolation, Model, NodeId, PartId, Track, Value, escape_controls, unit_or_identity,
};

/// About how many points a bent line gets over the whole clip, and the fewest between two keys.
const POINTS: f32 = 2000.0;
const FEWEST_BETWEEN: f32 = 6.0;

/// A time in seconds, and a value.
pub(crate) type Sample = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Property {
    Translation,
    /// Euler angles in degrees, about X, then Y, then Z.
    #[default]
    Rotation,
    Quaternion,
    Scale,
    /// In degrees a second.
    AngularSpeed,
    Morphs,
}

/// Both lists are in order of time, and neither is empty.
#[derive(Debug)]
pub(crate) struct Curve {
    pub name: String,
    pub line: Vec<Sample>,
    pub keys: Vec<Sample>,
}

impl Curve {
    pub fn value_at(&self, time_s: f64) -> f64 {
        let next = self.line.partition_point(|point| point[0] <= time_s);
        let ([from_s, from], to) = (self.line[next.saturating_sub(1)], self.line.get(next).filter(|_| next > 0));
        to.map_or(from, |[to_s, to]| from + (to - from) * (time_s - from_s) / (to_s - from_s))
    }

    /// The line within a stretch of time, with at most four points in each of `columns`. No spike is lost.
    pub fn thinned(&self, [from_s, to_s]: [f64; 2], columns: usize) -> Vec<Sample> {
        let column = |point: &Sample| ((point[0] - from_s) / (to_s - from_s) * columns as f64) as usize;
        let mut points = vec![[from_s, self.value_at(from_s)]];
        for run in within(&self.line, [from_s.next_up(), to_s]).chunk_by(|a, b| column(a) == column(b)) {
            let by_value = |a: &usize, b: &usize| run[*a][1].total_cmp(&run[*b][1]);
            let (low, high) = ((0..run.len()).min_by(by_value), (0..run.len()).max_by(by_value));
            let mut kept = [0, low.unwrap_or(0), high.unwrap_or(0), run.len() - 1];
            kept.sort_unstable();
            points.extend(kept.map(|at| run[at]));
        }
        points.push([to_s, self.value_at(to_s)]);
        points.dedup();
        points
    }
}

pub(crate) fn within(points: &[Sample], [from_s, to_s]: [f64; 2]) -> &[Sample] {
    let rest = &points[points.partition_point(|point| point[0] < from_s)..];
    &rest[..rest.partition_point(|point| point[0] <= to_s)]
}

/// None if the clip does not key the property. Morphs are those of `part`, or with none of every part
/// and then the controls.
pub(crate) fn curves(
    model: &Model,
    clip: &Clip,
    property: Property,
    node: Option<NodeId>,
    part: Option<PartId>,
) -> Vec<Curve> {
    if property == Property::Morphs {
        return morphs(model, clip, part);
    }
    let mut own = clip.channels.iter().rev().filter(|channel| node.is_some() && channel.node() == node);
    let found = own.find_map(|channel| match (property, channel) {
        (Property::Translation, Channel::Translation(_, track)) | (Property::Scale, Channel::Scale(_, track)) => {
            Some(trace(track, clip, false, ["X", "Y", "Z"], |it: Vec3| it.as_dvec3().to_array()))
        }
        (Property::Rotation, Channel::Rotation(_, track)) => {
            let mut last = None;
            Some(trace(track, clip, true, ["X", "Y", "Z"], |it| last.insert(euler_near(it, last)).to_array()))
        }
        (Property::Quaternion, Channel::Rotation(_, track)) => {
            Some(trace(track, clip, true, ["X", "Y", "Z", "W"], |it| unit(it).to_array()))
        }
        (Property::AngularSpeed, Channel::Rotation(_, track)) => Some(vec![angular_speed(track, clip)]),
        _ => None,
    });
    found.unwrap_or_default()
}

fn morphs(model: &Model, clip: &Clip, part: Option<PartId>) -> Vec<Curve> {
    let mut tracks = std::collections::BTreeMap::new();
    for channel in &clip.channels {
        if let Channel::Morph(morph, track) = channel
            && part.is_none_or(|part| part == morph.part)
        {
            tracks.insert(*morph, track);
        }
    }
    let several = tracks.keys().next().map(|it| it.part) != tracks.keys().next_back().map(|it| it.part);
    let curves = tracks.into_iter().flat_map(|(morph, track)| {
        let own = &model.mesh_of(morph.part).morphs[morph.target].name;
        let own = if own.is_empty() { format!("Morph {}", morph.target) } else { own.clone() };
        let name = if several { format!("{own} ({})", model.parts[morph.part.0].name) } else { own };
        trace(track, clip, false, [&escape_controls(&name)], |weight| [f64::from(weight)])
    });
    let controls = clip.channels.iter().filter(|_| part.is_none()).filter_map(|channel| {
        let Channel::Control(control, track) = channel else { return None };
        Some(trace(track, clip, false, [&escape_controls(&model.control_name(*control))], |it| [f64::from(it)]))
    });
    curves.chain(controls.flatten()).collect()
}

/// Evenly spaced times from one key to the next, both included.
fn times_between(from_s: f32, to_s: f32, clip: &Clip) -> impl Iterator<Item = f32> {
    let count = (POINTS * (to_s - from_s) / clip.duration_s.max(1e-6)).clamp(FEWEST_BETWEEN, POINTS).ceil();
    (0..count as usize).map(move |step| (from_s + (to_s - from_s) * step as f32 / count).min(to_s)).chain([to_s])
}

/// `split` is called in order of time. `bent` if even a linear track is no straight line in its numbers.
fn trace<T: Value, const N: usize>(
    track: &Track<T>,
    clip: &Clip,
    bent: bool,
    names: [&str; N],
    mut split: impl FnMut(T) -> [f64; N],
) -> Vec<Curve> {
    let mut curves = names.map(|name| Curve { name: name.to_owned(), line: Vec::new(), keys: Vec::new() });
    let mut add = |time_s: f32, value: T, is_key: bool| {
        for (curve, number) in curves.iter_mut().zip(split(value)) {
            let point = [f64::from(time_s), if number.is_finite() { number } else { 0.0 }];
            curve.line.push(point);
            curve.keys.extend(is_key.then_some(point));
        }
    };
    for (key, (&time_s, &value)) in track.times().iter().zip(track.values()).enumerate() {
        add(time_s, value, true);
        let Some(&next_s) = track.times().get(key + 1) else { break };
        if track.interpolation() == Interpolation::Step {
            add(next_s, value, false);
        } else if bent || track.interpolation() == Interpolation::Cubic {
            let between = times_between(time_s, next_s, clip).filter(|&at_s| time_s < at_s && at_s < next_s);
            between.for_each(|at_s| add(at_s, track.sample(at_s), false));
        }
    }
    curves.into()
}

fn unit(rotation: Quat) -> DQuat {
    unit_or_identity(rotation).as_dquat().normalize()
}

/// Of all the angles that give this rotation, those nearest to `last`.
fn euler_near(rotation: Quat, last: Option<DVec3>) -> DVec3 {
    let (z, y, x) = unit(rotation).to_euler(EulerRot::ZYX);
    let mut angles = DVec3::new(x, y, z).map(f64::to_degrees);
    let Some(last) = last else { return angles };
    // With Y at a right angle, only the sum or difference of X and Z counts, and rounding decides how it is shared.
    if angles.y.abs() > 89.99 {
        angles = DVec3::new(angles.x + (last.z - angles.z) * angles.y.signum(), angles.y, last.z);
    }
    let other = DVec3::new(angles.x + 180.0, 180.0 - angles.y, angles.z + 180.0);
    let [a, b] = [angles, other].map(|it| it + ((last - it) / 360.0).round() * 360.0);
    if a.distance_squared(last) <= b.distance_squared(last) { a } else { b }
}

/// A jump takes no time, so it is shown as if it took the frame before it.
fn angular_speed(track: &Track<Quat>, clip: &Clip) -> Curve {
    let speed = |from: Quat, to: Quat, gap_s: f32| {
        let turn = unit(from).inverse() * unit(to);
        (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees() / f64::from(gap_s)
    };
    let (times, mut line) = (track.times(), vec![[f64::from(track.times()[0]), 0.0]]);
    if times[0] <= 0.0 && times.len() > 1 {
        line.clear();
    }
    let mut add = |time_s: f32, speed: f64| line.push([f64::from(time_s), speed]);
    for (span, values) in times.windows(2).zip(track.values().windows(2)) {
        let (from_s, to_s, frame_s) = (span[0], span[1], 1.0 / clip.frame_rate.max(1.0));
        if track.interpolation() == Interpolation::Step || from_s == to_s {
            let (start_s, jump) = ((to_s - frame_s).max(from_s), speed(values[0], values[1], frame_s));
            if start_s > from_s {
                [from_s, start_s].into_iter().for_each(|at_s| add(at_s, 0.0));
            }
            [start_s, to_s].into_iter().for_each(|at_s| add(at_s, jump));
        } else if track.interpolation() == Interpolation::Linear {
            [from_s, to_s].into_iter().for_each(|at_s| add(at_s, speed(values[0], values[1], to_s - from_s)));
        } else {
            let reach_s = (to_s - from_s) / 64.0;
            for at_s in times_between(from_s, to_s, clip) {
                let (a, b) = ((at_s - reach_s).max(from_s), (at_s + reach_s).min(to_s));
                add(at_s, if a < b { speed(track.sample(a), track.sample(b), b - a) } else { 0.0 });
            }
        }
    }
    if let Some(&end_s) = times.last().filter(|&&end_s| end_s < clip.duration_s) {
        add(end_s, 0.0);
    }
    let mut curve = Curve { name: "Speed".to_owned(), line, keys: Vec::new() };
    curve.keys = times.iter().map(|&time_s| [f64::from(time_s), curve.value_at(f64::from(time_s))]).collect();
    curve
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::Builder;

    fn plot(channel: Channel, property: Property) -> Vec<Curve> {
        let clip = Clip { frame_rate: 30.0, ..Clip::new("clip", vec![channel]) };
        curves(&Builder::default().build().unwrap(), &clip, property, Some(NodeId(0)), None)
    }

    fn spin(interpolation: Interpolation, axis: Vec3) -> Channel {
        let key = |at: usize| (at as f32, Quat::from_axis_angle(axis, (100.0 * at as f32).to_radians()));
        Channel::Rotation(NodeId(0), Track::new(interpolation, (0..9).map(key)))
    }

    #[test]
    fn a_spin_about_any_axis_is_one_straight_line_at_one_speed() {
        for (index, axis) in Vec3::AXES.into_iter().enumerate() {
            for (at, curve) in plot(spin(Interpolation::Linear, axis), Property::Rotation).iter().enumerate() {
                let rate = if at == index { 100.0 } else { 0.0 };
                assert!(curve.line.iter().all(|[time_s, angle]| (angle - rate * time_s).abs() < 0.1), "{axis} {at}");
                assert_eq!(curve.keys.len(), 9);
            }
            let speed = &plot(spin(Interpolation::Linear, axis), Property::AngularSpeed)[0];
            assert!(speed.line.iter().all(|point| (point[1] - 100.0).abs() < 0.01));
        }
        let stepped = &plot(spin(Interpolation::Step, Vec3::X), Property::AngularSpeed)[0];
        assert_eq!([0.5, 0.99].map(|time_s| stepped.value_at(time_s).round()), [0.0, 3000.0]);
        assert!(plot(spin(Interpolation::Step, Vec3::X), Property::Scale).is_empty());
    }

    #[test]
    fn a_line_follows_its_tracks_interpolation() {
        for interpolation in [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic] {
            let track = Track::new(interpolation, [(0.5, Vec3::X), (1.0, Vec3::X * 3.0), (2.0, Vec3::ZERO)]);
            let curve = &plot(Channel::Translation(NodeId(0), track.clone()), Property::Translation)[0];
            for time_s in (0..50).map(|step| step as f32 / 20.0) {
                assert!((curve.value_at(time_s.into()) - f64::from(track.sample(time_s).x)).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn ten_minutes_thin_to_the_pixels_and_keep_a_spike_of_one_frame() {
        let keys =
            (0..36_000).map(|at| (at as f32 / 60.0, Vec3::X * if at == 20_011 { 9.0 } else { (at as f32).sin() }));
        let channel = Channel::Scale(NodeId(0), Track::new(Interpolation::Linear, keys));
        let points = plot(channel, Property::Scale)[0].thinned([0.0, 600.0], 500);
        assert!(points.len() <= 2002 && points.is_sorted_by_key(|point| point[0]));
        assert!(points.iter().any(|point| point[1] == 9.0));
    }
}
