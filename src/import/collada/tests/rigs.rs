//! Nodes, skins and morphs.

use glam::Vec3;

use super::*;
use crate::fixtures::{assert_all_near, assert_near, vertices_at};
use crate::model::{Channel, NodeId};

const AT_REST: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 2.0, 0.0], [0.0, 2.0, 0.0]];
/// The elbow, at a height of 1, has turned the top of the arm to +X. The last point is half on the shoulder.
const BENT: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [1.0, 0.5, 0.0], [0.5, 1.5, 0.0]];

#[track_caller]
fn assert_arm(model: &Model, time_s: Option<f32>, wanted: [[f32; 3]; 4]) {
    assert_all_near(&vertices_at(model, 0, time_s), &wanted.map(Vec3::from));
}

#[test]
fn the_arm_stands_in_metres_with_y_up_and_bends_over_its_clips_range() {
    let model = open(ARM);
    let names: Vec<&str> = model.nodes().iter().map(|node| node.name.as_str()).collect();
    assert_eq!((names, codes(&model)), (vec!["Shoulder", "elbow", "Arm"], vec![]));
    let clips: Vec<_> = model.clips().iter().map(|clip| (clip.name.as_str(), clip.duration_s)).collect();
    assert_eq!(clips, [("Bend", 1.0), ("Widen", 1.0)]);
    assert!(matches!(model.clips()[0].channels[..], [Channel::Rotation(NodeId(1), _)]));
    assert_arm(&model, None, AT_REST);
    assert_arm(&model, Some(1.0), BENT);
}

#[test]
fn utf16_decimal_commas_and_stray_bytes_around_the_xml_make_no_difference() {
    let wide: Vec<u8> = format!("\u{feff}{ARM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_arm(&from_bytes(&wide).unwrap(), Some(1.0), BENT);
    assert_arm(&open(&arm_with(&[("0.01", "0,01"), ("0.5", "0,5")])), Some(1.0), BENT);
    assert_arm(&open(&format!("\n {ARM}\0\0")), Some(1.0), BENT);
}

#[test]
fn joints_are_found_by_sid_id_or_name_and_first_under_the_skeleton_root() {
    let decoy = ("<visual_scene id=\"scene\">", "<visual_scene id='scene'><node sid='j0'><node sid='j1'/></node>");
    assert_arm(&open(&arm_with(&[decoy])), Some(1.0), BENT);
    assert_arm(
        &open(&arm_with(&[("j0 j1", "Shoulder elbow"), ("<skeleton>#shoulder</skeleton>", "")])),
        Some(1.0),
        BENT,
    );
}

#[test]
fn a_weight_on_the_bind_shape_or_on_a_missing_joint_stays_still() {
    let model = open(&arm_with(&[("0 0  1 0  0 1 1 1", "0 0  -1 0  0 1 1 1")]));
    assert_arm(&model, Some(1.0), [BENT[0], BENT[1], AT_REST[2], BENT[3]]);
    assert!(model.nodes()[3].helper && codes(&model).is_empty());
    let model = open(&arm_with(&[("j0 j1", "j0 gone")]));
    assert_arm(&model, Some(1.0), AT_REST);
    assert_eq!(codes(&model), ["missing-joint"]);
}

#[test]
fn morph_weights_play_under_the_skin_by_either_method() {
    let only_widen = ("url=\"#all-bending\"", "url='#widen'");
    let from_zero = ("start=\"1\"", "");
    let corner = |edit| vertices_at(&open(&arm_with(&[only_widen, from_zero, edit])), 0, Some(0.5))[2];
    assert_near(corner(("NORMALIZED", "NORMALIZED")), [1.0, 2.0, 0.0]);
    assert_near(corner(("NORMALIZED", "RELATIVE")), [1.25, 2.75, 0.0]);
    assert_near(corner(("shape-weights(0)", "shapes/weights(0)")), [1.0, 2.0, 0.0]);
    // Blender's skin passes the morph by.
    assert_near(corner(("<skin source=\"#shapes\">", "<skin source='#arm'>")), [1.0, 2.0, 0.0]);
}

#[test]
fn each_copy_of_an_instanced_character_follows_its_own_joints() {
    let model = open(&arm_with(&[
        ("<library_visual_scenes>", "<library_nodes>"),
        ("<visual_scene id=\"scene\">", "<node id='character'>"),
        (
            "</visual_scene>",
            "</node></library_nodes><library_visual_scenes><visual_scene><node><instance_node url='#character'/></node>\
          <node><translate>300 0 0</translate><instance_node url='#character'/></node></visual_scene>",
        ),
    ]));
    assert_eq!((model.meshes().len(), model.parts().len()), (1, 2));
    assert_arm(&model, Some(1.0), BENT);
    assert_near(vertices_at(&model, 1, Some(1.0))[2], [4.0, 0.5, 0.0]);
}

#[test]
fn transforms_apply_from_the_last_to_the_first() {
    let moved = |stack: &str, point| carried(&open(&document("", &format!("<node>{stack}</node>"))), None, point);
    let stack = "<translate>1 2 3</translate><rotate>0 0 2 90</rotate><scale>2 -1 1</scale>";
    assert_near(moved(stack, [1.0, 1.0, 0.0]), [2.0, 4.0, 3.0]);
    assert_near(moved("<matrix>0 -1 0 5  1 0 0 6  0 0 1 7  0 0 0 1</matrix>", [1.0, 0.0, 0.0]), [5.0, 7.0, 7.0]);
    assert_near(moved("<lookat>4 0 0  0 0 0  0 1 0</lookat>", [0.0, 1.0, -1.0]), [3.0, 1.0, 0.0]);
    // The matrix undoes the skew, which slides Y's tip one along X.
    let undone = "<matrix>1 -1 0 0  0 1 0 0  0 0 1 0  0 0 0 1</matrix><skew>45 0 1 0 1 0 0</skew>";
    assert_near(moved(undone, [0.0, 1.0, 0.0]), [0.0, 1.0, 0.0]);
    assert_eq!(codes(&open(&document("", "<node><skew>45 0 1 0 1 0 0</skew></node>"))), ["shear"]);
}

#[test]
fn x_up_is_turned_to_y_up() {
    let model = open(&document("<asset><up_axis>X_UP</up_axis></asset>", "<node><translate>1 2 3</translate></node>"));
    assert_near(carried(&model, None, [0.0; 3]), [-2.0, 1.0, 3.0]);
}

#[test]
fn joints_may_have_spaces_in_their_names() {
    let spaced =
        arm_with(&[("j0 j1", "Left arm\n Left arm low"), ("\"j0\"", "'Left arm'"), ("\"j1\"", "'Left arm low'")]);
    let model = open(&spaced);
    assert_arm(&model, Some(1.0), BENT);
    assert!(codes(&model).is_empty());
}

#[test]
fn a_skin_without_its_geometry_leaves_the_skeleton_and_its_motion() {
    let (whole, model) = (open(ARM), open(&arm_with(&[("<skin source=\"#shapes\">", "<skin source='#gone'>")])));
    // The keys of its morphs have nothing left to move.
    assert_eq!((codes(&model), model.parts().len()), (vec!["not-shown", "unbound-channel"], 0));
    assert_eq!((model.nodes().len(), model.clips().is_empty()), (whole.nodes().len(), false));
}
