mod building;
mod driving;
mod editing;
mod keys;
mod layout;
mod setups;

use std::path::Path;

use glam::Vec3;

use super::*;
use crate::fixtures::{ramp, shifted, skin_at_rest, weighted_mesh};
use crate::import::{Builder, Options, Progress};
use crate::model::{Channel, Clip, ClipId, Model, NodeId};

/// A chain of joints, with a clip of each name that moves them all, and a mesh if asked.
fn chain(joints: &[&str], clips: &[&str], mesh: bool) -> Model {
    let mut rig = Builder::default();
    let ids: Vec<NodeId> = joints
        .iter()
        .enumerate()
        .map(|(at, name)| rig.add_node(*name, at.checked_sub(1).map(NodeId), shifted(0.0, 1.0, 0.0)))
        .collect();
    let channels: Vec<Channel> =
        ids.iter().map(|&id| Channel::Translation(id, ramp(Vec3::Y, Vec3::ONE, 1.0))).collect();
    rig.clips = clips.iter().map(|name| Clip::new(*name, channels.clone())).collect();
    if mesh {
        let skin = skin_at_rest(&rig, &ids);
        rig.add_part(weighted_mesh(&Vec3::AXES.map(|corner| (corner, &[(1, 1.0)][..]))), ids[0], Some(skin));
    }
    rig.build().unwrap()
}

fn of_models<'a>(models: impl IntoIterator<Item = (&'a str, Model)>) -> Document {
    Opening::of_models(models).build(&Progress::default()).unwrap()
}

/// Makes the changes one by one, with a build after each.
fn changed(mut opening: Opening, changes: impl IntoIterator<Item = Change>) -> Document {
    for change in changes {
        let built = opening.build(&Progress::default()).unwrap().built;
        change.apply(&mut opening.recipe, &built).unwrap();
    }
    opening.build(&Progress::default()).unwrap()
}

fn opening(origins: &[Origin]) -> Opening {
    Opening::of_files(origins, &Options::default(), &Progress::default()).unwrap()
}

fn clip_names(document: &Document) -> Vec<&str> {
    document.model().clips.iter().map(|clip| clip.name.as_str()).collect()
}

fn save(document: &Document, path: &Path) {
    SetupFile::save(&document.recipe, path, None, None).unwrap();
}

fn open(path: &Path) -> Result<Document, Error> {
    Document::open(&[Origin::file(path)])
}

fn typed(bytes: impl AsRef<[u8]>) -> Result<Document, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("typed.toml"), bytes).unwrap();
    open(&folder.path().join("typed.toml"))
}

fn text_of(recipe: &Recipe, like: Option<&str>) -> String {
    let like = like.map(|text| SetupFile { path: "a.toml".into(), text: Some(text.to_owned()) });
    setup_file::text_of(recipe, Path::new("a.toml"), like.as_ref()).unwrap()
}

fn read(text: &str) -> Recipe {
    setup_file::Parsed::new(text, Path::new("a.toml")).unwrap_or_else(|error| panic!("{error}\n{text}")).recipe
}
