//! Writes what is open as one .glb file, or as one for each clip.

use std::collections::HashSet;
use std::io::BufWriter;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atomic::{PendingFile, sync};
use super::edits::Rule;
use super::error::{Error, Fault};
use super::keys::{ClipKey, Keyed};
use super::markers;
use super::names::{file_word, first_free};
use super::resolve::Document;
use crate::anim::{Mixer, SpringSetup};
use crate::edit::{self, ClipEdit, Subject};
use crate::export::{self, Contents, Only, Options};
use crate::import::{Progress, with_more_clips, with_other_clips};
use crate::model::{Budget, ClipId, Model, NodeId};

/// What to export.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Export {
    pub options: Options,
    /// The clips to write; `None` is all of them.
    pub clips: Option<Vec<ClipKey>>,
    /// Whether the timeline, if there is one, becomes one more clip.
    pub bake: bool,
    /// Whether each clip gets a file of its own.
    pub each_clip: bool,
    pub drops_hidden_parts: bool,
    /// Applied in order to each clip that is written.
    pub edits: Vec<ClipEdit>,
    pub max_influences: Option<NonZeroUsize>,
    /// How far thinning may move a joint or a vertex, as a share of the model's size.
    pub tolerance: Option<f32>,
    /// Whether the name that is offered ends in .vrm.
    pub is_vrm: bool,
}

impl Export {
    pub fn has_clips(&self) -> bool {
        self.options.only.is_none_or(|only| only == Only::Clips)
    }

    pub fn has_mesh(&self) -> bool {
        self.options.only.is_none_or(|only| only == Only::Mesh)
    }

    /// Whether it writes a file for each clip.
    fn splits_clips(&self) -> bool {
        self.each_clip && self.has_clips()
    }

    pub fn extension(&self) -> &'static str {
        if self.is_vrm && self.options.only.is_none() { "vrm" } else { "glb" }
    }

    /// What follows the model's name in the name that is offered.
    pub fn name_ending(&self) -> &'static str {
        match self.options.only {
            _ if self.splits_clips() => "",
            None => "-export",
            Some(Only::Skeleton) => "-skeleton",
            Some(Only::Mesh) => "-mesh",
            Some(Only::Clips) => "-clips",
        }
    }
}

impl Document {
    /// Whether the setup does anything to the rest pose.
    pub fn has_timeline(&self) -> bool {
        let layered = self.setup.layers.iter().any(|it| !it.cues.is_empty() || it.holds_values());
        layered || !self.setup.ik.is_empty() || !self.setup.turns.is_empty()
    }

    /// What the timeline is called as a clip.
    pub fn baked_name(&self) -> String {
        let stem =
            self.setup_path.as_deref().and_then(Path::file_stem).map_or("mix".into(), |stem| stem.to_string_lossy());
        let is_taken = |name: &str| self.model().find_clip(name).is_some();
        first_free([stem.to_string()], |number| format!("{stem} ({number})"), is_taken)
    }

    /// What the files that were read have, and an export would lack, though nobody chose to leave it out.
    pub fn dropped_by(&self, export: &Export) -> Vec<String> {
        let mut dropped = self.contents(self.model(), export, Vec::new()).dropped(self.model());
        let of_clips =
            self.built.files.iter().skip(1).filter(|file| export.has_clips() && !file.fit.unbound.is_empty());
        dropped
            .extend(of_clips.map(|file| format!("the keys in {} for what the model lacks", file.key.origin.title())));
        dropped
    }

    /// The files that an export to `path` writes: that one, or one for each clip, with the clip's name after its own.
    pub fn export_paths(&self, export: &Export, path: &Path) -> Vec<PathBuf> {
        if !export.splits_clips() {
            return vec![path.to_owned()];
        }
        let names = self
            .chosen_clips(export)
            .unwrap_or_default()
            .into_iter()
            .map(|clip| self.model().clips[clip.0].name.clone());
        let (stem, mut taken) = (path.file_stem().unwrap_or_default(), HashSet::new());
        let path_of = |name: String| {
            let name = file_word(&name);
            let is_taken = |ending: &str| taken.contains(&ending.to_lowercase());
            let ending = first_free([format!("-{name}")], |number| format!("-{name}-{number}"), is_taken);
            taken.insert(ending.to_lowercase());
            let mut file = stem.to_owned();
            file.push(ending);
            path.with_file_name(file).with_added_extension(path.extension().unwrap_or_default())
        };
        names.chain(self.bakes(export).then(|| self.baked_name())).map(path_of).collect()
    }

    /// Writes every file whole, or none. Returns a line for each clip that one of the export's edits left as it was.
    pub fn export(&self, export: &Export, path: &Path, progress: &Progress) -> Result<Vec<String>, Error> {
        let paths = self.export_paths(export, path);
        paths.iter().try_for_each(|path| self.check_output(path))?;
        let budget = export::budget_for(self.model());
        let gather = || {
            let of_file =
                2000 * self.model().nodes.len() + if export.has_mesh() { self.model().mesh_bytes() } else { 0 };
            budget.spend_waiting("files", paths.len(), of_file)?;
            progress.report("Gathering clips", 0.0)?;
            let wants_vrm = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vrm"));
            if wants_vrm && !(self.model().kept.is_vrm() && export.has_mesh()) {
                return Err(Fault::NotVrm);
            }
            let (model, clips) = self.exported_model(export, &budget)?;
            if paths.is_empty() {
                return Err(Fault::NoClips);
            }
            let mut springs = self.setup.springs.clone();
            let (model, remarks) = edited(model, &clips, export, self.setup.root, &mut springs, &budget)?;
            progress.report("Baking springs and expressions", 0.2)?;
            let written = if export.has_clips() { &clips[..] } else { &[] };
            Ok((export::flattened(&model, written, &springs, &budget)?.into_owned(), clips, remarks))
        };
        let (model, clips, remarks) = gather().map_err(|fault: Fault| Error::new(path, fault))?;

        let write = |(at, path): (usize, &PathBuf)| -> Result<PendingFile, Fault> {
            progress.report("Writing", 0.3 + 0.7 * at as f32 / paths.len() as f32)?;
            let own = if export.splits_clips() { vec![clips[at]] } else { clips.clone() };
            let container = export::write(&model, &self.contents(&model, export, own), &budget)?;
            progress.report("Writing", 0.3 + 0.7 * (at + 1) as f32 / paths.len() as f32)?;
            let (pending, file) = PendingFile::new(path)?;
            container.write_to(BufWriter::new(&file)).and_then(|()| sync(&file))?;
            Ok(pending)
        };
        let pending = paths.iter().enumerate().map(|it| write(it).map_err(|fault| Error::new(it.1, fault)));
        PendingFile::keep_all(pending.collect::<Result<_, _>>()?)
            .map_err(|(at, error)| Error::new(&paths[at], error))?;
        Ok(remarks)
    }

    fn bakes(&self, export: &Export) -> bool {
        export.bake && export.has_clips() && self.has_timeline()
    }

    fn chosen_clips(&self, export: &Export) -> Result<Vec<ClipId>, Fault> {
        let find = |key: &ClipKey| {
            ClipId::find(key, self.keys()).ok_or_else(|| Fault::ClipGone { name: key.name.to_string() })
        };
        match &export.clips {
            Some(keys) => keys.iter().map(find).collect(),
            None => Ok((0..self.model().clips.len()).map(ClipId).collect()),
        }
    }

    fn contents(&self, model: &Model, export: &Export, clips: Vec<ClipId>) -> Contents {
        let is_one_of_a_set =
            export.each_clip || (export.options.only == Some(Only::Clips) && clips.len() < model.clips.len());
        let parts = self.shown_parts.iter().map(|&is_shown| is_shown || !export.drops_hidden_parts).collect();
        Contents { options: export.options, clips, pads_clips: is_one_of_a_set, parts, tolerance: export.tolerance }
    }

    /// The model with the setup's markers and skinning, every file's copyright and any baked clip; and the clips to write.
    fn exported_model(&self, export: &Export, budget: &Budget) -> Result<(Model, Vec<ClipId>), Fault> {
        let (mut model, mut chosen) = (self.model().clone(), self.chosen_clips(export)?);
        model.skinning = self.recipe.playback.skinning.unwrap_or(model.skinning);
        model.clips.iter_mut().for_each(|clip| clip.markers.clear());
        for marker in markers::shown(&self.recipe.playback, &self.built) {
            model.clips[marker.clip.0].markers.push((marker.spec.name, marker.spec.time_s));
        }
        let stated =
            self.built.files.iter().filter_map(|file| file.keys.model().kept.asset.json.get("copyright")?.as_str());
        let notices = stated.fold(String::new(), |all, notice| match all.as_str() {
            "" => notice.to_owned(),
            known if known.contains(notice) => all,
            known => format!("{known}; {notice}"),
        });
        model.kept.asset.json.extend((!notices.is_empty()).then(|| ("copyright".to_owned(), notices.into())));
        if self.bakes(export) {
            let mut mixer = Mixer::new(self.model(), self.setup.clone())?;
            let duration_s = mixer.duration_s().max(self.recipe.playback.loop_range_s.map_or(0.0, |[_, end_s]| end_s));
            chosen.push(ClipId(model.clips.len()));
            model = with_more_clips(
                &model,
                vec![export::bake_within(self.model(), &mut mixer, &self.baked_name(), duration_s, budget)?],
                Vec::new(),
            )?;
        }
        Ok((model, chosen))
    }
}

/// Makes the export's own edits. One that fails on every chosen clip is an error; otherwise each refusal gives a remark.
/// `springs` follow their joints past a root that is added.
fn edited(
    mut model: Model,
    chosen: &[ClipId],
    export: &Export,
    mut root: Option<NodeId>,
    springs: &mut SpringSetup,
    budget: &Budget,
) -> Result<(Model, Vec<String>), Fault> {
    if let Some(Ok(meshes)) = export.max_influences.map(|most| edit::limit_influences(&Subject::new(&model), most)) {
        model.set_influences(meshes);
    }
    if export.edits.contains(&ClipEdit::RootMotion)
        && let Some((rooted, added)) = { edit::with_ground_root(&Subject::new(&model), root)? }
    {
        model = rooted;
        let chains = springs.chains.iter_mut().map(|(node, _)| node);
        let named = root.iter_mut().chain(chains).chain(springs.colliders.iter_mut().map(|(node, _)| node));
        named.filter(|node| **node >= added).for_each(|node| node.0 += 1);
    }
    let (subject, mut clips, mut remarks) = (Subject::new(&model), model.clips.clone(), Vec::new());
    for &edit in export.edits.iter().filter(|_| export.has_clips()) {
        let (word, mut faults, mut is_made) = (Rule::Clip(edit, None).words().word, Vec::new(), false);
        chosen.iter().try_for_each(|clip| budget.spend("frames to edit", edit.cost(&model, &clips[clip.0]), 1))?;
        let results: Vec<_> = chosen.par_iter().map(|clip| edit.apply(&subject, &clips[clip.0], root)).collect();
        for (clip, result) in chosen.iter().zip(results) {
            let name = clips[clip.0].name.clone();
            match result {
                Ok(made) => (clips[clip.0], is_made) = (made.clip, true),
                Err(refusal) => {
                    remarks.push(format!("the edit \"{word}\" leaves \"{name}\" as it is: {refusal}"));
                    is_made |= refusal.is_needless() && clips[clip.0].moves();
                    faults.extend((!refusal.is_needless()).then_some(Fault::Refused {
                        edit: word,
                        clip: name,
                        refusal: refusal.into(),
                    }));
                }
            }
        }
        if let Some(fault) = faults.into_iter().next().filter(|_| !is_made) {
            return Err(fault);
        }
    }
    Ok((with_other_clips(&model, clips.into_iter().map(|clip| (clip, None)).collect())?, remarks))
}
