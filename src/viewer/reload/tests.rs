use std::fs;
use std::path::PathBuf;

use glam::Quat;
use serde_json::json;

use super::*;
use crate::anim::Marker;
use crate::document::{Cut, Origin};
use crate::import::Progress;
use crate::model::ClipId;
use crate::viewer::{Action, CameraMove, Edit, Playback};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Dates it later than the file that it replaces, however coarse the clock.
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let before = self.path(name).metadata().and_then(|it| it.modified());
        fs::write(self.path(name), bytes).unwrap();
        if let Ok(before) = before {
            let file = fs::File::options().write(true).open(self.path(name)).unwrap();
            file.set_modified(before + std::time::Duration::from_secs(2)).unwrap();
        }
    }

    /// `rig.gltf`: a triangle on each node, and clips of 2 s that move the first node by `reach`, from `rig.bin`.
    fn export(&self, nodes: &[&str], clips: &[&str], reach: f32) {
        let numbers = [0.0, 2.0, 0.0, 0.0, 0.0, reach, 0.0, 0.0, 0.0, 1.0, 0.0];
        self.write("rig.bin", numbers.map(f32::to_le_bytes).concat());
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
            "buffers": [{"uri": "rig.bin", "byteLength": 44}],
        });
        self.write("rig.gltf", file.to_string());
    }

    fn open(&self, name: &str) -> Viewer {
        Viewer::new(Document::open(&[Origin::File(self.path(name))], &Progress::default()).unwrap())
    }
}

fn rig() -> (Folder, Viewer) {
    let folder = Folder::new();
    folder.export(&["hip", "arm"], &["idle", "wave"], 1.0);
    let viewer = folder.open("rig.gltf");
    (folder, viewer)
}

/// What changed and what was lost, if anything was read.
fn reload(viewer: &mut Viewer) -> Result<Option<(String, Vec<String>)>, String> {
    let reloaded = viewer.reload(false).run(&mut Vec::new(), &Progress::default()).map_err(|it| it.to_string())?;
    reloaded.map(|it| Ok((it.title.clone(), viewer.take_reloaded(&it)?))).transpose()
}

fn mark(viewer: &mut Viewer, clip: usize, name: &str) {
    let mut setup = viewer.setup().clone();
    setup.markers.push(Marker::new(ClipId(clip), name, 1.0));
    viewer.apply_all(vec![setup.into(), Action::EndGesture]);
}

#[test]
fn the_users_place_is_kept_by_name_and_it_is_no_edit() {
    let (folder, mut viewer) = rig();
    assert_eq!(reload(&mut viewer), Ok(None));
    let turn = Quat::from_rotation_x(1.0).normalize();
    viewer.apply_all(vec![
        CameraMove::Zoom(2.0).into(),
        Action::ShowMoment(ClipId(1), 0.5),
        Playback::SetWeight(ClipId(0), 0.25).into(),
        Action::Select(Some(NodeId(1))),
        Action::ShowPart(PartId(0), false),
        Action::Turn(NodeId(1), turn),
        Action::KeepTrail(NodeId(0), true),
        Action::Pick(PartId(1), 2),
    ]);
    let (camera, turn) = (format!("{:?}", viewer.view.camera), viewer.turns[&NodeId(1)]);
    folder.export(&["tail", "hip", "arm"], &["run", "idle", "wave"], 4.0);
    assert_eq!(reload(&mut viewer), Ok(Some(("rig.bin and rig.gltf".to_owned(), Vec::new()))));

    let transport = &viewer.transport;
    assert_eq!([0, 1, 2].map(|clip| transport.weight_of(ClipId(clip))), [0.0, 0.25, 1.0]);
    assert!(!transport.playing && (viewer.pose.locals[0].translation.x - 1.0).abs() < 1e-5);
    assert_eq!((viewer.view.selected, &viewer.view.shown[..]), (Some(NodeId(2)), &[true, false, true][..]));
    assert_eq!(viewer.turns, [(NodeId(2), turn)].into());
    assert_eq!(viewer.motion.kept_trails, [NodeId(1)].into());
    assert_eq!((viewer.picked.as_ref().unwrap().vertex.part, viewer.focus), (PartId(2), Focus::Vertex));
    assert_eq!(format!("{:?}", viewer.view.camera), camera);
    assert!(!viewer.has_unsaved_edits() && !viewer.history.can_undo());
    assert_eq!(reload(&mut viewer), Ok(None));
}

#[test]
fn undo_and_redo_go_through_edits_on_the_new_model() {
    let (folder, mut viewer) = rig();
    mark(&mut viewer, 1, "step");
    let cut = Cut { name: "start".to_owned(), clip: "wave".to_owned(), frames: [0.0, 1.0] };
    viewer.apply_all(vec![Edit::Cuts(vec![cut]).into()]);
    folder.export(&["hip", "arm", "tail"], &["wave", "idle"], 1.0);
    reload(&mut viewer).unwrap();
    let steps = [(Action::Undo, 2, 1), (Action::Undo, 2, 0), (Action::Redo, 2, 1), (Action::Redo, 3, 1)];
    for (step, clips, markers) in steps {
        assert_eq!(viewer.apply(step), None);
        assert_eq!((viewer.model().nodes.len(), viewer.model().clips.len()), (3, clips));
        assert_eq!(viewer.setup().markers, vec![Marker::new(ClipId(0), "step", 1.0); markers]);
        assert_eq!(viewer.has_unsaved_edits(), markers > 0);
        assert_eq!(reload(&mut viewer), Ok(None));
    }
}

#[test]
fn what_the_setup_loses_is_named_and_returns_with_the_next_export() {
    let (folder, mut viewer) = rig();
    mark(&mut viewer, 1, "step");
    folder.export(&["hip"], &["idle"], 1.0);
    assert_eq!(reload(&mut viewer).unwrap().unwrap().1, ["the clip \"wave\""]);
    assert!(viewer.setup().markers.is_empty());
    folder.export(&["hip"], &["idle", "run", "wave"], 1.0);
    assert!(reload(&mut viewer).unwrap().unwrap().1.is_empty());
    assert_eq!(viewer.setup().markers[0].clip, ClipId(2));
    assert!(viewer.has_unsaved_edits());
}

#[test]
fn a_half_written_buffer_keeps_the_model_and_waits_for_the_next_change() {
    let (folder, mut viewer) = rig();
    folder.write("rig.bin", [0; 10]);
    let mut tried = Vec::new();
    assert!(viewer.reload(false).run(&mut tried, &Progress::default()).is_err());
    assert!(tried.iter().all(|it| it.changed().is_empty()));
    folder.export(&["hip"], &["idle"], 1.0);
    assert!(tried.iter().any(|it| !it.changed().is_empty()));
    assert!(reload(&mut viewer).unwrap().is_some() && viewer.model().nodes.len() == 1);
}

#[test]
fn a_missing_library_and_texture_are_taken_when_they_appear_whole() {
    let folder = Folder::new();
    folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n");
    let mut viewer = folder.open("a.obj");
    folder.write("a.mtl", "newmtl skin\nmap_Kd skin.png\n");
    assert_eq!(reload(&mut viewer).unwrap().unwrap().0, "a.mtl");
    let lacks_texture = |viewer: &Viewer| viewer.findings().iter().any(|it| it.code == "missing-texture");
    assert!(lacks_texture(&viewer));

    fs::create_dir(folder.path("Textures")).unwrap();
    reload(&mut viewer).unwrap();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    folder.write("Textures/SKIN.png", png.get_ref());
    assert_eq!(reload(&mut viewer).unwrap().unwrap().0, "SKIN.png");
    assert!(!lacks_texture(&viewer));
    folder.write("Textures/SKIN.png", &png.get_ref()[..30]);
    assert!(reload(&mut viewer).unwrap_err().contains("SKIN.png"));
}

#[test]
fn a_setup_file_reloads_unless_we_saved_it_or_have_edits() {
    let (folder, mut viewer) = rig();
    mark(&mut viewer, 1, "step");
    viewer.save(folder.path("a.toml")).unwrap();
    assert_eq!(reload(&mut viewer), Ok(None));
    let text = fs::read_to_string(folder.path("a.toml")).unwrap();
    folder.write("a.toml", text.replace("step", "stomp"));
    reload(&mut viewer).unwrap();
    assert!(viewer.setup().markers[0].name == "stomp" && !viewer.has_unsaved_edits());

    mark(&mut viewer, 0, "mine");
    folder.write("a.toml", text);
    let reloaded = viewer.reload(false).run(&mut Vec::new(), &Progress::default()).unwrap().unwrap();
    viewer.take_reloaded(&reloaded).unwrap();
    assert!(reloaded.passed_over && viewer.setup().markers.len() == 2 && viewer.has_unsaved_edits());
    assert_eq!(reload(&mut viewer), Ok(None));
}
