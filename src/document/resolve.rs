//! A recipe resolved against a build: what the mixer plays, and what found nothing.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::Built;
use super::error::{Error, Fault};
use super::id_list::{Id, IdList};
use super::keys::{ClipKey, Key, Keyed, Keys, MorphKey};
use super::markers::{self, Shown};
use super::origin::{file_title, is_one_of};
use super::playback::{CueSpec, IkSpec, LayerSpec, MarkerSpec, TransitionSpec};
use super::problem::{Missing, Problem};
use super::recipe::Recipe;
use crate::anim::{self, Cue, Ik, Layer, Marker, Mixer, Setup, Source, SpringSetup, Switch, Transition, Wait};
use crate::model::{ClipId, Model, MorphId, NodeId, Palette, PartId, escape_controls, unit_or_identity};

/// A recipe with a model to play it on. It is only ever read: a change makes a new one.
#[derive(Debug)]
pub(crate) struct Document {
    pub recipe: Recipe,
    /// While a build is under way or has failed, this is from an earlier rig.
    pub built: Arc<Built>,
    /// The setup file that the recipe came from or was saved to.
    pub setup_path: Option<PathBuf>,
    /// As much of the recipe's playback as resolves. It has every layer and parameter, in the same order.
    pub setup: Setup,
    /// For each layer of `setup`, which of the recipe's cues it has.
    pub cue_ids: Vec<Vec<Id>>,
    /// The markers of `setup` in the same order, including those that come from files, each as the edits have left it.
    pub markers: IdList<MarkerSpec>,
    /// Which of the recipe's chains `setup` has.
    pub ik_ids: Vec<Id>,
    /// Whether each part is drawn.
    pub shown_parts: Vec<bool>,
    pub problems: Vec<Problem>,
}

impl Document {
    pub fn new(recipe: Recipe, built: Arc<Built>, setup_path: Option<PathBuf>) -> Self {
        let playback = &recipe.playback;
        let mut resolver = Resolver { keys: &built.keys, missing: BTreeSet::new(), others: Vec::new() };
        let (mut setup, mut markers) =
            (Setup { root_motion: playback.root_motion, ..Setup::default() }, IdList::default());

        for marker in playback.markers.values().filter(|marker| markers::lineage_of(&marker.clip, &built).is_none()) {
            resolver.clip(&marker.clip);
        }
        let shown = markers::shown(playback, &built);
        resolver.others.extend(markers::are_too_many(playback, &built).then_some(Problem::TooManyMarkers));
        for Shown { id, clip, spec, .. } in shown.into_iter().filter(|it| !it.is_passive) {
            setup.markers.push(Marker::new(clip, &spec.name, spec.time_s));
            markers.push(id, spec);
        }
        let marker_names: HashSet<&str> = markers.values().map(|marker| marker.name.as_str()).collect();
        setup.parameters = playback.parameters.values().map(|it| it.parameter.clone()).collect();
        let cue_ids;
        (setup.layers, cue_ids) = playback.layers.values().map(|layer| resolver.layer(layer, &marker_names)).unzip();
        setup.transitions = playback.transitions.values().filter_map(|row| resolver.transition(row)).collect();
        let ik_ids;
        (setup.ik, ik_ids) = playback.ik.iter().filter_map(|(id, chain)| Some((resolver.ik(chain)?, id))).unzip();
        setup.turns = resolver.of_joints(&playback.turns);
        setup.turns.iter_mut().for_each(|(_, turn)| *turn = unit_or_identity(*turn));
        setup.springs = SpringSetup {
            uses_file_springs: playback.uses_file_springs,
            chains: resolver.of_joints(&playback.springs),
            colliders: resolver.of_joints(&playback.colliders),
        };
        setup.root = playback.root.as_ref().and_then(|root| resolver.joint(root));

        resolver.others.extend(drop_unplayable(&built.model, &mut setup));
        for prop in recipe.rig.files.iter().filter_map(|file| file.prop.as_ref()) {
            resolver.joint(&prop.joint);
        }

        let mut shown_parts = built.model.parts_on_show();
        playback.shown.iter().filter_map(|key| resolver.part(key)).for_each(|part| shown_parts[part.0] = true);
        playback.hidden.iter().filter_map(|key| resolver.part(key)).for_each(|part| shown_parts[part.0] = false);
        // The Clip view resolves a blend when it plays one. This only notes what they lack.
        for blend in playback.blends.values() {
            blend.resolve(&mut |key| resolver.clip(key));
        }
        let problems = resolver.into_problems(&built.problems());
        Self { recipe, built, setup_path, setup, cue_ids, markers, ik_ids, shown_parts, problems }
    }

    pub fn model(&self) -> &Model {
        &self.built.model
    }

    pub fn keys(&self) -> &Keys {
        &self.built.keys
    }

    /// A cue's layer and its place there, in `setup`; `None` if it does not resolve.
    pub fn cue_place(&self, id: Id) -> Option<(usize, usize)> {
        let within = |(layer, ids): (usize, &Vec<Id>)| Some((layer, ids.iter().position(|&cue| cue == id)?));
        self.cue_ids.iter().enumerate().find_map(within)
    }

    /// `edited` with its phase and offsets rewritten, so that putting it in place of the cue `id` leaves the moment that
    /// `mixer` shows at `now_s` where it is. A cue that is not on screen stays as it was edited.
    pub fn keep_moment(&self, mixer: &Mixer, now_s: f64, id: Id, mut edited: CueSpec) -> Result<CueSpec, anim::Error> {
        let shows = |&(layer, cue): &(usize, usize)| {
            mixer.spans_at(layer, now_s).iter().any(|it| it.cue == cue && it.via.is_none())
        };
        let on_screen = self.cue_place(id).filter(shows);
        if let Some(((layer, cue), source)) = on_screen.zip(edited.source.resolve_in(self.keys())) {
            let kept = mixer.keep_moment(self.model(), layer, cue, edited.playing(source), now_s)?;
            edited.phase = kept.phase;
            edited.source.copy_offsets(&kept.source, self.keys());
        }
        Ok(edited)
    }

    /// The looping cues on screen at `now_s`, each with the phase at which it shows in `after` the moment that it shows in
    /// `before`. The two mixers are of this document, and differ in their parameters.
    pub fn keep_phases(&self, [before, after]: [&Mixer; 2], now_s: f64) -> Vec<(Id, CueSpec)> {
        let on_screen =
            (0..self.cue_ids.len()).flat_map(|layer| before.spans_at(layer, now_s).iter().map(move |it| (layer, it)));
        let kept = |(layer, old): (usize, &anim::Span)| {
            let new = after
                .spans_at(layer, now_s)
                .iter()
                .find(|it| (it.cue, it.start_s, it.via) == (old.cue, old.start_s, None))?;
            let (id, lag) =
                (self.cue_ids[layer][old.cue], (old.time_at(now_s) - new.time_at(now_s)) / old.duration_s());
            let cue = self.recipe.playback.cue(id).filter(|cue| cue.looping && lag.is_normal() && old.via.is_none())?;
            Some((id, CueSpec { phase: Some((new.phase() + lag).rem_euclid(1.0)), ..cue.clone() }))
        };
        on_screen.filter_map(kept).collect()
    }

    /// Sets the skinning method and the limit on influences.
    pub fn configure(&self, palette: &mut Palette) {
        let playback = &self.recipe.playback;
        palette.skinning = playback.skinning.unwrap_or(self.model().skinning);
        palette.max_influences = playback.max_influences;
    }

    /// Refuses a path that leads to a file that this was read from: a model, a buffer, a texture or the setup.
    pub fn check_output(&self, path: &Path) -> Result<(), Error> {
        let read = self.built.files.iter().flat_map(|file| file.sources.paths());
        if is_one_of(path, read.chain(self.setup_path.clone())) {
            return Err(Error::new(path, Fault::IsInput));
        }
        Ok(())
    }

    /// The file that opens this again.
    pub fn main_path(&self) -> Option<&Path> {
        self.setup_path.as_deref().or(self.recipe.rig.files.first()?.origin.path())
    }

    /// A short name to show.
    pub fn title(&self) -> String {
        if let Some(path) = &self.setup_path {
            return file_title(path);
        }
        let file = self.recipe.rig.files.first().map(|file| file.origin.title()).unwrap_or_default();
        match &self.model().choices.model.chosen {
            Some(character) => format!("{file}: {}", escape_controls(character)),
            None => file,
        }
    }
}

/// Empties the layers that only playing them out shows to be at fault. Each try plays out all of them, so after a few, or a
/// costly one, the later layers go too.
fn drop_unplayable(model: &Model, setup: &mut Setup) -> Vec<Problem> {
    const MOST_TRIES: usize = 8;
    let mut problems = Vec::new();
    let is_driven = !setup.parameters.is_empty() || setup.layers.iter().any(|layer| !layer.switches.is_empty());
    while is_driven
        && let Err(error) = Mixer::new(model, setup.clone())
        && let Some(at) = error.layer
    {
        problems.push(Problem::Unplayable { layer: at, switch: error.switch, cause: error.to_string() });
        if error.is_over_budget || problems.len() == MOST_TRIES {
            setup.layers[at..].iter_mut().for_each(|it| (it.cues, it.states, it.switches) = Default::default());
            break;
        }
        let layer = &mut setup.layers[at];
        if std::mem::take(&mut layer.switches).is_empty() {
            (layer.cues, layer.states) = Default::default();
        }
    }
    problems
}

/// Looks up keys, and remembers those that lead nowhere.
struct Resolver<'a> {
    keys: &'a Keys,
    missing: BTreeSet<Missing>,
    others: Vec<Problem>,
}

impl Resolver<'_> {
    fn find<T: Keyed<Key: Clone>>(&mut self, key: &T::Key, missing: fn(T::Key) -> Missing) -> Option<T> {
        let found = T::find(key, self.keys);
        self.missing.extend(found.is_none().then(|| missing(key.clone())));
        found
    }

    fn clip(&mut self, key: &ClipKey) -> Option<ClipId> {
        self.find(key, Missing::Clip)
    }

    fn joint(&mut self, key: &Key) -> Option<NodeId> {
        self.find(key, Missing::Joint)
    }

    fn of_joints<T: Copy>(&mut self, values: &[(Key, T)]) -> Vec<(NodeId, T)> {
        values.iter().filter_map(|(key, value)| Some((self.joint(key)?, *value))).collect()
    }

    fn part(&mut self, key: &Key) -> Option<PartId> {
        self.find(key, Missing::Part)
    }

    fn morph(&mut self, key: &MorphKey) -> Option<MorphId> {
        self.part(&key.part)?;
        self.find(key, Missing::Morph)
    }

    /// Also returns the ids of the cues that it has.
    fn layer(&mut self, spec: &LayerSpec, marker_names: &HashSet<&str>) -> (Layer, Vec<Id>) {
        let (mut cues, mut ids) = (Vec::new(), Vec::new());
        for (id, cue) in spec.cues.iter() {
            // A state plays nothing rather than go, since switches lead through it.
            let nothing = || cue.state.as_ref().map(|_| Source::Blend { members: Vec::new(), synced: true });
            let Some(source) = cue.source.resolve(&mut |key| self.clip(key)).or_else(nothing) else { continue };
            cues.push(Cue { wait: self.wait(&cue.wait, marker_names), ..cue.playing(source) });
            ids.push(id);
        }
        let switches =
            spec.switches.values().map(|it| Switch { wait: self.wait(&it.wait, marker_names), ..it.clone() }).collect();
        let settings = &spec.settings;
        let layer = Layer {
            name: settings.name.clone(),
            mode: settings.mode,
            weight: settings.weight,
            mask: settings.mask.as_ref().map(|mask| mask.iter().filter_map(|joint| self.joint(joint)).collect()),
            except: settings.except.iter().filter_map(|joint| self.joint(joint)).collect(),
            weight_parameter: settings.weight_parameter.clone(),
            mute: settings.mute,
            solo: settings.solo,
            cues,
            states: spec.states().map(|(_, state)| state.name.clone()).collect(),
            switches,
            morph_parameters: spec
                .morph_parameters
                .iter()
                .filter_map(|(key, it)| Some((self.morph(key)?, it.clone())))
                .collect(),
            morphs: spec.morphs.iter().filter_map(|(key, weight)| Some((self.morph(key)?, *weight))).collect(),
            controls: spec
                .expressions
                .iter()
                .filter_map(|(key, it)| Some((self.find(key, Missing::Expression)?, *it)))
                .collect(),
        };
        (layer, ids)
    }

    fn wait(&mut self, wait: &Option<Wait>, marker_names: &HashSet<&str>) -> Option<Wait> {
        let Some(Wait::Marker(name)) = wait else { return wait.clone() };
        let is_there = marker_names.contains(name.as_str());
        self.missing.extend((!is_there).then(|| Missing::Marker(name.clone())));
        wait.clone().filter(|_| is_there)
    }

    fn transition(&mut self, row: &TransitionSpec) -> Option<Transition> {
        let [from, to] = [&row.from, &row.to].map(|side| match TransitionSpec::named(side, self.keys) {
            Some(key) => self.clip(key).map(Some),
            None => Some(None),
        });
        let via = self.clip(&row.via);
        Some(Transition::new(from?, to?, via?, row.fade_s))
    }

    fn ik(&mut self, chain: &IkSpec) -> Option<Ik> {
        let tip = self.joint(&chain.tip)?;
        let above = self.keys.model().ancestors(tip).count();
        let bones = chain.bone_count(above);
        if bones > above {
            self.others.push(Problem::ChainTooLong { tip: chain.tip.clone(), above });
            return None;
        }
        let IkSpec { target, goal, weight, .. } = *chain;
        let follows = chain.follows.as_ref().map_or(Some(None), |key| self.joint(key).map(Some))?;
        Some(Ik { tip, bones, target, follows, goal, weight, weight_parameter: chain.weight_parameter.clone() })
    }

    /// Each once, after those of the build.
    fn into_problems(mut self, of_build: &[Problem]) -> Vec<Problem> {
        self.others.dedup();
        for problem in of_build {
            if let Problem::Missing(missing) = problem {
                self.missing.remove(missing);
            }
        }
        of_build.iter().cloned().chain(self.missing.into_iter().map(Problem::Missing)).chain(self.others).collect()
    }
}
