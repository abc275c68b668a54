//! From a finding or a click to what is at fault, and the aids for seeing motion.

use glam::Quat;

use super::*;
use crate::document::{Change, Keyed};
use crate::fixtures::{assert_near, ramp, shifted, skin_at_rest, weighted_mesh};
use crate::import::Builder;
use crate::model::{Channel, Clip, Finding, Mesh, MorphDelta, MorphTarget, NodeId, PartId, Place, Severity};
use crate::session::{CameraMove, Focus};

const HAND: NodeId = NodeId(1);

/// Two triangles that face the front, one behind the other. The front one's tip half follows a hand that rises by 2.
fn flag() -> Window {
    let mut rig = Builder::default();
    let body = rig.add_node("body", None, shifted(0.0, 0.0, 0.0));
    rig.add_node("hand", Some(body), shifted(3.0, 0.0, 0.0));
    let (still, shared) = (&[(0, 1.0)][..], &[(0, 0.5), (1, 0.5)][..]);
    for (z, tip) in [(-0.5, still), (0.0, shared)] {
        let corners = [(Vec3::new(0.0, 0.0, z), still), (Vec3::new(1.0, 0.0, z), still), (Vec3::new(0.0, 1.0, z), tip)];
        let mut mesh = Mesh { indices: vec![0, 1, 2], ..weighted_mesh(&corners) };
        mesh.morphs.push(MorphTarget::new("puff", vec![MorphDelta::new(2, Vec3::Z, Vec3::ZERO)]));
        rig.add_part(mesh, body, Some(skin_at_rest(&rig, &[body, HAND])));
    }
    let rise = |by: f32| vec![Channel::Translation(HAND, ramp(3.0 * Vec3::X, Vec3::new(3.0, by, 0.0), 1.0))];
    rig.clips = vec![Clip::new("nudge", rise(0.5)), Clip::new("raise", rise(2.0))];
    let mut window = Window::on(Driver::of(rig.build().unwrap()));
    window.act(PlayCommand::Stop);
    window.act(CameraMove::LookFrom(crate::scene::Viewpoint::Front));
    window
}

impl Window {
    fn hide(&mut self, part: PartId) {
        self.act(Change::ShowParts(vec![(part.key(self.stage().document().keys()), false)]));
    }

    fn picked(&self) -> Option<(PartId, usize)> {
        self.stage().selection.picked.as_ref().map(|picked| (picked.vertex.part, picked.vertex.index))
    }
}

#[test]
fn a_click_picks_the_nearest_corner_of_the_front_triangle_and_leads_to_its_worst_frame() {
    let mut window = flag();
    window.click_at(window.on_screen(Vec3::new(0.1, 0.7, 0.0)));
    assert_eq!(window.picked(), Some((PartId(1), 2)));
    assert!(window.shows("puff"));
    window.click_at(window.0.get_all_by_label("hand").last().unwrap().rect().center());
    assert_eq!((window.stage().look.selected, window.stage().selection.focus), (Some(HAND), Focus::Vertex));

    // The edge of length 1 up to the tip grows by half of the hand's rise.
    assert!(window.shows("1.25× at 30 fr of nudge"));
    window.click("2.00× at 30 fr of raise");
    assert_eq!((window.clip_name(), window.stage().character.transport.position_s()), ("raise", 1.0));

    window.hide(PartId(1));
    window.click_at(window.on_screen(Vec3::new(0.7, 0.1, -0.5)));
    assert_eq!(window.picked(), Some((PartId(0), 1)));
    window.click_at(window.0.state().viewport.right_top() + vec2(-5.0, 5.0));
    assert_eq!((window.picked(), window.stage().look.selected), (None, None));
}

#[test]
fn two_clicks_lead_from_the_badge_to_the_fault_on_its_worst_frame() {
    let mut window = flag();
    let place =
        Place { part: Some(PartId(1)), vertex: Some(2), node: Some(HAND), clip: Some(ClipId(1)), time_s: Some(0.5) };
    let finding = Finding { place, ..Finding::new("stray-weight", Severity::Warning, "It spikes.") };
    window.driver().pretend_findings(vec![finding]);
    window.hide(PartId(1));
    window.act(CameraMove::Pan(glam::Vec2::splat(5.0)));

    window.click("1 warning");
    window.click("It spikes.");
    let stage = window.stage();
    assert_eq!((stage.look.selected, window.picked(), stage.look.shown[1]), (Some(HAND), Some((PartId(1), 2)), true));
    assert_eq!(
        (window.clip_name(), stage.character.transport.position_s(), stage.character.transport.playing),
        ("raise", 0.5, false)
    );
    for point in [Vec3::new(0.0, 1.5, 0.0), window.joint("hand")] {
        assert!(window.0.state().viewport.contains(window.on_screen(point)));
    }
}

#[test]
fn a_ring_turns_the_joint_with_the_pointer_and_reset_takes_it_back() {
    let mut window = flag();
    window.select("body");
    window.click("Turn");
    // From the front, the ring about Z is a circle, and up at its upper right is anticlockwise.
    let from = window.on_screen(Vec3::ZERO) + vec2(44.0, -44.0);
    let camera = window.stage().viewport.view.camera;
    window.drag(from, from + vec2(-22.0, -22.0));
    let turn = window.setup().turns[0].1;
    assert!(turn.angle_between(Quat::from_rotation_z(0.5)) < 0.03, "{turn}");
    assert_near(window.joint("hand"), turn * Vec3::X * 3.0);
    assert!(window.stage().viewport.view.camera == camera && window.session().editor.has_unsaved_edits());
    window.click("Reset");
    assert_near(window.joint("hand"), Vec3::X * 3.0);
}

#[test]
fn ghosts_trails_and_bounds_show_other_moments_and_leave_the_playhead_alone() {
    let mut window = flag();
    window.act(StageAction::ShowMoment(ClipId(1), 0.1));
    window.select("hand");
    for (modifiers, key) in [(Modifiers::NONE, Key::H), (Modifiers::NONE, Key::J), (Modifiers::SHIFT, Key::B)] {
        window.press(modifiers, key);
    }
    let heights = |window: &Window| {
        let ghosts = window.stage().extras().ghosts;
        ghosts.iter().map(|it| (it.palette.model_from_node[HAND.0].translation.y * 10.0).round()).collect::<Vec<f32>>()
    };
    assert_eq!(heights(&window), [18.0, 0.0, 4.0, 6.0]);
    window.key(Key::L);
    assert_eq!(heights(&window), [0.0, 4.0, 6.0]);

    let [now, all] = window.stage().overlays.motion.bounds.unwrap();
    assert_near(now.max, [1.0, 1.1, 0.0]);
    assert_near(all.max, [1.0, 2.0, 0.0]);

    let has_trail = |window: &Window| {
        let lines = window.stage().scene().overlay.lines;
        lines.iter().any(|line| line.ends[1].position.distance(Vec3::new(3.0, 2.0, 0.0)) < 1e-4)
    };
    assert!(has_trail(&window));
    window.click("Keep its trail");
    window.key(Key::Escape);
    assert!(has_trail(&window) && (window.stage().character.transport.position_s() - 0.1).abs() < 1e-6);
    window.act(StageAction::KeepTrail(HAND, false));
    assert!(!has_trail(&window));
}
