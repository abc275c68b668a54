//! Reads a document's files again once they have changed on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Cut, Document, Error, File, Origin, remap};
use crate::import::{Options, Progress, Sources};
use crate::model::escape_controls;

/// The setup file as it was when it was opened or saved, and what it was opened with.
#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    pub(super) sources: Arc<Sources>,
    added: Vec<Origin>,
    options: Options,
}

impl Opening {
    pub fn new(path: &Path, added: &[Origin], options: &Options) -> Self {
        let sources = Sources::default();
        sources.note(path);
        Self { sources: Arc::new(sources), added: added.to_vec(), options: options.clone() }
    }
}

/// What to read again.
pub(crate) struct Reload {
    pub document: Document,
    /// The cuts to make in the new model.
    pub cuts: Vec<Cut>,
    /// Whether there are edits that reading the setup file would lose.
    pub edited: bool,
    /// Whether files that seem the same are read too.
    pub everything: bool,
}

pub(crate) struct Reloaded {
    pub document: Document,
    /// Whether it came from the setup file. If not, only its files, model and cuts are new.
    pub whole: bool,
    /// Whether the setup file has changed, and was not read.
    pub passed_over: bool,
    /// What changed, such as "skin.png" or "hero.gltf and 2 more".
    pub title: String,
}

impl Reload {
    /// `None` if nothing has changed. `tried` gets every file concerned as it was found, so that after a failure the
    /// next change can be told.
    pub fn run(&self, tried: &mut Vec<Arc<Sources>>, progress: &Progress) -> Result<Option<Reloaded>, Error> {
        let old = &self.document;
        let (renewed, changes): (Vec<_>, Vec<_>) = old.sources().iter().map(|it| it.renewed()).unzip();
        tried.extend(renewed.into_iter().map(Arc::new));
        let changed = changes.concat();
        if changed.is_empty() && !self.everything {
            return Ok(None);
        }
        let title = if self.everything { old.title() } else { title(&changed) };
        let setup_changed = !changes[0].is_empty();
        let setup = old.path.clone().filter(|_| !self.edited && setup_changed);
        let document = if let Some(path) = &setup {
            let origins = [&[Origin::File(path.clone())], &old.opening.added[..]].concat();
            Document::open_with(&origins, &old.opening.options, progress)?
        } else {
            let stale = changes[1..].iter().map(|paths| self.everything || !paths.is_empty());
            let sources: Vec<Option<Arc<Sources>>> = stale.map(|stale| stale.then(Arc::default)).collect();
            let opening = Opening { sources: tried[0].clone(), ..old.opening.clone() };
            tried.extend(sources.iter().flatten().cloned());
            let read = |(file, sources): (&File, Option<Arc<Sources>>)| match sources {
                Some(sources) => file.read_again(sources, progress),
                None => Ok(file.clone()),
            };
            let files: Vec<Result<File, Error>> = old.files.par_iter().zip(sources).map(read).collect();
            let files = files.into_iter().collect::<Result<Vec<File>, Error>>()?;
            Document { opening, ..old.remade(files, &self.cuts)? }
        };
        // Import puts grey in place of a half-written texture, which is worse than the one on show.
        let fault =
            |path: &PathBuf| Some(Error::new(path, document.files.iter().find_map(|it| it.sources.fault_of(path))?));
        if let Some(error) = changed.iter().filter(|_| !self.everything).find_map(fault) {
            return Err(error);
        }
        Ok(Some(Reloaded { document, whole: setup.is_some(), passed_over: setup_changed && self.edited, title }))
    }
}

fn title(changed: &[PathBuf]) -> String {
    let mut names: Vec<String> = changed.iter().map(|path| Origin::File(path.clone()).title()).collect();
    names.sort();
    names.dedup();
    match names.as_slice() {
        [first, _, _, ..] => format!("{first} and {} more", names.len() - 1),
        few => few.join(" and "),
    }
}

impl Document {
    /// What it was made from: the setup file, if any, and then each of its files.
    pub fn sources(&self) -> Vec<Arc<Sources>> {
        [&self.opening.sources].into_iter().chain(self.files.iter().map(|file| &file.sources)).cloned().collect()
    }

    /// This setup on the model of `new`, and the things that it names and that model lacks.
    pub fn onto(&self, new: &Self) -> (Self, Vec<String>) {
        let (setup, mut lost) = remap::setup(self, new);
        let unmade = self.cuts.iter().filter(|cut| !new.cuts.contains(cut));
        lost.extend(unmade.map(|cut| format!("the frames of the cut \"{}\"", cut.name)));
        (Self { setup, settings: self.settings, ..new.clone() }, lost.iter().map(|it| escape_controls(it)).collect())
    }

    /// Itself with those of `fresh` in place of their earlier reads. It shares the model of `current` if it can.
    pub fn refreshed(self, fresh: &[File], current: &Self) -> Result<Self, Error> {
        let latest = |file: &File| {
            let again = fresh.iter().find(|it| it.is_read_of(file)).unwrap_or(file);
            File { attach: file.attach, retarget: file.retarget.clone(), ..again.clone() }
        };
        let files: Vec<File> = self.files.iter().map(latest).collect();
        if files == current.files && self.cuts == current.cuts {
            Ok(self.onto(current).0)
        } else if files == self.files {
            Ok(self)
        } else {
            self.with_files(files)
        }
    }
}
