//! Building a setup.

use super::*;
use crate::anim::{IkGoal, LayerMode, RootMotion, Source, Transition, Wait};
use crate::model::Skinning;

impl Window {
    fn playing(&self) -> Vec<&str> {
        self.stage()
            .character
            .clip_weights()
            .iter()
            .map(|(clip, _)| self.stage().model().clips[clip.0].name.as_str())
            .collect()
    }
}

#[test]
fn a_dropped_clip_makes_a_layer_whose_mask_is_ticked_in_the_tree() {
    let mut window = Window::new();
    window.click("Mix");
    let lane = window.rect("Cue idle");
    window.drag(window.rect("run").center(), lane.left_bottom() + vec2(1.0, 24.0));
    assert_eq!((window.setup().layers[1].mode, window.playing()), (LayerMode::Override, vec!["idle", "run"]));
    let running_foot = window.joint("foot.L");

    window.click("Layer 2");
    window.click("Mask chest");
    let [chest, head, hips] = ["chest", "head", "hips"].map(|name| window.stage().model().find_node(name).unwrap());
    assert_eq!(window.setup().layers[1].mask, Some(vec![chest]));
    let drawn = |joint| window.stage().look.draws_joint(window.stage().character.shapes(), joint);
    assert!(drawn(head) && !drawn(hips) && window.joint("foot.L").distance(running_foot) > 0.05);

    window.click("Solo Layer 2");
    assert_eq!(window.playing(), ["run"]);
    window.click("Mute Layer 2");
    assert!(window.playing().is_empty());
    (0..4).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert!(window.setup().layers.len() == 1 && !window.session().editor.has_unsaved_edits());
}

#[test]
fn a_marker_is_added_dragged_renamed_waited_for_and_deleted() {
    let mut window = Window::new();
    window.click_at(window.on_timeline(0.25));
    window.key(Key::K);
    let flag = window.rect("Marker marker 1").center();
    window.drag(flag, flag + (window.on_timeline(0.5) - window.on_timeline(0.25)));
    window.0.get_by_role_and_label(egui::Role::TextInput, "Name").click();
    window.settle();
    window.press(Modifiers::COMMAND, Key::A);
    window.write("go");
    window.key(Key::Enter);
    assert_eq!((window.setup().markers[0].name.as_str(), window.setup().markers[0].time_s), ("go", 2.0));

    window.click("More about crossfades");
    window.click("at go");
    window.click("walk");
    window.tick(0.9);
    assert_eq!((window.playing(), window.stage().character.transport.flash(0)), (vec!["idle"], 0.0));
    window.tick(0.2);
    assert_eq!((window.playing(), window.stage().character.transport.flash(0)), (vec!["idle", "walk"], 1.0));

    window.click("More about crossfades");
    window.click("Lay out the crossfade");
    assert_eq!(window.setup().layers[0].cues[1].wait, Some(Wait::Marker("go".into())));
    window.key(Key::Delete);
    assert!(window.setup().markers.is_empty() && window.setup().layers[0].cues[1].wait.is_none());
}

#[test]
fn a_transition_applies_in_the_clip_view() {
    let mut window = Window::new();
    window.click("Setup");
    window.click("Transitions");
    window.click("Add a transition");
    window.choose("To", "sit");
    window.choose("Via", "sit-down");
    assert_eq!(window.setup().transitions, [Transition::new(None, Some(ClipId(6)), ClipId(5), 0.2)]);
    window.click("sit");
    window.tick(1.0);
    assert_eq!(window.playing(), ["sit-down"]);
    window.tick(1.0);
    assert_eq!(window.playing(), ["sit"]);
}

#[test]
fn a_dragged_target_takes_the_hand_with_it_while_the_clip_plays() {
    let mut window = Window::new();
    window.select("hand.L");
    window.click("Add reach IK");
    window.click("Bend towards a pole");
    let from = window.rect("Target of hand.L").center();
    window.drag(from, from + vec2(-10.0, -40.0));
    window.tick(0.7);
    assert!(
        window.stage().character.transport.playing
            && matches!(window.setup().ik[0].goal, IkGoal::Reach { pole: Some(_) })
    );
    assert!(window.on_screen(window.joint("hand.L")).distance(from + vec2(-10.0, -40.0)) < 0.5);
}

#[test]
fn a_cue_becomes_a_blend_space_without_losing_its_moment() {
    let mut window = Window::new();
    window.click("Mix");
    window.tick(1.0);
    window.click("Cue idle");
    window.choose("Kind of source", "Space");
    window.click("Place in the space");
    assert!(matches!(window.setup().layers[0].cues[0].source, Source::Space { value: 0.5, .. }));
    let plan = window.stage().character.transport.plan();
    assert!(plan.len() == 2 && (plan[0].time_s - 1.0).abs() < 1e-5 && (plan[1].time_s - 0.25).abs() < 1e-5);
}

#[test]
fn a_morph_slider_holds_its_weight_until_it_is_let_go() {
    let mut window = Window::new();
    window.click("Parts and morphs");
    window.click("Morph smile");
    window.tick(0.1);
    assert!((window.stage().character.pose.scalars[0] - 0.5).abs() < 0.02);
    window.click("Let the clips drive smile again");
    assert!(window.stage().character.pose.scalars[0] < 0.3 && !window.session().editor.has_unsaved_edits());
}

#[test]
fn playback_stays_within_the_loop_range() {
    let mut window = Window::new();
    window.click("Mix");
    window.tick(1.0);
    window.key(Key::I);
    let (start, end) = (window.rect("Range start").center(), window.rect("Range end").center());
    window.drag(end, end.lerp(start, 0.66));
    assert_eq!(window.stage().document().recipe.playback.loop_range_s, Some([1.0, 2.0]));
    window.tick(1.25);
    assert_eq!(window.stage().character.transport.position_s(), 1.25);
}

#[test]
fn skinning_and_root_motion_are_chosen_in_the_setup_tab() {
    let mut window = Window::new();
    window.click("Setup");
    window.click("Skinning");
    window.choose("Method", "dual quaternion");
    window.choose("Influences", "at most 2");
    let palette = &window.stage().character.palette;
    assert_eq!((palette.skinning, palette.max_influences.map(usize::from)), (Skinning::DualQuaternion, Some(2)));

    window.click("sit-down");
    window.click("Root motion");
    window.choose("In the mix", "accumulating");
    window.tick(18.5);
    assert_eq!(window.setup().root_motion, RootMotion::Accumulate);
    // Sitting down moves the hips back a little, ten times over.
    assert!(
        window.joint("hips").z < -0.5
            && window.stage().viewport.view.camera.target.z < -0.4
            && window.stage().overlays.root_path.is_some()
    );
}

#[test]
fn an_added_file_shows_what_bound_and_can_be_attached_removed_and_undone() {
    let mut window = Window::new();
    window.add_sample();
    assert!(
        window.clip_name() == "idle (sample)" && window.0.query_by_label_contains("7 clips, 31 joints bound").is_some()
    );
    let counts = |window: &Window| (window.stage().model().clips.len(), window.stage().scene().actors[0].parts.len());
    window.click("Attach its meshes");
    assert_eq!(counts(&window), (14, 12));
    window.click("Remove sample.glb");
    assert_eq!(counts(&window), (7, 6));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(counts(&window), (14, 12));
}

#[test]
fn the_sample_setup_shows_a_transition_a_masked_layer_and_ik() {
    let mut window = Window::on(Driver::after(FileAction::OpenSampleSetup(SampleSetup::Mix)));
    window.tick(1.5);
    assert!(
        window.playing() == ["walk", "wave"]
            && window.setup().layers[1].mask.is_some()
            && window.shows("Target of head")
    );
    window.tick(4.5);
    assert_eq!(window.playing(), ["sit-down"]);
}

#[test]
fn a_range_cut_out_at_the_playhead_joins_the_clips() {
    let mut window = Window::new();
    window.click("Cut out a range");
    window.0.get_by_role_and_label(egui::Role::TextInput, "Name").click();
    window.settle();
    window.write("glance");
    for (share, key) in [(0.25, Key::I), (0.75, Key::O)] {
        window.click_at(window.on_timeline(share));
        window.key(key);
    }
    window.click("Cut");
    window.click("glance");
    assert_eq!((window.clip_name(), window.stage().character.transport.duration_s()), ("glance", 2.0));
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(!window.shows("glance") && !window.session().editor.has_unsaved_edits());
}
