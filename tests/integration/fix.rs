//! `rigscope fix`.

use glam::Quat;
use rigscope::import::Builder;
use rigscope::model::Channel;
use serde_json::Value;

use crate::export::{assert_same, points};
use crate::program::Folder;

/// The sample with a pop in its walk and a lasting flip in its run.
fn faulty(folder: &Folder) {
    let mut builder =
        Builder::from(rigscope::import::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sample.glb")).unwrap());
    let spine = builder.nodes.iter().position(|node| node.name == "spine").unwrap();
    for (clip, frames) in [(1, 10..11), (2, 10..100)] {
        for channel in &mut builder.clips[clip].channels {
            if let Channel::Rotation(node, track) = channel
                && node.0 == spine
            {
                let given = track.clone();
                for (frame, &time_s) in given.times().iter().enumerate().filter(|(frame, _)| frames.contains(frame)) {
                    track.insert(time_s, given.values()[frame] * Quat::from_rotation_x(2.0));
                }
            }
        }
    }
    folder.write("faulty.glb", rigscope::export::glb(&builder.build().unwrap(), &Default::default()).unwrap());
}

fn clips_in(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["place"]["clip"]["name"].as_str().unwrap()).collect()
}

#[test]
fn it_mends_what_is_safe_and_lists_the_rest_as_a_model_or_as_a_setup() {
    let folder = Folder::new();
    faulty(&folder);
    let before = std::fs::read(folder.path("faulty.glb")).unwrap();
    for output in ["fixed.glb", "fixed.toml"] {
        let report = folder.run(&format!("fix faulty.glb --json -o {output}")).json();
        assert_eq!((clips_in(&report["fixed"]), clips_in(&report["left"])), (vec!["walk"], vec!["run"]));
        let [found, wanted] =
            [output, "--sample"].map(|it| points(&folder, &format!("{it} --clip walk"), &[0.2, 1.0 / 3.0]));
        assert_same(&found, &wanted, 1e-3, output);
    }
    assert_eq!(std::fs::read(folder.path("faulty.glb")).unwrap(), before);
    folder.run("fix faulty.glb -o faulty.glb").fails(1, &["never replaced"]);
    assert!(
        folder
            .run("fix faulty.glb --only stray-weight -o same.glb")
            .succeeds()
            .stdout
            .contains("0 findings fixed, 2 left")
    );
}

#[test]
fn it_adds_no_edit_to_a_healthy_model() {
    let folder = Folder::new();
    folder.run("fix --sample -o fixed.toml").succeeds();
    assert!(!std::fs::read_to_string(folder.path("fixed.toml")).unwrap().contains("edits"));
}
