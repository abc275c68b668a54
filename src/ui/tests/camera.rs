//! Aiming the camera.

use egui::MouseWheelUnit;

use super::*;
use crate::scene::Camera;

impl Window {
    fn camera(&self) -> Camera {
        self.stage().viewport.view.camera
    }

    /// The direction from the target to the camera, in whole numbers.
    fn side(&self) -> [f32; 3] {
        (self.camera().rotation() * Vec3::Z).round().to_array()
    }

    fn scroll(&mut self, at: Pos2, unit: MouseWheelUnit, delta: egui::Vec2, modifiers: Modifiers) {
        self.0.hover_at(at);
        self.0.event_modifiers(
            Event::MouseWheel {
                unit,
                delta,
                modifiers,
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
            },
            modifiers,
        );
        self.0.run_steps(10);
    }
}

#[test]
fn the_number_pad_and_the_axes_give_all_six_views() {
    let mut window = Window::new();
    for (key, side) in [(Key::Num1, Vec3::Z), (Key::Num3, Vec3::X), (Key::Num7, Vec3::Y)] {
        for (modifiers, sign) in [(Modifiers::NONE, 1.0), (Modifiers::COMMAND, -1.0)] {
            window.press(modifiers, key);
            assert_eq!(window.side(), (side * sign).to_array());
        }
    }
    let sides = ["+X", "+X", "-Z", "+Y"].map(|end| {
        window.click(&format!("Look from {end}"));
        window.side()
    });
    assert_eq!(sides, [Vec3::X, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y].map(|it| it.to_array()));
}

#[test]
fn f_frames_the_selected_joint_or_part_and_a_view_then_keeps_it() {
    let mut window = Window::new();
    let (whole, middle) = (window.camera().distance, window.0.state().viewport.center());
    window.select("hand.L");
    [Key::F, Key::Num3].into_iter().for_each(|key| window.key(key));
    assert!(
        window.camera().distance < 0.4 * whole && window.on_screen(window.joint("hand.L")).distance(middle) < 120.0
    );
    window.click("Parts and morphs");
    window.click("Head");
    window.key(Key::F);
    assert!(window.camera().target.y > window.joint("neck").y && window.camera().distance < 0.7 * whole);
}

#[test]
fn the_wheel_zooms_towards_the_pointer_and_two_fingers_orbit_or_pan() {
    let mut window = Window::new();
    let point = window.camera().target + window.camera().rotation() * Vec3::new(0.2, 0.3, 0.0);
    let (at, before) = (window.on_screen(point), window.camera());
    window.scroll(at, MouseWheelUnit::Line, vec2(0.0, 3.0), Modifiers::NONE);
    assert!(window.camera().distance < 0.9 * before.distance && window.on_screen(point).distance(at) < 0.5);

    let zoomed = window.camera();
    window.scroll(at, MouseWheelUnit::Point, vec2(10.0, 30.0), Modifiers::SHIFT);
    assert!(window.on_screen(point).distance(at + vec2(10.0, 30.0)) < 0.5);
    window.scroll(at, MouseWheelUnit::Point, vec2(0.0, 30.0), Modifiers::NONE);
    assert!(window.camera().distance == zoomed.distance && window.camera().rotation() != zoomed.rotation());
}

#[test]
fn a_double_click_sets_the_pivot() {
    let mut window = Window::new();
    window.click("Bones");
    let pos = window.on_screen(window.joint("shin.L"));
    let button = |pressed| Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.0.hover_at(pos);
    window.settle();
    window.0.input_mut().events.extend([true, false, true, false].map(button));
    window.settle();
    assert_eq!(window.camera().target, window.joint("shin.L"));
}
