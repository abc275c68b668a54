//! Channels and their keys.

use glam::Vec3;

use super::*;
use crate::fixtures::assert_near;
use crate::model::{Channel, Interpolation};

const IDENTITY: &str = "<matrix sid='m'>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>";
const SHIFT: &str = "<translate sid='t'>0 0 0</translate>";
const TURN: &str = "<rotate sid='r'>0 0 1 0</rotate>";

/// An animation of the node `n.1`. Every one uses the same ids, as some exporters do.
fn keys(target: &str, span: &str, times: &str, values: &str, tangents: &[&str]) -> String {
    let count = times.split_whitespace().count();
    let columns =
        ["INPUT", "OUTPUT", "IN_TANGENT", "OUT_TANGENT"].into_iter().zip([&[times, values], tangents].concat());
    let (sources, inputs): (String, String) = columns
        .map(|(id, numbers)| {
            (
                source(id, numbers.split_whitespace().count() / count, numbers),
                format!("<input semantic='{id}' source='#{id}'/>"),
            )
        })
        .unzip();
    format!(
        "<animation>{sources}<source id='spans'><Name_array>{span}</Name_array></source><sampler id='s'>{inputs}\
         <input semantic='INTERPOLATION' source='#spans'/></sampler><channel source='#s' target='n.1/{target}'/></animation>"
    )
}

fn animated(stack: &str, animations: &[String]) -> Model {
    let library = format!("<library_animations>{}</library_animations>", animations.concat());
    open(&document(&library, &format!("<node id='n.1'>{stack}</node>")))
}

/// Baked curves are close to the file's, not equal.
#[track_caller]
fn assert_follows(model: &Model, time_s: f32, wanted: [f32; 3]) {
    let found = carried(model, Some(time_s), [1.0, 0.0, 0.0]);
    assert!(found.distance(wanted.into()) < 2e-3, "at {time_s} s found {found}, wanted {wanted:?}");
}

#[test]
fn two_whole_turns_between_two_keys_are_both_made() {
    let model = animated(TURN, &[keys("r.ANGLE", "LINEAR", "0 8", "0 720", &[])]);
    for (time_s, wanted) in [(1.0, Vec3::Y), (2.0, -Vec3::X), (7.0, -Vec3::Y)] {
        assert_near(carried(&model, Some(time_s), [1.0, 0.0, 0.0]), wanted);
    }
    assert!(matches!(model.clips()[0].channels[..], [Channel::Rotation(..)]));
}

#[test]
fn angles_about_two_axes_each_run_at_their_own_rate() {
    let both = [keys("r.ANGLE", "LINEAR", "0 3", "0 90", &[]), keys("y(3)", "LINEAR", "0 3", "0 180", &[])];
    let model = animated(&format!("{TURN}<rotate sid='y'>0 1 0 0</rotate>"), &both);
    // 30 degrees about Z, after 60 about Y.
    assert_follows(&model, 1.0, [0.4330, 0.25, -0.8660]);
}

#[test]
fn a_turn_about_a_pivot_moves_the_node_along_an_arc() {
    let stack = format!("<translate>-1 0 0</translate>{TURN}<translate>1 0 0</translate>");
    let model = animated(&stack, &[keys("r", "LINEAR", "0 3", "0 0 1 0  0 0 1 90", &[])]);
    assert_follows(&model, 1.0, [0.7321, 1.0, 0.0]);
    assert!(matches!(model.clips()[0].channels[..], [Channel::Translation(..), Channel::Rotation(..)]));
}

#[test]
fn whole_matrices_turn_between_keys_without_shrinking() {
    let matrices = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 -1 0 0 1 0 0 0 0 0 1 6 0 0 0 1";
    let model = animated(IDENTITY, &[keys("m", "LINEAR", "0 3", matrices, &[])]);
    assert_follows(&model, 1.0, [0.8660, 0.5, 2.0]);
    assert_eq!(model.clips()[0].channels[0].times(), [0.0, 3.0]);
}

#[test]
fn a_matrix_element_is_found_in_either_order_of_subscripts() {
    for target in ["m(1)(3)", "m(3)(1)", "m(7)"] {
        let model = animated(IDENTITY, &[keys(target, "LINEAR", "0 2", "0 4", &[])]);
        assert_follows(&model, 1.0, [1.0, 2.0, 0.0]);
        assert!(matches!(model.clips()[0].channels[..], [Channel::Translation(..)]), "{target}");
    }
}

#[test]
fn steps_stay_sudden_alone_and_beside_curves_that_glide() {
    let step = keys("t.Y", "STEP", "0 1 2", "0 5 7", &[]);
    let alone = animated(SHIFT, std::slice::from_ref(&step));
    let [Channel::Translation(_, track)] = &alone.clips()[0].channels[..] else { panic!() };
    assert_eq!((track.interpolation(), track.times()), (Interpolation::Step, &[0.0, 1.0, 2.0][..]));
    let mixed = animated(SHIFT, &[step, keys("t.Z", "LINEAR", "0 2", "0 2", &[])]);
    assert_follows(&mixed, 0.999, [1.0, 0.0, 0.999]);
    assert_follows(&mixed, 1.0, [1.0, 5.0, 1.0]);
}

#[test]
fn bezier_and_hermite_keys_follow_their_tangents() {
    let curve = |span, tangents: [&str; 2]| animated(SHIFT, &[keys("t.Y", span, "0 3", "0 1", &tangents)]);
    // Each of these is (t / 3)^3.
    for model in [
        curve("BEZIER", ["-1 0  2 0", "1 0  4 2"]),
        curve("BEZIER", ["0 0", "0 2"]),
        curve("HERMITE", ["3 0  3 3", "3 0  3 3"]),
        curve("HERMITE", ["0 3", "0 3"]),
    ] {
        assert_follows(&model, 1.0, [1.0, 1.0 / 27.0, 0.0]);
        assert_follows(&model, 2.0, [1.0, 8.0 / 27.0, 0.0]);
    }
    // With both handles at the start, time and value are both cubes, so the line is straight.
    assert_follows(&curve("BEZIER", ["0 0  0 0", "0 0  3 1"]), 1.0, [1.0, 1.0 / 3.0, 0.0]);
}

#[test]
fn the_frame_rate_comes_from_the_files_keys_and_not_from_added_ones() {
    assert_eq!(
        animated(TURN, &[keys("r.ANGLE", "LINEAR", "0 0.04 0.28", "0 10 400", &[])]).clips()[0].frame_rate,
        25.0
    );
}

#[test]
fn keys_baked_on_every_frame_get_none_between_them() {
    let both = ["r.ANGLE", "y.ANGLE"].map(|target| keys(target, "LINEAR", "0 0.04 0.08", "0 5 10", &[]));
    let model = animated(&format!("{TURN}<rotate sid='y'>0 1 0 0</rotate>"), &both);
    assert_eq!(model.clips()[0].channels[0].times(), [0.0, 0.04, 0.08]);
}

#[test]
fn a_visibility_channel_of_booleans_is_passed_over() {
    let flags =
        keys("visibility", "STEP", "0 1", "true false", &[]).replace("float_array id='OUTPUT", "bool_array id='OUTPUT");
    assert_eq!(codes(&animated(SHIFT, &[flags.replace("false</float", "false</bool")])), ["unbound-channel"]);
}

#[test]
fn a_channel_with_no_target_and_keys_out_of_order_are_findings() {
    let model = animated(SHIFT, &[keys("t.Y", "LINEAR", "2 0", "4 0", &[]), keys("visibility", "STEP", "0", "1", &[])]);
    assert_eq!(codes(&model), ["key-order", "unbound-channel"]);
    assert_follows(&model, 0.5, [1.0, 1.0, 0.0]);
}
