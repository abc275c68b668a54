//! `rigscope diff`.

use serde_json::{Value, json};

use crate::fixture;
use crate::program::Folder;

#[test]
fn the_status_says_whether_anything_changed_and_each_change_has_its_place() {
    let (folder, mut new) = (Folder::new(), fixture::flag());
    new["nodes"][1]["name"] = json!("top\u{1b}[2J");
    new["animations"].as_array_mut().unwrap().remove(0);
    folder.write("new.gltf", new.to_string());
    assert_eq!(folder.run("diff flag.gltf flag.gltf --json").json(), json!({"changes": []}));

    let outcome = folder.run("diff flag.gltf new.gltf --json");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(1), ""));
    let out: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let [removed, renamed] = &out["changes"].as_array().unwrap()[..] else { panic!("{out}") };
    assert_eq!(
        [&removed["kind"], &removed["place_in"], &removed["place"]["clip"]["name"]],
        ["clip-removed", "old", "lean"]
    );
    assert_eq!((&renamed["kind"], &renamed["place"]["node"]["index"]), (&json!("joint-renamed"), &json!(1)));
    let text = folder.run("diff flag.gltf new.gltf").stdout;
    assert!(
        text.starts_with("flag.gltf to new.gltf: 2 changes\n  clip-removed: ") && !text.contains('\u{1b}'),
        "{text}"
    );
    folder.run("diff flag.gltf absent.glb").fails(2, &["absent.glb"]);
}

#[test]
fn a_model_of_any_format_and_a_setup_are_the_same_as_their_exports() {
    let (folder, mut compared) = (Folder::new(), 0);
    folder.write("both.toml", "files = ['flag.gltf', 'flag.gltf']");
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").read_dir().unwrap();
    let files =
        fixtures.flat_map(|it| it.unwrap().path().read_dir().into_iter().flatten()).map(|it| it.unwrap().path());
    let is_model = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|it| rigscope::import::EXTENSIONS.iter().any(|known| it == *known))
    };
    for path in
        files.filter(|path| is_model(path) && !path.ends_with("donor_chr.s3d")).chain([folder.path("both.toml")])
    {
        assert!(folder.command("export -o out.glb").arg(&path).output().unwrap().status.success(), "{path:?}");
        let output = folder.command("diff").arg(&path).arg("out.glb").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        compared += 1;
    }
    assert!(compared > 8, "{compared}");
}
