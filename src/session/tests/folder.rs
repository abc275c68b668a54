//! A folder that stands for a user's project, with an exporter that writes to it.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::Driver;
use crate::document::DraftFolder;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Dates it later than the file that it replaces, however coarse the clock.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let before = self.path(name).metadata().and_then(|it| it.modified());
        fs::write(self.path(name), bytes).unwrap();
        if let Ok(before) = before {
            let file = fs::File::options().write(true).open(self.path(name)).unwrap();
            file.set_modified(before + std::time::Duration::from_secs(2)).unwrap();
        }
    }

    /// `NAME.gltf`: a triangle on each node, and clips of 2 s that move the first node by `reach`, from `NAME.bin`.
    pub fn export_as(&self, name: &str, nodes: &[&str], clips: &[&str], reach: f32) {
        let numbers = [0.0, 2.0, 0.0, 0.0, 0.0, reach, 0.0, 0.0, 0.0, 1.0, 0.0];
        self.write(&format!("{name}.bin"), numbers.map(f32::to_le_bytes).concat());
        let accessor = |kind: &str, at: usize, count: usize| json!({"bufferView": 0, "byteOffset": at, "type": kind, "componentType": 5126, "count": count});
        let clip = |name| {
            let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
            json!({"name": name, "samplers": [{"input": 0, "output": 1}], "channels": [channel]})
        };
        let mesh = |name| json!({"name": name, "primitives": [{"attributes": {"POSITION": 2}}]});
        let file = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
            "nodes": Vec::from_iter(nodes.iter().enumerate().map(|(at, name)| json!({"name": name, "mesh": at}))),
            "meshes": Vec::from_iter(nodes.iter().map(mesh)),
            "animations": Vec::from_iter(clips.iter().map(clip)),
            "accessors": [accessor("SCALAR", 0, 2), accessor("VEC3", 8, 2), accessor("VEC3", 8, 3)],
            "bufferViews": [{"buffer": 0, "byteLength": 44}],
            "buffers": [{"uri": format!("{name}.bin"), "byteLength": 44}],
        });
        self.write(&format!("{name}.gltf"), file.to_string());
    }

    pub fn export(&self, nodes: &[&str], clips: &[&str]) {
        self.export_as("hero", nodes, clips, 1.0);
    }

    /// Two characters, a file of clips for them, a prop that lacks its texture, and a file that is no model.
    pub fn pack() -> Self {
        let folder = Self::new();
        folder.export_as("hero2", &["hip", "arm"], &["idle", "wave"], 0.1);
        folder.export_as("Hero10", &["hip"], &["run", "idle", "wave"], 0.1);
        let joints = "ROOT hip\n{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}";
        folder.write("moves.bvh", format!("HIERARCHY\n{joints}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n10\n"));
        fs::create_dir(folder.path("props")).unwrap();
        folder.write(
            "props/crate.obj",
            "mtllib crate.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n",
        );
        folder.write("props/crate.mtl", "newmtl wood\nmap_Kd gone.png\n");
        folder.write("broken.glb", "Not a model.");
        folder
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts the program on these files. Dropping what it returns kills the program.
    pub fn start(&self, names: &[&str]) -> Driver {
        let mut driver = Driver::new(Some(DraftFolder(self.path("drafts"))));
        driver.open_arguments(names.iter().map(|name| self.path(name)).collect(), Default::default());
        driver.run_jobs();
        driver
    }

    pub fn draft_count(&self) -> usize {
        let entries = self.path("drafts").read_dir().into_iter().flatten();
        entries.filter(|entry| crate::document::is_setup(&entry.as_ref().unwrap().path())).count()
    }
}

/// The program, on a `hero.gltf` with the joints hip and arm and the clips idle and wave. `extra.gltf` has a jump for it.
pub fn hero() -> (Folder, Driver) {
    let folder = Folder::new();
    folder.export(&["hip", "arm"], &["idle", "wave"]);
    folder.export_as("extra", &["hip", "coat"], &["jump"], 1.0);
    let driver = folder.start(&["hero.gltf"]);
    (folder, driver)
}
