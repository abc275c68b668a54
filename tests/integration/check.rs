//! `rigscope check`.

use serde_json::{Value, json};

use crate::fixture;
use crate::program::Folder;

/// With `flag.gltf`, which has only notes, `mirrored.gltf` with a warning, and `other.gltf` whose clips bind to nothing.
fn folder() -> Folder {
    let (folder, mut mirrored, mut other) = (Folder::new(), fixture::flag(), fixture::flag());
    mirrored["nodes"][1]["scale"] = json!([-1, 1, 1]);
    folder.write("mirrored.gltf", mirrored.to_string());
    (other["nodes"][0]["name"], other["nodes"][1]["name"]) = (json!("keel"), json!("fin"));
    folder.write("other.gltf", other.to_string());
    folder
}

#[test]
fn a_finding_has_its_place_count_and_fix() {
    let out = folder().run("check flag.gltf --json").json();
    let seam = out["findings"].as_array().unwrap().iter().find(|it| it["code"] == "loop-seam").unwrap();
    assert_eq!((&seam["severity"], &seam["count"]), (&json!("note"), &json!(1)));
    let place = json!({
        "part": null, "vertex": null, "node": {"index": 1, "name": "tip"}, "clip": {"index": 0, "name": "lean"},
        "time": 2.0, "frame": 60,
    });
    assert_eq!(seam["place"], place);
    assert!(folder().run("check flag.gltf").succeeds().stdout.contains(seam["fix"].as_str().unwrap()));
}

#[test]
fn the_status_follows_what_is_denied_and_allowed() {
    let folder = folder();
    let status = |line: &str| folder.run(line).status;
    assert_eq!(status("check mirrored.gltf"), Some(0));
    assert_eq!(status("check mirrored.gltf --deny warning"), Some(1));
    assert_eq!(status("check mirrored.gltf --deny warning --allow joint-scale --allow rest-bind-mismatch"), Some(0));
    assert_eq!(status("check --sample --deny warning"), Some(0));
    folder.run("check flag.gltf --allow loop-seem").fails(2, &["loop-seem", "the nearest is \"loop-seam\""]);
    folder.run("check absent.glb").fails(1, &["absent.glb"]);
    folder.run("check . flag.gltf").fails(2, &["either folders"]);
}

#[test]
fn an_added_clip_that_binds_to_nothing_is_an_error_in_that_clip() {
    let folder = folder();
    let outcome = folder.run("check flag.gltf other.gltf --json");
    let first = &serde_json::from_str::<Value>(&outcome.stdout).unwrap()["findings"][0];
    assert_eq!((outcome.status, &first["code"]), (Some(1), &json!("unbound-channel")));
    assert_eq!(first["place"]["clip"]["index"], 2);
    assert!(!folder.run("check flag.gltf flag.gltf").succeeds().stdout.contains("unbound-channel"));
}

#[test]
fn a_folder_is_checked_past_a_bad_file_and_a_looping_link() {
    let folder = folder();
    std::fs::create_dir(folder.path("deep")).unwrap();
    folder.run("check deep").fails(1, &["no model"]);
    folder.write("deep/bad.GLB", "glTF");
    folder.write("deep/notes.txt", "not a model");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path("deep/up")).unwrap();
    let outcome = folder.run("check . --json");
    let out: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        (outcome.status, &out["summary"]["files"], &out["summary"]["unreadable"]),
        (Some(1), &json!(4), &json!(1))
    );
    assert_eq!(outcome.stderr, "error: the check found 1 unreadable file\n");
    let scale = out["findings"].as_array().unwrap().iter().find(|it| it["code"] == "joint-scale").unwrap();
    assert!(scale["file"].as_str().unwrap().ends_with("mirrored.gltf"));
    assert!(folder.run("check .").stdout.ends_with("; 1 could not be read\n"));
}

#[test]
fn what_does_not_bind_matters_only_if_the_model_goes_without_its_motion() {
    let folder = Folder::new();
    let verdict = |edit: fn(&mut Value)| {
        let mut other = fixture::flag();
        edit(&mut other);
        folder.write("other.gltf", other.to_string());
        let out: Value = serde_json::from_str(&folder.run("check flag.gltf other.gltf --json").stdout).unwrap();
        let found = out["findings"].as_array().unwrap().iter().find(|it| it["code"] == "unbound-channel").unwrap();
        (found["severity"].as_str().unwrap().to_owned(), found["place"]["node"]["name"].clone())
    };
    fn with_stray(file: &mut Value, parent: &str) {
        file["nodes"].as_array_mut().unwrap().push(json!({"name": "stray"}));
        file.pointer_mut(parent).unwrap().as_array_mut().unwrap().push(json!(3));
        let channels = file["animations"][0]["channels"].as_array_mut().unwrap();
        channels.push(json!({"sampler": 0, "target": {"node": 3, "path": "translation"}}));
    }
    assert_eq!(verdict(|it| with_stray(it, "/scenes/0/nodes")).0, "note");
    assert_eq!(verdict(|it| with_stray(it, "/nodes/0/children")).0, "note");
    let renamed = verdict(|it| {
        it["nodes"][1]["name"] = json!("top");
        it["animations"][1]["channels"][0]["target"]["node"] = json!(0);
        it["animations"][1]["samplers"] = it["animations"][0]["samplers"].clone();
    });
    assert_eq!(renamed, ("warning".to_owned(), json!("tip")));
}
