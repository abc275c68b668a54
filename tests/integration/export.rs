//! `rigscope export`, and what it writes read back.

use glam::Vec3;
use serde_json::{Value, json};

use crate::program::Folder;

/// Every node and vertex at each of these times.
pub fn points(folder: &Folder, input: &str, times: &[f64]) -> Vec<Vec3> {
    let times: String = times.iter().map(|time| format!(" --time {time}")).collect();
    let report = folder.run(&format!("pose {input}{times} --vertices cpu --json")).json();
    let list = |value: &Value| value.as_array().unwrap().clone();
    let of_pose = |pose: Value| {
        let nodes = list(&pose["nodes"]).into_iter().map(|node| node["position"].clone());
        nodes.chain(list(&pose["meshes"]).into_iter().flat_map(move |mesh| list(&mesh["positions"])))
    };
    let point = |value: Value| Vec3::from_array(serde_json::from_value(value).unwrap());
    list(&report["poses"]).into_iter().flat_map(of_pose).map(point).collect()
}

/// Within a share of their extent.
#[track_caller]
pub fn assert_same(found: &[Vec3], wanted: &[Vec3], share: f32, what: &str) {
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| wanted.iter().copied().reduce(pick).unwrap();
    let worst = found.iter().zip(wanted).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert_eq!(found.len(), wanted.len(), "{what}");
    assert!(worst <= share * corner(Vec3::min).distance(corner(Vec3::max)), "{what} is off by {worst}");
}

fn clips(folder: &Folder, input: &str) -> Vec<(String, f64)> {
    let info = folder.run(&format!("info {input} --json")).json();
    let clip = |clip: &Value| (clip["name"].as_str().unwrap().to_owned(), clip["duration"].as_f64().unwrap());
    info["clips"].as_array().unwrap().iter().map(clip).collect()
}

/// The markers of the first animation in a .glb file.
fn markers(folder: &Folder, name: &str) -> Value {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let json: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    json["animations"][0]["extras"]["rigscope"]["markers"].clone()
}

#[test]
fn every_format_reads_back_with_the_same_poses_whole_compact_and_in_shares() {
    let fixtures =
        ["bvh/arm.bvh", "dae/arm.dae", "fbx/arm.fbx", "fbx/mast.fbx", "obj/sign.obj", "wld/pair_chr.s3d", "x/arm.x"];
    let folder = Folder::new();
    fixtures.iter().chain(&["obj/sign paints.mtl"]).for_each(|fixture| folder.copy(fixture));
    for input in fixtures.map(|it| it.split_once('/').unwrap().1).into_iter().chain(["flag.gltf"]) {
        let shares = ["--only skeleton -o skeleton", "--only mesh -o mesh", "--only clips -o clips"];
        for flags in ["-o whole", "--compact -o compact"].into_iter().chain(shares) {
            folder.run(&format!("export {input} {flags}.glb")).succeeds();
        }
        let listed = clips(&folder, input);
        let plays = listed.iter().enumerate().map(|(index, clip)| (format!("--clip-index {index}"), clip.1));
        let outputs = ["whole.glb", "compact.glb", "mesh.glb clips.glb", "skeleton.glb mesh.glb clips.glb"];
        outputs.iter().for_each(|output| assert_eq!(clips(&folder, output), listed, "{input} as {output}"));
        for (clip, duration_s) in plays.chain([(String::new(), 0.0)]) {
            let times = [0.0, 0.13, 0.5, 0.87, 1.0].map(|share| share * duration_s);
            let wanted = points(&folder, &format!("{input} {clip}"), &times);
            for output in outputs {
                let share = if output == "compact.glb" { 1e-3 } else { 1e-4 };
                let found = points(&folder, &format!("{output} {clip}"), &times);
                assert_same(&found, &wanted, share, &format!("{input} {clip} as {output}"));
            }
        }
    }
}

#[test]
fn a_timeline_is_baked_into_one_more_clip() {
    let folder = Folder::new();
    let sample = include_str!("../../assets/sample.toml").replace("at = 3.0\nfade = 0.3", "at = 2.7");
    folder.write("show.toml", format!("root_motion = \"in-place\"\n{sample}"));
    folder.run("export show.toml -o show.glb").succeeds();
    let (mut listed, times) = (clips(&folder, "show.glb"), [0.0, 0.437, 2.6999, 2.7, 5.111, 6.003]);
    assert_eq!(listed.pop().unwrap().0, "show");
    assert_eq!(listed, clips(&folder, "--sample"));
    let baked = points(&folder, "show.glb --clip show", &times);
    assert_same(&baked, &points(&folder, "show.toml", &times), 3e-4, "the bake");
    folder.run("export show.glb --clip show --only clips -o alone.glb").succeeds();
    assert_eq!(markers(&folder, "alone.glb")[0], json!({"name": "right foot", "time": 0.5}));
}

#[test]
fn markers_travel_with_their_clips_unless_a_setup_says_otherwise() {
    let folder = Folder::new();
    let marker = |time: f64| format!("[[markers]]\nclip = \"lean\"\nname = \"gust\"\ntime = {time}\n");
    folder.write("marked.toml", format!("files = [\"flag.gltf\"]\n{}", marker(0.5)));
    folder.run("export marked.toml --clip lean --only clips -o lean.glb").succeeds();
    folder.run("export flag.gltf --only mesh -o mesh.glb").succeeds();
    assert_eq!(clips(&folder, "lean.glb"), [("lean".to_owned(), 2.0)]);
    let gust = |time: f64| json!([{"name": "gust", "time": time}]);
    let waits = "[[layers]]\ncues = [{ clip = \"lean\", wait = \"gust\" }]";
    for (rest, wanted) in [(waits, gust(0.5)), (&marker(1.5), gust(1.5)), ("file_markers = false", Value::Null)] {
        folder.write("again.toml", format!("files = [\"mesh.glb\", \"lean.glb\"]\n{rest}"));
        folder.run("export again.toml -o again.glb").succeeds();
        assert_eq!(markers(&folder, "again.glb"), wanted);
    }
}

#[test]
fn an_input_is_never_replaced_by_any_name() {
    let folder = Folder::new();
    folder.run("export flag.gltf -o flag.glb").succeeds();
    let before = std::fs::read(folder.path("flag.glb")).unwrap();
    std::fs::hard_link(folder.path("flag.glb"), folder.path("twin.glb")).unwrap();
    folder.write("setup.toml", "files = [\"flag.glb\"]");
    let mut textured = crate::fixture::flag();
    textured["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    (textured["textures"], textured["images"]) = (json!([{"source": 0}]), json!([{"uri": "flag.glb"}]));
    folder.write("textured.gltf", textured.to_string());
    for line in
        ["flag.glb -o ./flag.glb", "flag.glb -o twin.glb", "setup.toml -o flag.glb", "textured.gltf -o flag.glb"]
    {
        folder.run(&format!("export --only skeleton {line}")).fails(1, &["never replaced"]);
    }
    assert_eq!(std::fs::read(folder.path("flag.glb")).unwrap(), before);
    folder.run("export flag.gltf -o flag.gltf").fails(2, &["must end in .glb"]);
    folder.run("export flag.gltf -o absent/flag.glb").fails(1, &["absent/flag.glb"]);
    folder.write("endless.toml", "files = [\"flag.glb\"]\n[[layers]]\ncues = [{ clip = \"lean\", at = 1e8 }]");
    folder.run("export endless.toml -o endless.glb").fails(1, &["can be baked"]);
    assert!(!folder.path("endless.glb").exists());
}

#[test]
fn the_command_says_where_its_file_differs_from_the_setup_and_edits_mend_that() {
    let folder = Folder::new();
    folder.write("seen.toml", "files = ['rigscope:sample']\nroot_motion = 'in-place'\nmax_influences = 2");
    let stderr =
        |flags: &str| folder.run(&format!("export seen.toml --clip walk {flags} -o out.glb")).succeeds().stderr;
    assert!(["--edit in-place", "--max-influences 2"].iter().all(|flag| stderr("").contains(flag)));
    assert!(!stderr("--edit in-place --max-influences 2").contains("not applied"));
    folder
        .run("export --sample --clip sit-down --edit loop -o none.glb")
        .fails(1, &["none.glb", "sit-down", "no cycle"]);
    folder.run("export --sample -o none.vrm").fails(1, &["none.vrm", "VRM"]);
    assert!(!folder.path("none.glb").exists());
}

#[test]
fn each_clip_gets_a_file_under_a_name_that_stays_in_the_folder() {
    let folder = Folder::new();
    let renames = "{ do = 'rename', clip = 'walk', name = '../up' }, { do = 'rename', clip = 'run', name = '..:UP' }";
    folder.write("set.toml", format!("files = ['rigscope:sample']\nedits = [{renames}]"));
    folder.run("export set.toml --clip-index 1 --clip-index 2 --each-clip --only clips -o fox.glb").succeeds();
    assert_eq!(["fox-___up.glb", "fox-___UP-2.glb"].map(|file| clips(&folder, file).remove(0).0), ["../up", "..:UP"]);
}
