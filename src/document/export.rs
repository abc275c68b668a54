//! Writes what is open as one .glb file.

use std::path::Path;

use super::atomic::write_atomically;
use super::error::{Error, Fault};
use super::keys::{ClipKey, Keyed};
use super::resolve::Document;
use crate::anim::Mixer;
use crate::export::{self, Only, Options};
use crate::import::{Builder, Progress};
use crate::model::{ClipId, Model};

/// What to export.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Export {
    pub options: Options,
    /// The one clip to write; `None` is all of them.
    pub clip: Option<ClipKey>,
    /// Whether the timeline, if there is one, becomes one more clip.
    pub bake: bool,
}

impl Export {
    pub fn has_clips(&self) -> bool {
        self.options.only.is_none_or(|only| only == Only::Clips)
    }

    /// What follows the model's name in the name that is offered.
    pub fn name_ending(&self) -> &'static str {
        match self.options.only {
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
        let layered = self.setup.layers.iter().any(|it| !it.cues.is_empty() || !it.morphs.is_empty());
        layered || !self.setup.ik.is_empty() || !self.setup.turns.is_empty()
    }

    /// What the timeline is called as a clip.
    pub fn baked_name(&self) -> String {
        let stem =
            self.setup_path.as_deref().and_then(Path::file_stem).map_or("mix".into(), |stem| stem.to_string_lossy());
        let mut names = [stem.to_string()].into_iter().chain((2..).map(|number| format!("{stem} ({number})")));
        names.find(|name| self.model().find_clip(name).is_none()).expect("there is no end of numbers")
    }

    /// Writes the whole file or nothing.
    pub fn export(&self, export: &Export, path: &Path, progress: &Progress) -> Result<(), Error> {
        self.check_output(path)?;
        let write = || -> Result<(), Fault> {
            progress.report("Gathering clips", 0.0)?;
            let model = self.exported_model(export)?;
            progress.report("Encoding", 0.3)?;
            let bytes = export::glb(&model, &export.options)?;
            progress.report("Writing", 0.9)?;
            Ok(write_atomically(path, &bytes)?)
        };
        write().map_err(|cause| Error::new(path, cause))
    }

    /// The model with the setup's markers and skinning, and the clips that are asked for.
    fn exported_model(&self, export: &Export) -> Result<Model, Fault> {
        let mut builder = Builder::from(self.model().clone());
        builder.skinning = self.recipe.playback.skinning.unwrap_or(builder.skinning);
        builder.clips.iter_mut().for_each(|clip| clip.markers.clear());
        for marker in &self.setup.markers {
            builder.clips[marker.clip.0].markers.push((marker.name.clone(), marker.time_s));
        }
        if let Some(key) = &export.clip {
            let clip = ClipId::find(key, self.keys()).ok_or_else(|| Fault::ClipGone { name: key.name.to_string() })?;
            builder.clips = vec![builder.clips.swap_remove(clip.0)];
        }
        if export.bake && export.has_clips() && self.has_timeline() {
            let mut mixer = Mixer::new(self.model(), self.setup.clone())?;
            let duration_s = mixer.duration_s().max(self.recipe.playback.loop_range_s.map_or(0.0, |[_, end_s]| end_s));
            builder.clips.push(export::bake(self.model(), &mut mixer, &self.baked_name(), duration_s)?);
        }
        Ok(builder.build()?)
    }
}
