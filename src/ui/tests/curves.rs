//! The Curves view.

use super::*;

#[test]
fn curves_say_what_they_need_then_plot_a_joint_and_seek() {
    let mut window = Window::new();
    window.key(Key::U);
    assert!(window.says("Select a joint to see its curves"));
    let (model, clip) =
        (window.stage().document().built.model.clone(), window.stage().character.transport.main_clip().unwrap());
    let turning = model.clips[clip.0].channels.iter().find(|it| matches!(it, crate::model::Channel::Rotation(..)));
    window.driver().apply(StageAction::Select(turning.unwrap().node()));
    window.settle();
    assert!(window.shows("Curve Z") && !window.shows("Curve W"));
    window.click("Quaternion");
    assert!(window.shows("Curve W"));

    let low = |window: &Window, share: f32| window.on_timeline(share) + vec2(0.0, 120.0);
    window.drag(low(&window, 0.25), low(&window, 0.75));
    let transport = &window.stage().character.transport;
    assert!(!transport.playing && (transport.position_s() / transport.duration_s() - 0.75).abs() < 0.01);
    window.choose("Ruler unit", "seconds");
    window.0.hover_at(low(&window, 0.0));
    window.settle();
    assert!(window.shows("0.00 s"));

    let still =
        (0..model.nodes.len()).map(crate::model::NodeId).find(|&it| model.clips[clip.0].key_times(Some(it)).is_empty());
    window.driver().apply(StageAction::Select(still));
    window.settle();
    assert!(window.says("does not key"));

    window.click("Mix");
    assert!(!window.shows("Angular speed"));
    window.click("Curves");
    assert!(window.shows("Angular speed") && window.stage().character.transport.mode == Mode::Clip);
    window.key(Key::U);
    assert!(!window.shows("Angular speed"));
}
