//! The Curves view, and the remark that a reload leaves.

use super::*;

impl Window {
    fn says(&self, words: &str) -> bool {
        self.0.query_all_by_label_contains(words).next().is_some()
    }
}

#[test]
fn curves_say_what_they_need_then_plot_a_joint_and_seek() {
    let mut window = Window::new();
    window.key(Key::U);
    assert!(window.says("Select a joint to see its curves"));
    let (model, clip) = (window.viewer().document.model.clone(), window.viewer().transport.main_clip().unwrap());
    let turning = model.clips[clip.0].channels.iter().find(|it| matches!(it, crate::model::Channel::Rotation(..)));
    window.0.state_mut().viewer.apply(Action::Select(turning.unwrap().node()));
    window.settle();
    assert!(window.shows("Curve Z") && !window.shows("Curve W"));
    window.click("Quaternion");
    assert!(window.shows("Curve W"));

    let low = |window: &Window, share: f32| window.on_timeline(share) + vec2(0.0, 120.0);
    window.drag(low(&window, 0.25), low(&window, 0.75));
    let transport = &window.viewer().transport;
    assert!(!transport.playing && (transport.position_s() / transport.duration_s() - 0.75).abs() < 0.01);
    window.click("Ruler unit");
    window.0.hover_at(low(&window, 0.0));
    window.settle();
    assert!(window.shows("0.000 s"));

    let still =
        (0..model.nodes.len()).map(crate::model::NodeId).find(|&it| model.clips[clip.0].key_times(Some(it)).is_empty());
    window.0.state_mut().viewer.apply(Action::Select(still));
    window.settle();
    assert!(window.says("does not key"));

    window.click("Mix");
    assert!(!window.shows("Angular speed"));
    window.click("Curves");
    assert!(window.shows("Angular speed") && window.viewer().transport.mode == Mode::Clip);
    window.key(Key::U);
    assert!(!window.shows("Angular speed"));
}

#[test]
fn a_brief_remark_goes_by_itself_and_a_lasting_one_stays() {
    let mut window = Window::new();
    for (remark, stays) in [(Remark::brief("Note".into()), false), (Remark::lasting("Note", "Cause".into()), true)] {
        window.0.state_mut().panels.remark = Some(remark);
        window.settle();
        assert!(window.shows("Note"));
        window.0.run_steps(20);
        assert_eq!(window.shows("Note"), stays);
    }
}
