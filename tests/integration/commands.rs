//! What `info`, `pose`, `render` and `bench` give when all goes well.

use image::RgbImage;
use serde_json::{Value, json};

use crate::fixture::{self, is_bone, is_flag};
use crate::program::{Folder, Outcome};

#[track_caller]
fn assert_numbers(found: &Value, wanted: &[f64]) {
    let numbers: Vec<f64> = serde_json::from_value(found.clone()).unwrap();
    let near = numbers.len() == wanted.len() && numbers.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(near, "found {numbers:?}, wanted {wanted:?}");
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn render(folder: &Folder, arguments: &str) -> RgbImage {
    assert_eq!(folder.run(&format!("render {arguments} -o out.png")).succeeds().stdout, "");
    let bytes = std::fs::read(folder.path("out.png")).unwrap();
    image::load_from_memory_with_format(&bytes, image::ImageFormat::Png).unwrap().into_rgb8()
}

#[test]
fn info_lists_the_clips_in_the_files_order() {
    let folder = Folder::new();
    let info = folder.run("info flag.gltf --json").json();
    assert_eq!(column(&info["clips"], "name"), json!(["lean", "crouch"]));
    assert_numbers(&column(&info["clips"], "duration"), &[2.0, 4.0]);

    let text = folder.run("info flag.gltf").succeeds();
    assert!(text.stdout.starts_with("flag.gltf: 3 nodes, 2 joints, 1 part, 2 clips\n"), "{text:?}");
    assert!(text.stdout.lines().any(|line| line.contains("crouch") && line.contains("4.000 s")), "{text:?}");
    assert_eq!(text.stderr, "");
}

#[test]
fn poses_come_in_the_order_asked_and_are_held_within_the_clip() {
    let report =
        Folder::new().run("pose flag.gltf --clip lean --time 1.5 --time -3 --time 99 --time 0.5 --json").json();
    assert_numbers(&column(&report["poses"], "time"), &[1.5, -3.0, 99.0, 0.5]);
    for (pose, x) in report["poses"].as_array().unwrap().iter().zip([0.75, 0.0, 1.0, 0.25]) {
        assert_eq!(column(&pose["nodes"], "name"), json!(["root", "tip", "Flag"]));
        assert_numbers(&pose["nodes"][1]["position"], &[x, 2.0, 0.0]);
        assert_numbers(&pose["nodes"][1]["rotation"], &[0.0, 0.0, 0.0, 1.0]);
        assert_eq!(pose.get("meshes"), None);
    }
}

#[test]
fn a_clip_is_chosen_by_index_and_with_none_the_model_rests_in_model_space() {
    let (folder, mut model) = (Folder::new(), fixture::flag());
    model["nodes"][0]["translation"] = json!([5, 0, 0]);
    folder.write("moved.gltf", model.to_string());
    for (clip, y) in [("--clip-index 1", 1.0), ("", 2.0)] {
        let report = folder.run(&format!("pose moved.gltf {clip} --time 1 --json")).json();
        assert_numbers(&report["poses"][0]["nodes"][1]["position"], &[5.0, y, 0.0]);
    }
}

#[test]
fn vertices_are_skinned_on_either_device() {
    let folder = Folder::new();
    for options in ["cpu", "gpu", "gpu --skinning dq"] {
        let report = folder.run(&format!("pose flag.gltf --clip lean --time 1 --json --vertices {options}")).json();
        let meshes = &report["poses"][0]["meshes"];
        assert_eq!(column(meshes, "name"), json!(["Flag"]));
        let positions = meshes[0]["positions"].as_array().unwrap();
        let flat: Value = positions.iter().flat_map(|position| position.as_array().unwrap().clone()).collect();
        assert_numbers(&flat, &[-0.5, 0.0, 0.0, 0.5, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 2.0, 0.0]);
    }
}

#[test]
fn render_draws_the_pose_at_the_size_asked() {
    let folder = Folder::new();
    let options = "flag.gltf --size 203x150 --view front --no-grid --clip lean";
    let left_edge = |picture: &RgbImage, y: u32| (0..203).find(|&x| is_flag(picture.get_pixel(x, y).0)).unwrap();
    // The flag leans by 1 in 2, so by 40 pixels over 80 rows.
    for (time, lean_px) in [(0, 0), (2, 40)] {
        let picture = render(&folder, &format!("{options} --time {time}"));
        assert_eq!(picture.dimensions(), (203, 150));
        assert!(left_edge(&picture, 35).abs_diff(left_edge(&picture, 115) + lean_px) <= 1, "at {time} s");
        assert!(!picture.pixels().any(|pixel| is_bone(pixel.0)));
    }
    assert!(render(&folder, &format!("{options} --bones")).pixels().any(|pixel| is_bone(pixel.0)));
}

/// The command that `scripts/run` gives when there is no display.
#[test]
fn the_sample_waves_with_no_file_at_hand() {
    let picture = render(&Folder::new(), "--sample --clip wave --time 1");
    assert_eq!(picture.dimensions(), (1280, 720));
    let fur = picture.pixels().filter(|pixel| pixel[0].saturating_sub(pixel[2]) > 60).count();
    assert!(fur > 10_000, "only {fur} pixels are orange");
}

#[test]
fn render_replaces_a_file_rather_than_writing_into_it() {
    let folder = Folder::new();
    folder.write("out.png", "old");
    std::fs::hard_link(folder.path("out.png"), folder.path("link")).unwrap();
    assert_eq!(render(&folder, "flag.gltf --size 1x1").dimensions(), (1, 1));
    assert_eq!(std::fs::read(folder.path("link")).unwrap(), b"old");
}

#[test]
fn control_characters_in_names_stay_plain() {
    let name = "a\u{1b}[2Jb\u{9b}\u{202e}\r\u{7}";
    let (folder, mut model) = (Folder::new(), fixture::flag());
    for place in ["/nodes/1/name", "/nodes/2/name", "/meshes/0/name", "/animations/0/name"] {
        *model.pointer_mut(place).unwrap() = name.into();
    }
    folder.write("odd.gltf", model.to_string());
    for line in ["info", "info --json", "pose --vertices cpu", "pose --vertices cpu --json", "pose --clip a[2Jb"] {
        let outcome = folder.run(&format!("{line} odd.gltf"));
        let all = outcome.stdout + &outcome.stderr;
        assert!(all.contains("[2Jb\\u"), "`{line}` does not spell the name out: {all:?}");
        assert!(!all.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')), "`{line}`: {all:?}");
    }
    assert_eq!(folder.run("info odd.gltf --json").json()["clips"][0]["name"], name);
}

#[test]
fn a_missing_texture_is_a_finding_and_a_warning_beside_the_result() {
    let (folder, mut model) = (Folder::new(), fixture::flag());
    model["images"] = json!([{"uri": "lost.png"}]);
    model["textures"] = json!([{"source": 0}]);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    folder.write("bare.gltf", model.to_string());
    assert_eq!(column(&folder.run("info bare.gltf --json").json()["findings"], "code"), json!(["missing-texture"]));
    let outcome = folder.run("pose bare.gltf --json");
    assert!(outcome.stderr.contains("lost.png"), "{outcome:?}");
    assert_numbers(&column(&outcome.json()["poses"], "time"), &[0.0]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(Outcome::of(folder.command("pose --sample --vertices cpu --json").stdout(writer)).succeeds().stderr, "");
}

#[test]
fn an_archive_lists_its_characters_and_one_is_chosen() {
    let folder = Folder::new();
    folder.copy("wld/pair_chr.s3d");
    let text = folder.run("info pair_chr.s3d").succeeds().stdout;
    assert!(text.contains("HUM") && text.contains("ORC") && text.contains("walk"), "{text}");
    let clips = |flags: &str| column(&folder.run(&format!("info pair_chr.s3d --json {flags}")).json()["clips"], "name");
    assert_eq!((clips("--model hum"), clips("--model hum --donor orc")), (json!([]), json!(["L01", "P01"])));
    folder.run("info pair_chr.s3d --model elf").fails(1, &["pair_chr.s3d", "elf", "HUM"]);
}

#[test]
fn a_directx_file_of_clips_alone_is_added_at_the_given_rate() {
    let folder = Folder::new();
    folder.copy("x/arm.x");
    let keys = "AnimationKey { 2; 2; 0; 3; 2,0,0;;, 30; 3; 2,1,0;;; }";
    folder.write("lift.x", format!("xof 0303txt 0032\nAnimationSet lift {{ Animation {{ {{ lower-arm }} {keys} }} }}"));
    let poses = folder.run("pose arm.x lift.x --tick-rate 30 --clip lift --time 0.5 --json").json();
    let nodes = poses["poses"][0]["nodes"].as_array().unwrap();
    assert_numbers(&nodes.iter().find(|node| node["name"] == "lower-arm").unwrap()["position"], &[2.0, 0.5, -1.0]);
}

#[test]
fn bench_times_the_poses_and_frames_of_a_clip() {
    let folder = Folder::new();
    let report = folder.run("bench flag.gltf --clip crouch --json").json();
    assert_eq!((&report["clip"], &report["nodes"]), (&json!("crouch"), &json!(3)));
    let poses = ["playback", "seek", "plain_playback", "plain_seek"].map(|name| &report["pose_ns_per_node"][name]);
    assert!(poses.into_iter().chain([&report["frame_ms"]]).all(|time| time.as_f64() > Some(0.0)), "{report}");
    assert_ne!(report["adapter"].as_str().unwrap(), "");
    assert_eq!(report["antialiasing"], !report["software"].as_bool().unwrap());
    folder.run("bench flag.gltf --clip leen").fails(2, &["\"lean\""]);
}

#[test]
fn bench_times_the_frames_of_a_model_with_no_clip() {
    let folder = Folder::new();
    folder.write("still.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let report = folder.run("bench still.obj --json").json();
    assert_eq!((&report["clip"], &report["pose_ns_per_node"]), (&Value::Null, &Value::Null));
    assert!(report["frame_ms"].as_f64() > Some(0.0), "{report}");
}
