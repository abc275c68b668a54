//! The real window, driven by keyboard and mouse.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::desktop::{Desktop, Window};
use crate::fixture::{is_bone, is_flag};
use crate::program::Folder;

const FLAG: Window = Window::Titled("flag.gltf - rigscope");
const LEAN: usize = 0;
const CROUCH: usize = 1;
/// The flag covers many times this, even when it crouches.
const SOME_PIXELS: usize = 5000;

fn count(desktop: &Desktop, wanted: fn([u8; 3]) -> bool) -> usize {
    desktop.pixels().into_iter().filter(|pixel| wanted(pixel.1)).count()
}

/// The mean column and row of the flag's pixels, once it is on the screen.
fn flag_centre(desktop: &Desktop) -> [usize; 2] {
    desktop.wait_for("the flag to show", || {
        let points: Vec<[usize; 2]> = desktop.pixels().into_iter().filter(|it| is_flag(it.1)).map(|it| it.0).collect();
        let mean = |axis: usize| points.iter().map(|point| point[axis]).sum::<usize>() / points.len();
        (points.len() > SOME_PIXELS).then(|| [mean(0), mean(1)])
    })
}

fn wait_for_position(desktop: &Desktop, wanted_s: f64) {
    desktop.wait_until(&format!("the playhead to reach {wanted_s} s"), || {
        desktop.frames().last().is_some_and(|frame| (frame.position_s - wanted_s).abs() < 0.04)
    });
}

fn stop(desktop: &Desktop) {
    desktop.send("key Home");
    desktop.wait_until("playback to stop", || !desktop.frames_after("Play(Stop)").is_empty());
    assert_eq!(desktop.wait_until_idle().position_s, 0.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool and zenity; scripts/test installs them and runs it"]
fn opens_a_file_by_the_dialog_then_plays_scrubs_crossfades_and_shows_bones() {
    let desktop = &Desktop::start(Folder::new(), "", |_| {});
    desktop.focus(Window::Titled("Sample fox - rigscope"));
    open_by_dialog(desktop);
    stop(desktop);
    play_and_pause(desktop);
    scrub(desktop);
    crossfade(desktop);
    toggle_bones(desktop);
}

fn open_by_dialog(desktop: &Desktop) {
    assert!(count(desktop, is_flag) < SOME_PIXELS);
    desktop.send("mousemove 640 400 key ctrl+o");
    desktop.focus(Window::FileDialog);
    // A dialog that is still filling its lists can drop keys, and nothing outside it tells when it is ready.
    desktop.wait_for("the dialog to take a path", || {
        let chosen = || desktop.log().contains("flag.gltf") || desktop.find(Window::FileDialog).is_none();
        desktop.send("key ctrl+l ctrl+a");
        desktop.type_path("flag.gltf");
        (0..3).find_map(|_| {
            desktop.send("key Return");
            desktop.within(Duration::from_secs(3), || chosen().then_some(()))
        })
    });
    desktop.focus(FLAG);
    flag_centre(desktop);
}

fn play_and_pause(desktop: &Desktop) {
    let [start_x, _] = flag_centre(desktop);
    desktop.send("key space");
    desktop.wait_until("time to pass", || desktop.frames_after("Play(Stop)").iter().any(|it| it.position_s > 0.5));
    desktop.wait_until("the flag to lean as it plays", || flag_centre(desktop)[0] > start_x + 15);
    let pauses = || desktop.log().matches("TogglePlay").count();
    let before = pauses();
    desktop.send("key space");
    desktop.wait_until("the pause", || pauses() > before);
    assert_eq!(desktop.wait_until_idle().weight(LEAN), 1.0);
}

/// The timeline spans the window, so a quarter of the way across is a quarter of the 2 s clip.
fn scrub(desktop: &Desktop) {
    desktop.send("mousemove 960 630 mousedown 1");
    wait_for_position(desktop, 1.5);
    desktop.wait_until_idle();
    let [late_x, _] = flag_centre(desktop);
    desktop.send("mousemove 320 630");
    wait_for_position(desktop, 0.5);
    desktop.wait_until("the pose to follow the drag", || flag_centre(desktop)[0] + 15 < late_x);
    desktop.send("mouseup 1");
    assert!((desktop.wait_until_idle().position_s - 0.5).abs() < 0.04, "a scrub leaves playback paused");
}

fn crossfade(desktop: &Desktop) {
    let [_, standing_y] = flag_centre(desktop);
    desktop.send(&format!("mousemove 100 {} click 1", 100 + 22 * CROUCH));
    let frames = desktop.wait_for("the fade to end", || {
        Some(desktop.frames_after("Crossfade(ClipId(1))")).filter(|it| it.iter().any(|it| it.weight(CROUCH) == 1.0))
    });
    // No frame steps as far as the fade is long, so one falls within it however slow the machine.
    assert!(frames.iter().any(|it| it.weight(LEAN) > 0.0 && it.weight(CROUCH) > 0.0), "{frames:?}");
    assert!(frames.iter().all(|it| (it.weight(LEAN) + it.weight(CROUCH) - 1.0).abs() < 1e-4), "{frames:?}");
    assert!(frames.is_sorted_by(|a, b| a.weight(CROUCH) <= b.weight(CROUCH)), "{frames:?}");
    desktop.wait_until("the flag to crouch", || flag_centre(desktop)[1] > standing_y + 40);
}

fn toggle_bones(desktop: &Desktop) {
    let without = count(desktop, is_bone);
    desktop.send("key b");
    desktop.wait_until("bones to show", || count(desktop, is_bone) > without + 300);
    desktop.send("key b");
    desktop.wait_until("bones to go", || count(desktop, is_bone) <= without);
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn with_no_dialog_service_a_path_field_opens_files_and_a_bad_one_leaves_the_model() {
    let folder = Folder::new();
    folder.write("prose.glb", "Not a model at all.");
    std::fs::copy(folder.path("flag.gltf"), folder.path("other.gltf")).unwrap();
    let nowhere = folder.path("no-programs");
    let desktop = &Desktop::start(folder, "flag.gltf", |command| _ = command.env("PATH", nowhere));
    desktop.focus(FLAG);
    stop(desktop);
    let (centre, before) = (flag_centre(desktop), desktop.pixels());

    open_by_path_field(desktop, "prose.glb");
    desktop.wait_until_idle();
    desktop.wait_until("a message over the model", || count(desktop, is_flag) > 0 && desktop.pixels() != before);
    assert!(desktop.find(FLAG).is_some(), "the title is still the open model's");
    desktop.send("key Escape");
    desktop.wait_until("the model to be as it was", || desktop.pixels() == before);
    assert_eq!(flag_centre(desktop), centre);

    open_by_path_field(desktop, "other.gltf");
    desktop.focus(Window::Titled("other.gltf - rigscope"));
}

fn open_by_path_field(desktop: &Desktop, name: &str) {
    // The field dims what is behind it. A stalled machine can make the missing dialog pass for a cancelled one.
    desktop.wait_for("the path field", || {
        desktop.send("key ctrl+o");
        desktop.within(Duration::from_secs(20), || (count(desktop, is_flag) == 0).then_some(()))
    });
    desktop.type_path(name);
    desktop.send("key Return");
    desktop.wait_until("the path to be taken", || !desktop.frames_after(name).is_empty());
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn a_half_written_file_leaves_the_model_and_the_whole_one_reloads_in_place() {
    let desktop = &Desktop::start(Folder::new(), "flag.gltf", |_| {});
    desktop.focus(FLAG);
    stop(desktop);
    desktop.send("mousemove 960 630 click 1");
    wait_for_position(desktop, 1.5);
    let (position_s, centre) = (desktop.wait_until_idle().position_s, flag_centre(desktop));

    let mut green = crate::fixture::flag();
    green["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = serde_json::json!([0, 1, 0, 1]);
    let text = green.to_string();
    desktop.folder.write("flag.gltf", &text[..text.len() / 2]);
    desktop.wait_until("the reload to fail", || !desktop.frames_after("not reloaded").is_empty());
    desktop.wait_until_idle();
    assert!(count(desktop, is_flag) > SOME_PIXELS && flag_centre(desktop)[0].abs_diff(centre[0]) < 10);

    desktop.folder.write("flag.tmp", &text);
    std::fs::rename(desktop.folder.path("flag.tmp"), desktop.folder.path("flag.gltf")).unwrap();
    desktop.wait_until("the flag to turn green", || count(desktop, |pixel| pixel == [0, 255, 0]) > SOME_PIXELS);
    assert_eq!(desktop.wait_until_idle().position_s, position_s);
    assert!(desktop.find(FLAG).is_some(), "the title shows no edit");
    assert_eq!(desktop.log().matches("reloaded flag.gltf").count(), 1);
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn edits_come_back_after_a_kill() {
    let desktop = Desktop::start(Folder::new(), "flag.gltf", |_| {});
    desktop.focus(FLAG);
    desktop.send("key k");
    desktop.focus(Window::Titled("flag.gltf\\* - rigscope"));
    Desktop::start(desktop.kill(), "", |_| {}).focus(Window::Titled("flag.gltf\\* - rigscope"));
}

/// How many separate runs of columns have a pixel of the flag's colour.
fn flags_across(desktop: &Desktop) -> usize {
    let lines: BTreeSet<usize> = desktop.pixels().into_iter().filter(|it| is_flag(it.1)).map(|it| it.0[0]).collect();
    lines.iter().filter(|&&line| !lines.contains(&(line - 1))).count()
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn a_folder_is_a_grid_whose_files_open_by_a_click_and_by_paging() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("pack")).unwrap();
    folder.write("pack/a.glb", "Not a model at all.");
    for name in ["b", "c", "d", "e"] {
        std::fs::copy(folder.path("flag.gltf"), folder.path(&format!("pack/{name}.gltf"))).unwrap();
    }
    let desktop = &Desktop::start(folder, "pack", |_| {});
    desktop.focus(Window::Titled("pack - rigscope"));
    // The first two tiles are left of the pixels that are read.
    desktop.wait_until("the thumbnails", || flags_across(desktop) == 3);
    desktop.send("mousemove 450 150 click 1");
    desktop.focus(Window::Titled("c.gltf - rigscope"));
    desktop.send(&format!("mousemove 100 {} click 1", 100 + 22 * CROUCH));
    desktop.wait_until("the other clip", || desktop.frames().last().is_some_and(|it| it.weight(CROUCH) == 1.0));
    desktop.send("key Next");
    desktop.focus(Window::Titled("d.gltf - rigscope"));
    stop(desktop);
    assert_eq!(desktop.wait_until_idle().weight(CROUCH), 1.0, "the clip of that name plays on");
    desktop.send("key ctrl+b");
    desktop.wait_until("the grid again", || flags_across(desktop) == 3);
    assert_eq!(desktop.log().matches("previewed").count(), 5);
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn clips_play_side_by_side_on_copies_until_told_to_stop() {
    let desktop = &Desktop::start(Folder::new(), "flag.gltf", |_| {});
    desktop.focus(FLAG);
    stop(desktop);
    let alone = flag_centre(desktop);
    desktop.send("key v");
    desktop.wait_until("two copies", || flags_across(desktop) == 2);
    desktop.send("mousemove 500 630 click 1");
    desktop.wait_until_idle();
    let [leaning_x, _] = flag_centre(desktop);
    desktop.send("key Home");
    desktop.wait_until("the copies to follow the clock", || flag_centre(desktop)[0].abs_diff(leaning_x) > 5);
    desktop.send("key v Home");
    desktop.wait_until("the camera to come back", || flags_across(desktop) == 1 && flag_centre(desktop) == alone);
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn the_old_version_stands_beside_the_new_one_which_shows_the_heat_map() {
    let (folder, mut new) = (Folder::new(), crate::fixture::flag());
    new["nodes"][0]["translation"] = serde_json::json!([0, 0, 0.5]);
    folder.write("new.gltf", new.to_string());
    let desktop = &Desktop::start(folder, "diff flag.gltf new.gltf --window", |_| {});
    desktop.focus(Window::Titled("new.gltf - rigscope"));
    let is_hot = |[r, g, b]: [u8; 3]| r > 150 && r.abs_diff(g) < 8 && b < 60;
    desktop.wait_until("a red flag and a yellow one", || {
        count(desktop, is_flag).min(count(desktop, is_hot)) > SOME_PIXELS
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool; scripts/test installs them and runs it"]
fn a_lost_device_is_replaced_and_the_model_drawn_again() {
    let folder = Folder::new();
    let switch = folder.path("lose");
    let desktop = &Desktop::start(folder, "flag.gltf", |app| _ = app.env("RIGSCOPE_LOSE_DEVICE", &switch));
    desktop.focus(FLAG);
    flag_centre(desktop);
    std::fs::write(&switch, "").unwrap();
    desktop.wait_until("a frame on a new device", || !desktop.frames_after("making a new device").is_empty());
    desktop.send("mousemove 640 400");
    toggle_bones(desktop);
    assert!(count(desktop, is_flag) > SOME_PIXELS);
}
