//! Random edits, undos, exports, outside changes, saves, kills and jobs, against a plain ledger of the user's decisions.
//!
//! Each decision carries a number of its own, in a name or a value, by which [`decisions_in`] finds it in a recipe.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::sample::Index;

use super::folder::Folder;
use super::*;
use crate::anim::{IkGoal, LayerMode};
use crate::document::{
    CueSpec, Edit, IkSpec, Key, Keyed, LayerSpec, MemberSpec, SetupFile, SourceSpec, TransitionSpec,
};
use crate::fixtures::seeded;
use crate::model::{ClipId, NodeId, PartId};

const JOINTS: [&str; 3] = ["hip", "arm", "tail"];
const CLIPS: [&str; 3] = ["idle", "wave", "jump"];

#[derive(Clone, Debug)]
enum Step {
    /// Which kind of decision, and about which clip or joint.
    Decide(u8, Index),
    Delete(Index),
    AddFile,
    RemoveFile,
    Undo,
    Redo,
    /// Which of the joints and clips the new export has.
    Export([bool; 3], [bool; 3]),
    HalfExport,
    /// Another program adds a marker to the setup, perhaps with a typo.
    WriteSetup {
        typo: bool,
    },
    /// The watcher tells of whatever has changed.
    Notice,
    /// With the answer to give if it asks.
    Save(u8),
    Kill,
    RunJob(Index),
}

fn steps() -> impl Strategy<Value = Step> {
    prop_oneof![
        10 => (0..9u8, any::<Index>()).prop_map(|(kind, about)| Step::Decide(kind, about)),
        2 => any::<Index>().prop_map(Step::Delete),
        1 => Just(Step::AddFile),
        1 => Just(Step::RemoveFile),
        3 => Just(Step::Undo),
        2 => Just(Step::Redo),
        3 => any::<([bool; 3], [bool; 3])>().prop_map(|(joints, clips)| Step::Export(joints, clips)),
        1 => Just(Step::HalfExport),
        2 => prop::bool::weighted(0.3).prop_map(|typo| Step::WriteSetup { typo }),
        4 => Just(Step::Notice),
        3 => (0..3u8).prop_map(Step::Save),
        1 => Just(Step::Kill),
        12 => any::<Index>().prop_map(Step::RunJob),
    ]
}

type Decisions = BTreeSet<String>;

/// Each with its id, if it can be deleted by one.
fn decisions_in(Recipe { rig, playback }: &Recipe) -> Vec<(String, Option<Id>)> {
    let mut found: Vec<(String, Option<Id>)> = (1..rig.files.len()).map(|at| (format!("file {at}"), None)).collect();
    found.extend(
        rig.edits
            .iter()
            .map(|(id, it)| (format!("{} of {}", it.rule.made_name().unwrap(), it.clips[0].name), Some(id))),
    );
    found.extend(playback.hidden.iter().map(|part| (format!("hidden {part}"), None)));
    found.extend(playback.turns.iter().map(|(joint, _)| (format!("turned {joint}"), None)));
    found.extend(playback.markers.iter().map(|(id, it)| (format!("{} in {}", it.name, it.clip.name), Some(id))));
    found.extend(
        playback.transitions.iter().map(|(id, it)| (format!("transition {} via {}", it.fade_s, it.via.name), Some(id))),
    );
    found.extend(playback.ik.iter().map(|(id, it)| (format!("chain {} to {}", it.target.x, it.tip), Some(id))));
    for (id, blend) in playback.blends.iter() {
        let SourceSpec::Blend { members, .. } = blend else { panic!("{blend:?}") };
        found.push((format!("blend {} of {}", members[0].weight, members[0].source.as_clip().unwrap().name), Some(id)));
    }
    for (id, LayerSpec { settings, cues, .. }) in playback.layers.iter() {
        let masked = settings.mask.iter().flatten().map(|joint| format!("masked to {joint}"));
        let played = cues.values().map(|cue| format!("playing {}", cue.source.as_clip().unwrap().name));
        found.push((format!("{} {}", settings.name, masked.chain(played).collect::<String>()), Some(id)));
    }
    found
}

fn names_in(recipe: &Recipe) -> Decisions {
    decisions_in(recipe).into_iter().map(|(name, _)| name).collect()
}

/// What the user believes, kept with none of the code under test.
#[derive(Debug, Default)]
struct Ledger {
    present: Decisions,
    past: Vec<Decisions>,
    future: Vec<Decisions>,
    /// As the program last read or wrote the setup.
    saved: Decisions,
    /// As the setup is now, or would be without its typo; `None` before the first save.
    on_disk: Option<Decisions>,
    changed_outside: bool,
    has_typo: bool,
    /// Whether the watcher has yet to tell of that change.
    is_untold: bool,
}

impl Ledger {
    fn change(&mut self, change: impl FnOnce(&mut Decisions)) {
        let before = self.present.clone();
        change(&mut self.present);
        if before != self.present {
            self.past.push(before);
            self.future.clear();
        }
    }

    fn load_setup(&mut self) {
        if !self.has_typo {
            let loaded = self.on_disk.clone().unwrap();
            self.change(|present| present.clone_from(&loaded));
            (self.saved, self.changed_outside) = (loaded, false);
        }
    }

    fn file_count(&self) -> usize {
        self.present.iter().filter(|name| name.starts_with("file ")).count()
    }
}

struct World {
    folder: Folder,
    app: Driver,
    ledger: Ledger,
    /// The recipe that this run of the program began from.
    first: Recipe,
    number: u16,
}

const TYPO: &str = "[[markers\n";

impl World {
    fn new() -> Self {
        let folder = Folder::new();
        folder.export(&JOINTS, &CLIPS);
        folder.export_as("extra", &["hip"], &["jump", "roll"], 1.0);
        let app = folder.start(&["hero.gltf"]);
        Self { first: app.recipe().clone(), folder, app, ledger: Ledger::default(), number: 0 }
    }

    fn apply(&mut self, action: impl Into<Action>) {
        self.app.apply_all(vec![action.into(), Action::EndGesture]);
    }

    /// About something that the model on show has, as the panels would.
    fn decide(&mut self, kind: u8, about: Index) {
        let (keys, id, number) = (self.app.document().keys(), Id::fresh(), self.number);
        let (model, playback) = (keys.model(), &self.app.recipe().playback);
        let clip = ClipId(about.index(model.clips.len())).key(keys);
        let (joint, part): (Key, Key) =
            (NodeId(about.index(model.nodes.len())).key(keys), PartId(about.index(model.parts.len())).key(keys));
        let (source, of) = (SourceSpec::Clip(clip.clone()), clip.name.clone());
        let mut layer = LayerSpec::new(&format!("layer {number}"), LayerMode::Override, []);
        let (name, change) = match kind {
            0 => (
                format!("marker {number} in {of}"),
                Change::AddMarker(id, MarkerSpec { clip, name: format!("marker {number}"), time_s: 0.5 }),
            ),
            1 => (
                format!("cut {number} of {of}"),
                Change::AddEdits(vec![(id, Edit::cut(clip, &format!("cut {number}"), [0.0, 0.0]))]),
            ),
            2 => {
                layer.cues.push(Id::fresh(), CueSpec::new(source, 0.0, 0.0));
                (format!("layer {number} playing {of}"), Change::AddLayer(id, layer))
            }
            3 => {
                layer.settings.mask = Some(vec![joint.clone()]);
                (format!("layer {number} masked to {joint}"), Change::AddLayer(id, layer))
            }
            4 => (format!("hidden {part}"), Change::ShowParts(vec![(part, false)])),
            5 if playback.turns.iter().all(|(other, _)| *other != joint) => {
                (format!("turned {joint}"), Change::Turn(joint, Some(Quat::from_rotation_y(0.3))))
            }
            6 => {
                let chain = IkSpec::new(joint.clone(), Vec3::X * f32::from(number), IkGoal::LookAt { axis: None });
                (format!("chain {number} to {joint}"), Change::AddIk(id, chain))
            }
            7 => (
                format!("transition {number} via {of}"),
                Change::AddTransition(id, TransitionSpec { from: None, to: None, via: clip, fade_s: number.into() }),
            ),
            _ => (
                format!("blend {number} of {of}"),
                Change::AddBlend(
                    id,
                    SourceSpec::Blend { members: vec![MemberSpec::new(source, number.into())], synced: true },
                ),
            ),
        };
        self.ledger.change(|present| _ = present.insert(name));
        self.apply(change);
    }

    fn export(&self, joints: [bool; 3], clips: [bool; 3]) {
        // One of each always stays, so that there is something to decide about.
        let chosen = |names: [&'static str; 3], kept: [bool; 3], always| {
            Vec::from_iter(names.into_iter().zip(kept).filter(|it| it.1).map(|it| it.0).chain([always]))
        };
        self.folder.export(&chosen(JOINTS, joints, "root"), &chosen(CLIPS, clips, "rest"));
    }

    fn write_setup(&mut self, typo: bool) {
        let Some(on_disk) = &mut self.ledger.on_disk else { return };
        let text = self.folder.read("a.toml").replace(TYPO, "").replace("markers = []\n", "");
        let added = format!("\n# Theirs\n[[markers]]\nclip = 'wave'\nname = 'marker {}'\ntime = 0\n", self.number);
        self.folder.write("a.toml", text + &added + if typo { TYPO } else { "" });
        on_disk.insert(format!("marker {} in wave", self.number));
        (self.ledger.changed_outside, self.ledger.has_typo, self.ledger.is_untold) = (true, typo, true);
    }

    fn save(&mut self, answer: u8) {
        let path = self.folder.path("a.toml");
        self.apply(FileAction::SaveTo(path.clone()));
        let question = self.app.messages.question.clone();
        assert_eq!(question.is_some(), self.ledger.changed_outside, "{}", self.app.notice());
        match (question, answer) {
            (Some(_), 0) => return self.apply(FileAction::Cancel),
            (Some(_), 1) => {
                self.ledger.load_setup();
                return self.apply(FileAction::LoadSetup);
            }
            (Some(Question::SetupChanged { found, .. }), _) => self.apply(FileAction::SaveOver { path, found }),
            _ => {}
        }
        let ledger = &mut self.ledger;
        (ledger.saved, ledger.on_disk) = (ledger.present.clone(), Some(ledger.present.clone()));
        (ledger.changed_outside, ledger.has_typo) = (false, false);
    }

    /// The user mends the files if the program does not start on them, and tries again.
    fn kill(&mut self) {
        self.app.run_only(JobKind::KeepDraft);
        let (had_edits, main) =
            (self.app.is_unsaved(), if self.ledger.on_disk.is_some() { "a.toml" } else { "hero.gltf" });
        self.app = Driver::new(None);
        self.app = self.folder.start(&[main]);
        if self.app.recipe().rig.files.is_empty() {
            self.export([true; 3], [true; 3]);
            if std::mem::take(&mut self.ledger.has_typo) {
                self.folder.write("a.toml", self.folder.read("a.toml").replace(TYPO, ""));
            }
            self.app = self.folder.start(&[main]);
        }
        let ledger = &mut self.ledger;
        if !had_edits && ledger.changed_outside {
            ledger.load_setup();
        }
        (ledger.past, ledger.future, ledger.is_untold) =
            (Vec::from_iter(had_edits.then(|| ledger.saved.clone())), Vec::new(), false);
        self.first = undone(&self.app);
        assert_eq!(names_in(&self.first), ledger.saved);
    }

    fn take(&mut self, step: Step) {
        self.number += 1;
        let ledger = &mut self.ledger;
        match step {
            Step::Decide(kind, about) => self.decide(kind, about),
            Step::Delete(which) => {
                let deletable = Vec::from_iter(
                    decisions_in(self.app.recipe()).into_iter().filter_map(|(name, id)| Some((name, id?))),
                );
                if !deletable.is_empty() {
                    let (name, id) = which.get(&deletable);
                    ledger.change(|present| _ = present.remove(name));
                    self.apply(Change::Remove(*id));
                }
            }
            Step::AddFile => self.apply(FileAction::Add(vec![self.folder.path("extra.gltf")])),
            Step::RemoveFile if ledger.file_count() > 0 => {
                let last = format!("file {}", ledger.file_count());
                ledger.change(|present| _ = present.remove(&last));
                self.apply(Change::RemoveFile(self.app.recipe().rig.file_keys().pop().unwrap()));
            }
            Step::RemoveFile => {}
            Step::Undo | Step::Redo => {
                let Ledger { present, past, future, .. } = ledger;
                let (from, to, action) =
                    if let Step::Undo = step { (past, future, Action::Undo) } else { (future, past, Action::Redo) };
                to.extend(from.pop().map(|other| std::mem::replace(present, other)));
                self.apply(action);
            }
            Step::Export(joints, clips) => self.export(joints, clips),
            Step::HalfExport => self.folder.write("hero.gltf", "{\"asset\": "),
            Step::WriteSetup { typo } => self.write_setup(typo),
            Step::Notice => {
                if std::mem::take(&mut ledger.is_untold) && ledger.changed_outside && !self.app.is_unsaved() {
                    ledger.load_setup();
                }
                self.app.files_changed();
            }
            Step::Save(answer) => self.save(answer),
            Step::Kill => self.kill(),
            Step::RunJob(which) => {
                let queue = self.app.queue();
                if !queue.is_empty() {
                    if *which.get(&queue) == JobKind::Import {
                        let next = format!("file {}", ledger.file_count() + 1);
                        ledger.change(|present| _ = present.insert(next));
                    }
                    self.app.run_job(which.index(queue.len()));
                }
            }
        }
    }

    fn check(&self) {
        let (recipe, ledger) = (self.app.recipe(), &self.ledger);
        assert_eq!(names_in(recipe), ledger.present, "{}", self.app.notice());
        assert!(self.app.is_unsaved() || ledger.present == ledger.saved);
        assert_eq!(undone(&self.app), self.first);

        let copy = self.folder.path("copy.toml");
        SetupFile::save(recipe, &copy, self.app.editor.setup(), None).unwrap();
        assert_eq!(SetupFile::open(&copy).unwrap().1.recipe, *recipe);
        if let Some(on_disk) = ledger.on_disk.as_ref().filter(|_| !ledger.has_typo) {
            assert_eq!(names_in(&SetupFile::open(&self.folder.path("a.toml")).unwrap().1.recipe), *on_disk);
        }
    }
}

/// What undoing everything would give.
fn undone(app: &Driver) -> Recipe {
    let mut history = app.editor.history().clone();
    while history.next_undo().is_some() {
        history.undo();
    }
    history.present().clone()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_decision_is_lost_unless_the_user_removes_it(steps in prop::collection::vec(steps(), 0..120)) {
        let mut world = World::new();
        for step in steps {
            world.take(step);
            world.check();
        }
        // Once everything has settled, what is on show is what a fresh start would build.
        world.export([true; 3], [true; 3]);
        world.app.reload();
        SetupFile::save(world.app.recipe(), &world.folder.path("last.toml"), None, None).unwrap();
        let fresh = world.folder.start(&["last.toml"]);
        prop_assert_eq!((fresh.clip_names(), &fresh.document().setup), (world.app.clip_names(), &world.app.document().setup));
    }
}
