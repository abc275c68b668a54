//! The work of opening: finding unsaved edits from an earlier run, reading the files and building them.

use std::path::PathBuf;
use std::sync::Arc;

use super::editor::Editor;
use crate::document::rules::Target;
use crate::document::{Document, Draft, DraftFolder, Error, Lost, Opening, Origin, Orphan, SampleSetup};
use crate::import::{Options, Progress};

#[derive(Clone, Debug)]
pub(crate) enum ToOpen {
    /// What the program was started with. With no files, that is the newest unsaved edits, or else the sample.
    Arguments(Vec<PathBuf>, Box<Options>),
    Files(Vec<PathBuf>),
    /// One of the browser's files, with what the folder's rules make of it.
    Browsed(PathBuf, Arc<Target>),
    Sample,
    SampleSetup(SampleSetup),
    /// Another try, now that the user has pointed to a file that was lost.
    Again(Box<Self>, Lost, PathBuf),
}

/// What became of unsaved edits from an earlier run.
#[derive(Debug)]
pub(crate) enum Recovered {
    Nothing,
    Restored(Box<Draft>),
    /// The files were opened without them. They are still on disk.
    Failed {
        title: String,
        error: Error,
    },
    /// There are some, but to another file.
    Waiting {
        title: String,
    },
}

/// In the window, a clip is there to be seen, so one with no stated rate gets a rate that can be watched.
pub(super) fn for_watching(options: Options) -> Options {
    Options { watchable: true, ..options }
}

impl ToOpen {
    /// The folder that it names in place of a file, if it does.
    pub fn folder(&self) -> Option<&PathBuf> {
        let (Self::Arguments(paths, _) | Self::Files(paths)) = self else { return None };
        paths.first().filter(|path| path.is_dir())
    }

    pub fn title(&self) -> String {
        match self {
            Self::Arguments(paths, _) | Self::Files(paths) if !paths.is_empty() => Origin::file(&paths[0]).title(),
            Self::Browsed(path, _) => Origin::file(path).title(),
            Self::Again(first_try, ..) => first_try.title(),
            _ => Origin::Sample.title(),
        }
    }

    pub(super) fn open(self, drafts: Option<&DraftFolder>, progress: &Progress) -> Result<(Editor, Recovered), Error> {
        self.open_with(Vec::new(), drafts, progress)
    }

    fn open_with(
        self,
        mut found: Vec<(Lost, PathBuf)>,
        drafts: Option<&DraftFolder>,
        progress: &Progress,
    ) -> Result<(Editor, Recovered), Error> {
        let is_start = matches!(self, Self::Arguments(..));
        let ruled = if let Self::Browsed(_, target) = &self { Some(target.clone()) } else { None };
        let (paths, options, drafts) = match self {
            Self::Arguments(paths, options) => (paths, *options, drafts),
            Self::Files(paths) => (paths, Options::default(), drafts),
            Self::Browsed(_, target) => (
                target.files().iter().filter_map(Origin::path).map(PathBuf::from).collect(),
                Options::default(),
                drafts,
            ),
            Self::Sample => (Vec::new(), Options::default(), None),
            Self::SampleSetup(which) => {
                return Ok((built(Opening::of_sample_setup(which)?, "", progress)?, Recovered::Nothing));
            }
            Self::Again(earlier, lost, path) => {
                found.insert(0, (lost, path));
                return earlier.open_with(found, drafts, progress);
            }
        };
        let (mut origins, options): (Vec<Origin>, _) =
            (paths.iter().map(Origin::file).collect(), for_watching(options));
        let mut recovered = Recovered::Nothing;
        for orphan in drafts.iter().flat_map(|drafts| drafts.orphans(paths.first().map(PathBuf::as_path))) {
            let title = orphan.title().to_owned();
            match restore(orphan, &origins, &options, progress) {
                Ok((editor, draft)) => return Ok((editor, Recovered::Restored(Box::new(draft)))),
                Err(error) if matches!(recovered, Recovered::Nothing) => recovered = Recovered::Failed { title, error },
                Err(error) => log::info!("older edits to {title} were not restored either: {error}"),
            }
        }
        if is_start
            && matches!(recovered, Recovered::Nothing)
            && let Some(other) = drafts.and_then(|drafts| drafts.orphans(None).next())
        {
            recovered = Recovered::Waiting { title: other.title().to_owned() };
        }
        origins.extend(origins.is_empty().then_some(Origin::Sample));
        let opening = match ruled {
            Some(target) if found.is_empty() => target.opening(&options, progress)?,
            _ => Opening::of_readable_files(&origins, &options, &found, progress)?,
        };
        Ok((built(opening, "what was given with the setup", progress)?, recovered))
    }
}

/// The draft's recipe, with the options and the further files that were named this time.
fn restore(orphan: Orphan, named: &[Origin], options: &Options, progress: &Progress) -> Result<(Editor, Draft), Error> {
    let (mut opening, draft) = orphan.restore()?;
    opening.override_options(options);
    let is_new = |origin: &&Origin| opening.recipe.rig.files.iter().all(|file| file.origin != **origin);
    let added: Vec<Origin> = named.iter().skip(1).filter(is_new).cloned().collect();
    opening.add(&added, options, progress)?;
    Ok((built(opening, "restoring unsaved edits", progress)?, draft))
}

fn built(mut opening: Opening, step: &'static str, progress: &Progress) -> Result<Editor, Error> {
    let document: Document = opening.build(progress)?;
    Ok(Editor::new(opening, document, step))
}
