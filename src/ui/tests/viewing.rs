//! Playing, scrubbing and looking.

use super::*;

#[test]
fn typing_filters_the_clips_and_the_arrows_step_through_what_is_left() {
    let mut window = Window::new();
    window.press(Modifiers::COMMAND, Key::F);
    window.write("SIT");
    assert!(window.shows("sit-down") && !window.shows("walk"));
    let steps = [Key::ArrowDown, Key::ArrowDown, Key::ArrowDown, Key::ArrowUp].map(|key| {
        window.key(key);
        window.clip_name().to_owned()
    });
    assert_eq!(steps, ["sit-down", "sit", "sit-down", "sit"]);
    window.key(Key::B);
    assert!(!window.stage().is_on(Toggle::Bones), "letters belong to the search field");
    window.key(Key::Escape);
    window.key(Key::B);
    assert!(window.shows("walk") && window.stage().is_on(Toggle::Bones));
}

#[test]
fn clicking_a_clip_crossfades_over_the_chosen_time() {
    let mut window = Window::new();
    window.0.get_by_role_and_label(egui::Role::SpinButton, "Fade").click();
    window.settle();
    window.write("60");
    window.key(Key::Enter);
    window.click("run");
    window.driver().stage.tick(0.5);
    assert_eq!(window.stage().character.clip_weights(), [(ClipId(0), 0.75), (ClipId(2), 0.25)]);
}

#[test]
fn the_pose_follows_a_drag_on_the_timeline_and_the_wheel_zooms_about_the_pointer() {
    let mut window = Window::new();
    let before = window.stage().character.pose.clone();
    window.drag(window.on_timeline(0.9), window.on_timeline(0.25));
    let position_s = |window: &Window| window.stage().character.transport.position_s();
    assert!(
        (position_s(&window) - 1.0).abs() < 0.01
            && !window.stage().character.transport.playing
            && window.stage().character.pose != before
    );
    assert!(window.shows(" 30.0 / 120"));
    window.choose("Ruler unit", "seconds");
    assert!(window.shows("1.000 / 4.000"));

    window.0.hover_at(window.on_timeline(0.25));
    window.0.event(Event::Zoom(4.0));
    window.settle();
    window.click_at(window.on_timeline(0.75));
    assert!((position_s(&window) - 1.5).abs() < 0.01);
    window.click("Fit");
    window.click_at(window.on_timeline(0.75));
    assert!((position_s(&window) - 3.0).abs() < 0.01);
}

#[test]
fn the_transport_buttons_play_step_and_stop() {
    let mut window = Window::new();
    let state = |window: &Window| {
        (window.stage().character.transport.playing, (window.stage().character.transport.position_s() * 30.0).round())
    };
    window.click("Next frame (Right)");
    window.key(Key::ArrowRight);
    assert_eq!(state(&window), (false, 2.0));
    window.key(Key::Space);
    assert_eq!(state(&window), (true, 2.0));
    window.click("Stop (Home)");
    assert_eq!(state(&window), (false, 0.0));
    window.click("Reverse");
    window.click("Loop");
    assert!(window.stage().character.transport.speed == -1.0 && !window.stage().character.transport.looping);
}

#[test]
fn sliders_blend_clips_in_sync_unless_told_otherwise() {
    let mut window = Window::new();
    window.click("Blend");
    window.click("Weight of run");
    window.driver().stage.tick(0.4);
    let phases = |window: &Window| {
        let plan = window.stage().character.transport.plan();
        plan.iter().map(|it| it.time_s / window.stage().model().clips[it.clip.0].duration_s).collect::<Vec<f32>>()
    };
    assert!((window.stage().character.transport.weight_of(ClipId(2)) - 0.5).abs() < 0.02);
    assert!((phases(&window)[0] - phases(&window)[1]).abs() < 1e-5);
    window.click("Sync");
    window.driver().stage.tick(0.2);
    assert!((phases(&window)[1] - phases(&window)[0] - 0.25).abs() < 1e-4);
}

#[test]
fn a_laid_out_crossfade_has_a_bar_and_a_fade_to_drag() {
    let mut window = Window::new();
    window.click("walk");
    window.click("More about crossfades");
    window.click("Lay out the crossfade");
    let cue = |window: &Window| window.setup().layers[0].cues[1].clone();
    let second = vec2(window.rect("Cue idle").width(), 0.0);
    let (bar, edge) = (window.rect("Cue walk").center(), window.rect("Fade into walk").center());
    window.drag(edge, edge + second * 0.2);
    window.drag(bar, bar - second * 0.5);
    assert_eq!((cue(&window).at_s, cue(&window).fade_s), (0.5, 0.5));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((cue(&window).at_s, cue(&window).fade_s), (1.0, 0.5));
}

#[test]
fn a_joint_is_selected_in_the_tree_or_in_the_viewport_and_shows_in_both() {
    let mut window = Window::new();
    let [chest, shin] = ["chest", "shin.L"].map(|name| window.stage().model().find_node(name).unwrap());
    window.click("chest");
    assert!(window.stage().look.selected == Some(chest) && window.shows("Bind-relative"));
    assert!(!window.shows("shin.L"), "it starts scrolled out of view");

    window.click("Bones");
    let position = Vec3::from(window.stage().character.palette.model_from_node[shin.0].translation);
    window.click_at(window.on_screen(position));
    assert_eq!(window.stage().look.selected, Some(shin));
    assert!(window.0.query_by_role_and_label(egui::Role::Button, "shin.L").is_some());
    assert!(window.shows(&format!("{:.3}", position.y)));

    window.click("Find a joint");
    window.write("ear r");
    assert!(window.shows("ear_tip.R") && !window.shows("hips"));
}

#[test]
fn parts_hide_and_solo_and_poses_switch() {
    let mut window = Window::new();
    window.click("Parts and morphs");
    let shown = |window: &Window| window.stage().look.shown_parts().count();
    window.click("Hide Scarf");
    assert_eq!(shown(&window), 5);
    window.click("Solo Head");
    assert_eq!(shown(&window), 1);
    window.click("Solo Head");
    assert_eq!(shown(&window), 6);
    window.click("Hide Scarf");
    window.click("Show all");
    window.click("Bind pose");
    assert_eq!((shown(&window), window.stage().character.shown_pose), (6, ShownPose::Bind));
}

#[test]
fn dragging_orbits_and_f_frames_again() {
    let mut window = Window::new();
    window.key(Key::Num1);
    let (front, middle) = (window.stage().viewport.view.camera, window.0.state().viewport.center());
    window.0.hover_at(middle);
    window.0.event(Event::Zoom(2.0));
    window.settle();
    assert_eq!(window.stage().viewport.view.camera.distance, front.distance / 2.0);
    window.key(Key::F);
    assert_eq!(window.stage().viewport.view.camera, front);
    window.drag(middle, middle + vec2(100.0, 0.0));
    assert!((window.stage().viewport.view.camera.rotation() * Vec3::Z).x < -0.3);
}

#[test]
fn help_lists_every_shortcut_and_no_two_share_their_keys() {
    let mut window = Window::new();
    window.click("Help");
    window.0.get_by_label_contains("Shortcuts").click();
    window.settle();
    let all: Vec<_> = shortcuts::GROUPS.iter().flat_map(|(_, group)| *group).collect();
    for shortcut in &all {
        assert!(window.shows(shortcut.name.trim_end_matches('…')), "{}", shortcut.name);
        assert_eq!(all.iter().filter(|other| other.keys == shortcut.keys).count(), 1, "{}", shortcut.name);
    }
}

#[test]
fn files_open_from_the_recent_list_and_from_a_pasted_path() {
    let mut window = Window::new();
    window.click("File");
    window.0.get_by_label_contains("Open recent").click();
    window.settle();
    window.click("hero.glb");
    window.press(Modifiers::COMMAND, Key::L);
    window.write(" 'file:///my%20models/a.glb' ");
    window.key(Key::Enter);
    assert_eq!(
        window.0.state().file_actions,
        ["/models/hero.glb", "/my models/a.glb"].map(|it| FileAction::Open(vec![it.into()]))
    );
}

#[test]
fn typing_replaces_a_suggested_path() {
    let mut window = Window::new();
    let purpose = crate::session::Purpose::Open;
    window.0.state_mut().panels.dialogs.open = Some(Dialog::Path { purpose, text: "fox.glb".into(), no_service: true });
    window.settle();
    window.write("/a.glb");
    window.key(Key::Enter);
    assert_eq!(window.0.state().file_actions, [FileAction::Open(vec!["/a.glb".into()])]);
}

#[test]
fn no_shortcut_troubles_an_empty_window() {
    let mut window = Window::on(Driver::new(None));
    for shortcut in shortcuts::GROUPS.iter().flat_map(|(_, group)| *group) {
        window.press(shortcut.keys.modifiers, shortcut.keys.logical_key);
        window.0.state_mut().panels.dialogs.open = None;
        window.driver().apply(PlayCommand::TogglePlay);
        window.driver().stage.tick(0.1);
        assert!(window.stage().scene().projection.clip_from_scene.is_finite(), "{}", shortcut.name);
    }
}

#[test]
fn the_light_theme_changes_the_panels_and_the_picture() {
    let mut window = Window::new();
    let lightness = |window: &Window| {
        [window.0.ctx.global_style().visuals.panel_fill.g(), window.stage().scene().background.unwrap()[1]]
    };
    assert!(lightness(&window).iter().all(|&green| green < 80));
    window.press(Modifiers::SHIFT, Key::B);
    let box_color = |window: &Window| {
        let overlay = window.stage().scene().overlay;
        overlay.lines.iter().chain(&overlay.ground).next().unwrap().ends[0].color
    };
    let on_dark = box_color(&window);
    window.click("View");
    window.click("Light theme");
    assert!(box_color(&window)[1] < on_dark[1] - 50);
    assert!(lightness(&window).iter().all(|&green| green > 200));
}
