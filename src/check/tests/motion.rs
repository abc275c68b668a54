//! Pops, times in the wrong unit, and props that travel.

use super::*;

#[test]
fn a_pop_is_told_from_fast_motion() {
    let with = |degrees: fn(f32) -> f32| move |rig: &mut Builder, _| rig.clips[0].channels = vec![bend(degrees)];
    let it = raised("rotation-pop", Warning, with(|frame| if frame == 12.0 { 70.0 } else { frame }));
    assert_eq!((it.place.node, it.place.time_s, it.count), (Some(KNEE), Some(0.4), 1));
    raised("rotation-pop", Warning, with(|frame| if frame > 12.0 { 120.0 } else { frame }));
    raised("rotation-pop", Note, with(|frame| if frame == 0.0 { 90.0 } else { frame }));
    missed("rotation-pop", with(|frame| 100.0 * frame));
    missed("rotation-pop", with(|frame| frame + 360.0 * (frame % 2.0)));
    missed("rotation-pop", with(|frame| if frame == 12.0 { 20.0 } else { frame }));
    // The far end of a fast swing.
    missed("rotation-pop", with(|frame| (100.0 - 25.0 * (frame - 12.0).abs()).max(0.0)));
}

/// The knee's angles in degrees, at keys that are 0.2 s apart.
fn sparse(degrees: [f32; 7]) -> Channel {
    let keys = (0..).zip(degrees).map(|(key, it)| (0.2 * key as f32, Quat::from_rotation_z(it.to_radians())));
    Channel::Rotation(KNEE, Track::new(Interpolation::Linear, keys))
}

#[test]
fn a_bad_key_among_sparse_ones_is_told_from_a_gesture() {
    let with = |degrees| move |rig: &mut Builder, _| rig.clips[0] = Clip::new("take", vec![sparse(degrees)]);
    let it = raised("rotation-pop", Warning, with([0.0, 5.0, 10.0, 85.0, 20.0, 25.0, 30.0]));
    assert_eq!((it.place.node, it.place.time_s), (Some(KNEE), Some(0.2 * 3.0)));
    missed("rotation-pop", with([0.0, 60.0, 0.0, 60.0, 0.0, 60.0, 0.0]));
    missed("rotation-pop", |rig, unit| {
        with([0.0, 5.0, 10.0, 85.0, 20.0, 25.0, 30.0])(rig, unit);
        rig.clips.push(Clip::new("kneel", vec![sparse([84.0; 7])]));
    });
}

#[test]
fn a_pop_counts_by_how_far_it_throws_the_surface() {
    let popping = |node, axis: Vec3| {
        let turn = |frame: u8| Quat::from_axis_angle(axis, if frame == 12 { 0.7 } else { 0.0 });
        Channel::Rotation(node, Track::new(Interpolation::Linear, (0..=30).map(|it| (f32::from(it) / 30.0, turn(it)))))
    };
    raised("rotation-pop", Warning, |rig, _| rig.clips[0].channels = vec![popping(FOOT, Vec3::Z)]);
    raised("rotation-pop", Note, |rig, _| {
        rig.meshes[0].positions.iter_mut().for_each(|it| it.x *= 0.2);
        rig.clips[0].channels = vec![popping(FOOT, Vec3::Y)];
    });
    missed("rotation-pop", |rig, _| {
        let hidden = Channel::Scale(KNEE, ramp(Vec3::ZERO, Vec3::ZERO, 1.0));
        rig.clips[0].channels = vec![popping(FOOT, Vec3::Z), hidden];
    });
}

#[test]
fn a_clip_of_milliseconds_or_of_hours_is_in_the_wrong_unit() {
    let lasting = |duration_s: f32, keys: u16| {
        move |rig: &mut Builder, _| {
            let key = |it: u16| {
                (duration_s * f32::from(it) / f32::from(keys - 1), Quat::from_rotation_z(0.01 * f32::from(it)))
            };
            rig.clips[0] =
                Clip::new("take", vec![Channel::Rotation(KNEE, Track::new(Interpolation::Linear, (0..keys).map(key)))]);
        }
    };
    assert_eq!(raised("time-scale", Warning, lasting(0.005, 5)).place.clip, Some(ClipId(0)));
    raised("time-scale", Warning, lasting(0.2, 961));
    raised("time-scale", Warning, lasting(1000.0, 31));
    missed("time-scale", lasting(1.0 / 30.0, 2));
    missed("time-scale", lasting(1.0, 241));
    missed("time-scale", lasting(600.0, 3));
}

#[test]
fn a_prop_that_moves_to_its_parent_and_a_root_keyed_at_the_origin_are_in_the_right_unit() {
    missed("scale-mismatch", |rig, unit| {
        rig.nodes[FOOT.0].rest.translation = Vec3::X * 9.0 * unit;
        rig.clips[0].channels.push(Channel::Translation(FOOT, ramp(Vec3::Y * 0.1 * unit, Vec3::Z * 0.1 * unit, 1.0)));
    });
    missed("scale-mismatch", |rig, _| hold(rig, HIP, 1e-7));
}
