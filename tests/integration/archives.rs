//! Models in a .zip.

use std::io::{Cursor, Write};

use rigscope::export::{Only, Options, glb};
use rigscope::import::Builder;
use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::program::Folder;

const OBJ: &[u8] = b"mtllib Crate.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n";
const BVH: &[u8] =
    b"HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n9\n";

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The sample with at most one of its clips, under the name that Mixamo gives them all.
fn fox(clip: Option<&str>, only: Option<Only>) -> Vec<u8> {
    let mut builder = Builder::from(rigscope::import::from_bytes(include_bytes!("../../assets/sample.glb")).unwrap());
    builder.clips.retain(|it| Some(it.name.as_str()) == clip);
    builder.clips.iter_mut().for_each(|it| it.name = clip.filter(|_| only.is_some()).unwrap_or("mixamo.com").into());
    let mut options = Options::default();
    options.only = only;
    glb(&builder.build().unwrap(), &options).unwrap()
}

fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::new(1, 1).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn listed<'a>(info: &'a Value, list: &str, key: &str) -> Vec<&'a str> {
    info[list].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect()
}

#[test]
fn a_pack_opens_as_its_character_with_the_clips_that_suit_it() {
    let folder = Folder::new();
    let members: [(&str, &[u8]); 7] = [
        ("Pack/Clips/run.glb", &fox(Some("run"), Some(Only::Clips))),
        ("Pack/Amble.glb", &fox(Some("walk"), None)),
        ("Pack/Fox.glb", &fox(None, None)),
        ("Pack/Clips/other.bvh", BVH),
        ("Pack/Clips/cut.glb", &fox(None, None)[..100]),
        ("Pack/Props/crate.obj", OBJ),
        ("__MACOSX/Pack/._Fox.glb", &[0; 64]),
    ];
    folder.write("pack.zip", zipped(&members));
    let info = folder.run("info pack.zip --json").json();
    assert_eq!(listed(&info, "clips", "name"), ["Amble", "run"]);
    assert_eq!(info["choices"]["model"]["chosen"], "Pack/Fox.glb");
    assert_eq!(info["choices"]["model"]["all"], serde_json::json!(["Pack/Fox.glb", "Pack/Props/crate.obj"]));
    let [damaged, foreign] = listed(&info, "findings", "message")[..] else { panic!("{}", info["findings"]) };
    assert!(damaged.contains("Pack/Clips/cut.glb: the file is cut short") && foreign.contains("other.bvh"));

    let pose = |files: &str| folder.run(&format!("pose {files} --clip run --time 0.2 --json")).json();
    assert_eq!(pose("pack.zip"), pose("--sample"));
    assert_eq!(folder.run("info pack.zip --model CRATE --json").json()["parts"][0]["vertices"], 3);
    folder.run("info pack.zip --model wolf").fails(1, &["pack.zip", "wolf", "Pack/Fox.glb"]);
}

#[test]
fn materials_and_textures_are_found_within_it_and_through_one_inner_archive() {
    let folder = Folder::new();
    let inner = zipped(&[("crate.obj", OBJ), ("crate.mtl", b"newmtl wood\nmap_Kd C:\\art\\Wood.tga\n")]);
    folder.write("crate.zip", zipped(&[("source\\upload.zip", &inner), ("textures/wood.png", &png())]));
    assert_eq!(listed(&folder.run("info crate.zip --json").json(), "findings", "code"), [""; 0]);
    assert_eq!(
        folder.path("").read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_file()).count(),
        2,
        "only it and the flag"
    );
}

#[test]
fn a_model_in_an_archive_reads_nothing_outside_it() {
    let folder = Folder::new();
    folder.write("wood.png", png());
    for path in ["wood.png", "../wood.png", folder.path("wood.png").to_str().unwrap()] {
        let materials = format!("newmtl wood\nmap_Kd {path}\n");
        folder.write("crate.zip", zipped(&[("crate.obj", OBJ), ("crate.mtl", materials.as_bytes())]));
        assert_eq!(listed(&folder.run("info crate.zip --json").json(), "findings", "code"), ["missing-texture"]);
    }
}

#[test]
fn an_archive_that_cannot_be_used_is_told_why() {
    let (folder, sound) = (Folder::new(), zipped(&[("a.bvh", BVH)]));
    let entry = sound.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    let patched = |at: usize, bytes: &[u8]| {
        let mut zip = sound.clone();
        zip[entry + at..][..bytes.len()].copy_from_slice(bytes);
        zip
    };
    for (bytes, cause) in [
        (zipped(&[("readme.txt", b"hello")]), "holds no model"),
        (sound[..sound.len() - 30].to_vec(), "cut short"),
        (patched(8, &[1]), "password"),
        (patched(16, &[0; 4]), "a.bvh: it is damaged"),
        (patched(24, &[0, 0, 0, 0xf0]), "so many unpacked bytes"),
        (patched(24, &[9, 0, 0, 0]), "a.bvh: it"),
    ] {
        folder.write("bad.zip", bytes);
        folder.run("info bad.zip").fails(1, &["bad.zip", cause]);
    }
}
