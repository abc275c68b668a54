//! Driving the character, and editing what steers it.

use super::*;
use crate::anim::Source;
use crate::document::DriveKeys;

impl Window {
    fn driving() -> Self {
        Self::on(Driver::after(FileAction::OpenSampleSetup(SampleSetup::Drive)))
    }

    /// With the sample's states open, and nothing recorded.
    fn parked() -> Self {
        let mut window = Self::driving();
        window.key(Key::Escape);
        window
    }

    fn hold(&mut self, key: Key, for_s: f64) {
        self.0.key_down(key);
        self.settle();
        self.tick(for_s);
        self.0.key_up(key);
        self.settle();
    }

    fn state(&self) -> &str {
        self.stage().transport().mixer.state(0, self.stage().transport().position_s()).unwrap()
    }

    fn value(&self, name: &str) -> f32 {
        self.setup().parameter(name).unwrap().value_at(self.stage().transport().position_s())
    }

    fn seek(&mut self, time_s: f64) {
        self.driver().stage.seek(time_s);
        self.tick(0.0);
    }

    fn spots(&self) -> Vec<glam::Vec2> {
        let Source::Plane { spots, .. } = &self.setup().layers[0].cues[1].source else { panic!("it is a plane") };
        spots.iter().map(|it| it.position).collect()
    }
}

#[test]
fn keys_move_the_character_and_leave_a_take_that_scrubs_and_undoes_as_one() {
    let mut window = Window::driving();
    let start = window.joint("hips");
    window.tick(0.5);
    window.hold(Key::W, 2.0);
    let (walked, live) = (window.joint("hips") - start, window.stage().character.palette.matrices.clone());
    assert_eq!((window.state(), window.value("speed")), ("move", 0.64));
    assert!((1.0..1.3).contains(&walked.z) && walked.x.abs() < 0.05, "{walked}");
    assert!(window.0.state().viewport.shrink(100.0).contains(window.on_screen(window.joint("hips"))));

    window.tick(1.0);
    assert_eq!(window.state(), "idle");
    window.hold(Key::Space, 0.1);
    assert_eq!(window.state(), "jump");
    window.key(Key::Escape);
    assert!(window.stage().transport().driving.is_none() && (window.setup().last_key_s() - 3.6).abs() < 1e-9);

    window.seek(2.5);
    assert_eq!(window.stage().character.palette.matrices, live);
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.setup().parameters.iter().all(|it| it.keys.is_empty()));
}

#[test]
fn d_turns_to_the_right_and_driving_again_replaces_only_what_comes_after_the_playhead() {
    let mut window = Window::driving();
    window.hold(Key::D, 1.2);
    let left = (window.joint("thigh.L") - window.joint("thigh.R")).normalize();
    assert!(left.z > 0.9, "facing +Z, a quarter turn to the right brings the left hip to the front: {left}");
    window.hold(Key::W, 2.0);
    window.key(Key::Escape);

    window.seek(1.0);
    window.key(Key::Q);
    window.hold(Key::S, 1.0);
    window.key(Key::Q);
    let [turn, speed] = ["turn", "speed"].map(|name| window.setup().parameter(name).unwrap());
    assert_eq!((turn.value_at(0.9), speed.value_at(1.9), window.setup().last_key_s()), (1.4, -0.38, 2.0));
}

#[test]
fn a_switch_is_pulled_between_states_and_takes_a_typed_condition() {
    let mut window = Window::parked();
    window.drag(window.rect("New switch from jump").center(), window.rect("State move").center());
    let switch = |window: &Window| window.setup().layers[0].switches[4].clone();
    assert_eq!((switch(&window).from.as_deref(), switch(&window).to.as_str()), (Some("jump"), "move"));

    for (typed, kept) in [("sped > 1", ""), ("speed>1", "speed > 1")] {
        window.0.get_by_role_and_label(egui::Role::TextInput, "When").click();
        window.settle();
        window.press(Modifiers::COMMAND, Key::A);
        window.write(typed);
        window.key(Key::Enter);
        assert_eq!((switch(&window).when.to_string().as_str(), window.says("the nearest is")), (kept, kept.is_empty()));
    }

    let before = window.rect("State jump").center();
    window.drag(before, before + vec2(-30.0, 40.0));
    assert!(window.rect("State jump").center().distance(before + vec2(-30.0, 40.0)) < 2.0);
    window.key(Key::Delete);
    assert_eq!((window.setup().layers[0].states.len(), window.setup().layers[0].switches.len()), (2, 2));
}

#[test]
fn the_pad_moves_the_point_and_the_members_and_one_click_measures_them() {
    let mut window = Window::parked();
    window.click("State move");
    let (typed, [walk, run]) =
        (window.spots(), ["Member walk-ahead", "Member run-right"].map(|it| window.rect(it).center()));
    window.click_at(walk.lerp(run, 0.5));
    assert!((window.value("turn") - 0.7).abs() < 0.03 && (window.value("speed") - 1.17).abs() < 0.03);

    window.drag(walk, walk.lerp(run, 0.25));
    assert!(window.spots()[3].distance(glam::vec2(0.35, 0.9)) < 0.04);
    window.click("By turn");
    assert!(
        window.spots().iter().zip(&typed).all(|(measured, typed)| measured.distance(*typed) < 0.03),
        "{:?}",
        window.spots()
    );
    window.click("Place by velocity");
    assert!(window.spots()[6].distance(glam::vec2(0.0, -0.38)) < 0.02);
}

#[test]
fn a_new_parameter_weighs_a_layer_and_its_slider_and_curve_set_keys() {
    let mut window = Window::on(Driver::after(FileAction::OpenSampleSetup(SampleSetup::Mix)));
    window.click("Add a parameter");
    window.click("Add a key");
    window.seek(2.0);
    window.click_at(window.rect("Value of speed").right_center() - vec2(1.0, 0.0));
    assert_eq!(window.setup().parameters[0].keys, [(0.0, 0.0), (2.0, 1.0)]);
    let key = window.rect("Key 2 of speed").center();
    window.drag(key, key.lerp(window.rect("Key 1 of speed").center(), 0.5));
    let (time_s, value) = window.setup().parameters[0].keys[1];
    assert!((time_s - 1.0).abs() < 0.05 && value == 0.5);

    window.click(&window.setup().layers[1].name.clone());
    window.choose("Weight by", "speed");
    assert_eq!(window.setup().layers[1].weight_parameter.as_deref(), Some("speed"));
    window.key(Key::Q);
    assert_eq!(
        window.session().editor.recipe().playback.parameters.values().next().unwrap().drive,
        Some(DriveKeys::Forward)
    );
}

#[test]
fn the_slider_of_a_held_parameter_leaves_the_feet_in_their_stride() {
    let folder = tempfile::tempdir().unwrap();
    let text = "files = ['rigscope:sample']\n[[parameters]]\nname = 'pace'\n[[layers]]\n[[layers.cues]]\n\
        space = [{ clip = 'walk', position = 0 }, { clip = 'run', position = 1 }]\nparameter = 'pace'";
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    let mut window = Window::on(Driver::after(FileAction::Open(vec![folder.path().join("a.toml")])));
    window.seek(0.9);
    let walk_time_s = |window: &Window| window.stage().transport().mixer.plan(0.9)[0].time_s;
    let before_s = walk_time_s(&window);
    window.click("Value of pace");
    assert!(window.value("pace") > 0.3 && (walk_time_s(&window) - before_s).abs() < 1e-4);
}

#[test]
fn a_mask_is_painted_by_clicking_joints() {
    let mut window = Window::parked();
    window.click("Waving arm");
    window.click("Paint");
    for joint in ["thigh.L", "forearm.R"] {
        window.click_at(window.on_screen(window.joint(joint)));
    }
    let names = |joints: &[crate::model::NodeId]| -> Vec<String> {
        joints.iter().map(|it| window.stage().model().nodes[it.0].name.clone()).collect()
    };
    let layer = &window.setup().layers[1];
    assert_eq!(names(&layer.except), ["forearm.R"]);
    assert!(["shoulder.R", "thigh.L"].iter().all(|it| names(layer.mask.as_ref().unwrap()).contains(&it.to_string())));
}
