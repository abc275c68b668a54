//! Files that the tests write, and what they should come to, worked by hand.

mod choices;
mod container;
mod damage;
mod geometry;
mod materials;
mod motion;
mod write;

use std::path::PathBuf;

use glam::Vec3;

use crate::fixtures::{assert_all_near, assert_near, palette_at, vertices_at};
use crate::import::{Context, Error, Options, Progress};
use crate::model::Model;
use write::*;

const GREEN: [u8; 3] = [40, 160, 60];
const RED: [u8; 3] = [200, 50, 40];

/// ORC has clips, two heads and two skins. HUM has the same bones and no clips.
fn pair_wld() -> Writer {
    let mut wld = Writer::default();
    let chest = wld.material("ORCCH0001_MDF", OPAQUE, "ORCCH0001.BMP");
    wld.material("ORCCH0101_MDF", OPAQUE, "ORCCH0101.BMP");
    let palette = wld.palette(&[chest]);
    // A tetrahedron, whose size is in halves of a unit.
    let solid = |palette, bone, size: i16| Shape {
        positions: vec![[-size, -size, 0], [-size, size, 0], [size, 0, 0], [0, 0, 2 * size]],
        uvs: (4, shorts(&[0, 64, 256, 64, 128, 64, 128, 192])),
        normals: Vec::new(),
        faces: vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
        pieces: vec![[4, bone]],
        runs: vec![[4, 0]],
        ..Shape::triangle(palette, bone)
    };
    let body = wld.mesh("ORC_DMSPRITEDEF", &solid(palette, 1, 2));
    let head = wld.mesh("ORCHE00_DMSPRITEDEF", &solid(palette, 2, 1));
    wld.mesh("ORCHE01_DMSPRITEDEF", &solid(palette, 2, 2));
    wld.character("ORC", &[body, head]);
    wld.track("P01ORCHE_TRACK", 100, &[shift(0, 0, 2), [15137, 0, 0, 6270, 0, 0, 512, 256]]);
    wld.track("L01ORCPE_TRACK", 100, &[shift(0, 0, 1), shift(1, 0, 1), shift(2, 0, 1), shift(1, 0, 1)]);

    let chest = wld.material("HUMCH0001_MDF", OPAQUE, "HUMCH0001.BMP");
    let palette = wld.palette(&[chest]);
    let body = wld.mesh("HUM_DMSPRITEDEF", &solid(palette, 1, 2));
    wld.character("HUM", &[body]);
    wld
}

fn pair() -> Vec<u8> {
    let image = |colour| bmp(&[colour, [230; 3]], &[0, 1], false);
    archive(&[
        ("pair_chr.wld", pair_wld().bytes()),
        ("orcch0001.bmp", image(GREEN)),
        ("orcch0101.bmp", image(RED)),
        ("humch0001.bmp", image([210, 170, 130])),
    ])
}

/// Only a clip of ELM's.
fn donor() -> Vec<u8> {
    let mut wld = Writer::default();
    wld.track("L02ELMPE_TRACK", 100, &[shift(0, 0, 1), shift(0, 0, 2), shift(0, 0, 3)]);
    archive(&[("donor_chr.wld", wld.bytes())])
}

fn fixture(name: &str) -> PathBuf {
    crate::fixtures::fixture("wld").join(name)
}

fn load(bytes: &[u8], options: &Options) -> Result<Model, Error> {
    super::read(bytes, &Context::new(options, &Progress::default(), &Default::default()))?.build()
}

#[track_caller]
fn open(wld: &Writer) -> Model {
    load(&wld.bytes(), &Options::default()).unwrap()
}

#[track_caller]
fn refusal(bytes: &[u8]) -> String {
    load(bytes, &Options::default()).map(drop).unwrap_err().to_string()
}

/// A file whose one model is a mesh with no skeleton.
fn prop(mut wld: Writer, shape: &Shape) -> Writer {
    let mesh = wld.mesh("BOX_DMSPRITEDEF", shape);
    wld.actor("BOX", mesh);
    wld
}

/// Where a node is at a time in the first clip, or at rest.
fn node_at(model: &Model, node: usize, time_s: Option<f32>) -> Vec3 {
    palette_at(model, time_s).model_from_nodes()[node].translation.into()
}

fn codes(model: &Model) -> Vec<&str> {
    model.findings().iter().map(|finding| finding.code).collect()
}

fn part_names(model: &Model) -> Vec<&str> {
    model.parts().iter().map(|part| part.name.as_str()).collect()
}

fn clip_names(model: &Model) -> Vec<&str> {
    model.clips().iter().map(|clip| clip.name.as_str()).collect()
}

#[test]
fn the_fixtures_are_what_the_writer_makes() {
    for (name, bytes) in [
        ("pair_chr.s3d", pair()),
        ("donor_chr.s3d", donor()),
        ("pair_chr.wld", pair_wld().bytes()),
        ("flag.wld", motion::flag(0x37).bytes()),
    ] {
        crate::fixtures::assert_fixture(&format!("wld/{name}"), &bytes);
    }
    assert_eq!(clip_names(&load(&pair(), &Options::default()).unwrap()), ["L01", "P01"]);
}
