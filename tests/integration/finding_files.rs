//! Paths in models and setups, after the files have moved to another computer.

use rigscope::import::open;
use serde_json::json;

use crate::program::Folder;

const COMPOSED: &str = "K\u{f6}rper";
const DECOMPOSED: &str = "Ko\u{308}rper";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";

fn put(folder: &Folder, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    std::fs::write(folder.path(name), content).unwrap();
}

fn paint(folder: &Folder, name: &str, red: u8) {
    put(folder, name, "");
    image::save_buffer(folder.path(name), &[red, 0, 0], 1, 1, image::ColorType::Rgb8).unwrap();
}

/// Whether a buffer and a setup's file are each found, with `{}` standing for their extension.
fn are_found(written: &str, real: &[&str]) -> [bool; 2] {
    let folder = Folder::new();
    for name in real {
        put(&folder, &format!("hero/{}", name.replace("{}", "bin")), [0; 4]);
        put(&folder, &format!("hero/{}", name.replace("{}", "obj")), format!("{TRIANGLE}f 1 2 3"));
    }
    let buffer = json!({"uri": written.replace("{}", "bin"), "byteLength": 4});
    let views = json!([{"buffer": 0, "byteLength": 4}]);
    let model = json!({"asset": {"version": "2.0"}, "nodes": [{}], "buffers": [buffer], "bufferViews": views});
    put(&folder, "hero/m.gltf", model.to_string());
    put(&folder, "hero/m.toml", format!("files = ['{}']", written.replace("{}", "obj")));
    ["info hero/m.gltf", "info hero/m.toml"].map(|command| folder.command(command).output().unwrap().status.success())
}

#[test]
fn a_buffer_and_a_file_of_a_setup_are_found_however_their_path_is_spelled() {
    let (composed, decomposed) = (format!("{COMPOSED}/{COMPOSED}.{{}}"), format!("{DECOMPOSED}/{DECOMPOSED}.{{}}"));
    for (written, real) in [
        (r"Data\ARM.{}", "data/arm.{}"),
        (r"C:\art\arm.{}", "arm.{}"),
        (r"C:\art\Data\arm.{}", "data/arm.{}"),
        ("/Volumes/gone/art/arm.{}", "arm.{}"),
        ("take #2.{}", "Take #2.{}"),
        (&composed, &decomposed),
        (&decomposed, &composed),
    ] {
        assert_eq!(are_found(written, &[real]), [true; 2], "{written}");
    }
}

#[test]
fn a_namesake_never_stands_in_for_a_buffer_or_a_file_of_a_setup() {
    assert_eq!(are_found("../enemy/arm.{}", &["arm.{}"]), [false; 2]);
    assert_eq!(are_found("arm.{}", &["textures/arm.{}"]), [false; 2]);
    assert_eq!(are_found("//server/art/arm.{}", &["arm.{}"]), [false; 2]);
    #[cfg(target_os = "linux")]
    assert_eq!(are_found("arm.{}", &["Arm.{}", "ARM.{}"]), [false; 2]);
}

#[test]
fn the_materials_of_an_obj_keep_their_names_and_textures_with_any_line_ends() {
    let model = format!(
        "mtllib Mats\\{COMPOSED}.MTL\n{TRIANGLE}usemtl Material #25\nf 1/1 2/1 3/1 # front\nusemtl Material #26\nf 3/1 2/1 1/1\n"
    );
    let materials =
        format!("newmtl Material #25\nmap_Kd Map #3.png # skin\nnewmtl Material #26\nmap_Kd {COMPOSED}.png #old\n");
    for line_end in ["\n", "\r\n", "\r"] {
        let folder = Folder::new();
        put(&folder, "m.obj", model.replace('\n', line_end));
        put(&folder, &format!("mats/{DECOMPOSED}.mtl"), materials.replace('\n', line_end));
        paint(&folder, "mats/Map #3.png", 10);
        paint(&folder, &format!("mats/{DECOMPOSED}.png"), 20);
        let model = open(folder.path("m.obj")).unwrap();
        assert!(model.findings().is_empty(), "{:?}", model.findings());
        let red = |it: &rigscope::model::Material| model.images()[it.base_texture.as_ref().unwrap().image.0].rgba[0];
        let seen = Vec::from_iter(model.materials().iter().map(|it| (it.name.as_str(), red(it))));
        assert_eq!(seen, [("Material #25", 10), ("Material #26", 20)], "{line_end:?}");
    }
}
