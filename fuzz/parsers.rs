//! Reads each input as the format that `FUZZ_FORMAT` names, and poses whatever comes of it. `scripts/fuzz` runs it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use rigscope::anim::{Cue, Mixer, Setup, deform, sample};
use rigscope::model::{ClipId, MaterialId, Model, Palette, PartId, Pose, Skinning};

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_FORMAT").expect("FUZZ_FORMAT is not set"));

/// Import goes by content, so an input that has lost its signature would only exercise some other parser.
fn is_of_format(bytes: &[u8]) -> bool {
    match FORMAT.as_str() {
        "x" => bytes.starts_with(b"xof "),
        "pfs" => bytes.get(4..8) == Some(b"PFS "),
        "wld" => bytes.starts_with(&[0x02, 0x3d, 0x50, 0x54]),
        "bvh" => bytes.starts_with(b"HIERARCHY"),
        "dae" => bytes.starts_with(b"<"),
        "fbx" => bytes.starts_with(b"Kaydara FBX Binary") || bytes.starts_with(b"; FBX"),
        "obj" => bytes.starts_with(b"mtllib "),
        "zip" => bytes.starts_with(b"PK"),
        "gltf" | "vrm" => bytes.starts_with(b"glTF") || bytes.starts_with(b"{"),
        other => panic!("there is no format {other}"),
    }
}

fn play(model: &Model) {
    let (mut pose, mut palette) = (Pose::bind(model), Palette::default());
    for (index, clip) in model.clips().iter().enumerate().take(4) {
        for (share, skinning) in [(0.37, Skinning::Linear), (1.0, Skinning::DualQuaternion)] {
            sample(model, ClipId(index), share * clip.duration_s, &mut pose);
            palette.skinning = skinning;
            palette.update(model, &pose);
        }
    }
    let mut setup = Setup::from_cues((0..model.clips().len().min(1)).map(|clip| Cue::new(ClipId(clip), 0.0, 0.0)));
    setup.use_file_springs(true);
    Mixer::new(model, setup).expect("a model's own clip suits it").pose(model, 0.1, &mut pose);
    palette.update(model, &pose);
    (0..model.materials().len().min(16)).for_each(|material| _ = palette.material(model, MaterialId(material)));
    (0..model.parts().len().min(16)).for_each(|part| _ = deform(model, &palette, PartId(part)));
    rigscope::check::findings(model);
}

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if *FORMAT == "setup" {
        rigscope::fuzz_setup(&String::from_utf8_lossy(bytes));
    } else if !is_of_format(bytes) {
        return Corpus::Reject;
    } else if let Ok(model) = rigscope::import::from_bytes(bytes) {
        play(&model);
    }
    Corpus::Keep
});
