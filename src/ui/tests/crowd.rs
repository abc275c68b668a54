//! The crowd view's controls, and the statistics overlay.

use egui::Role;

use super::*;
use crate::scene::Crowd;
use crate::session::CrowdView;

impl Window {
    fn slider(&self, name: &str) -> Rect {
        self.0.get_by_role_and_label(Role::Slider, name).rect()
    }

    fn crowd_counts(&self) -> [usize; 2] {
        let counts = self.stage().overlays.crowd.counts(&self.stage().character);
        [counts.posed, counts.drawn]
    }

    fn drawn_instances(&self) -> usize {
        self.stage().extras().crowd.map_or(1, |crowd| crowd.count)
    }
}

#[test]
fn the_crowd_is_framed_and_takes_its_count_when_the_slider_is_let_go() {
    let mut window = Window::new();
    let alone = window.stage().viewport.view.camera.distance;
    window.click("View");
    window.0.get_by_label_contains("Crowd").click();
    window.settle();
    assert_eq!(window.drawn_instances(), 100);
    assert!(window.stage().viewport.view.camera.distance > 2.0 * alone);

    let slider = window.slider("Instances");
    window.0.hover_at(slider.center());
    window.0.drag_at(slider.center());
    window.0.hover_at(slider.lerp_inside([0.25, 0.5]));
    window.settle();
    assert_eq!(window.drawn_instances(), 100);
    window.0.drop_at(slider.lerp_inside([0.25, 0.5]));
    window.settle();
    let [posed, _] = window.crowd_counts();
    assert!((5..20).contains(&posed), "{posed}");
    assert_eq!(window.drawn_instances(), posed);

    let limit = window.slider("Draw at most");
    window.drag(limit.center(), limit.left_center() - vec2(20.0, 0.0));
    assert_eq!((window.crowd_counts(), window.drawn_instances()), ([posed, 1], 1));
    window.press(Modifiers::SHIFT, Key::C);
    assert!(!window.shows("Instances"));
}

#[test]
fn the_crowd_stays_inside_the_adapters_buffer_and_says_so() {
    let mut window = Window::new();
    let pose_bytes = 16 * Crowd::strides(window.stage().model(), &window.stage().character.palette).rows as u64;
    window.driver().stage.overlays.crowd = CrowdView::new(46 * pose_bytes, true);
    window.press(Modifiers::SHIFT, Key::C);
    // Six places are kept for the ghosts and the bind pose.
    assert_eq!(window.crowd_counts(), [40, 25]);
    assert!(window.shows("The graphics buffer has room for 40 of this model"));
}

#[test]
fn f3_shows_the_statistics_and_they_count_the_crowd() {
    let mut window = Window::new();
    assert!(!window.shows("GPU time"));
    window.key(Key::F3);
    window.press(Modifiers::SHIFT, Key::C);
    assert!(
        window.shows("GPU time")
            && window.shows(&format!("{} × 100", window.stage().character.shapes().joints().count()))
    );
    window.key(Key::F3);
    assert!(!window.shows("GPU time"));
}
