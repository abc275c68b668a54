//! The model files of a document.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Error, JointNames, is_setup};
use crate::import::{self, Options, Progress, Sources};
use crate::model::{Model, escape_controls};

const SAMPLE: &[u8] = include_bytes!("../../assets/sample.glb");

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The character that is built in.
    Sample,
    File(PathBuf),
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// A short name to show.
    pub fn title(&self) -> String {
        let name = |path: &Path| escape_controls(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
        self.path().map_or("Sample fox".to_owned(), name)
    }

    fn is_archive(&self) -> bool {
        let extension = self.path().and_then(Path::extension).unwrap_or_default();
        ["s3d", "wld"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// The file's name without its extension.
    pub(super) fn stem(&self) -> String {
        self.path().and_then(Path::file_stem).map_or("sample".to_owned(), |stem| stem.to_string_lossy().into_owned())
    }
}

/// One imported file, as it is on its own.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub origin: Origin,
    pub model: Arc<Model>,
    /// Whether the user asked for an added file's meshes too.
    pub attach: bool,
    /// If an added file's clips are retargeted rather than bound by name, the joints that the user chose.
    pub retarget: Option<JointNames>,
    pub options: Options,
    /// What was read for it.
    pub(super) sources: Arc<Sources>,
    /// Tells this entry from all others, and stays the same when it is read again with other options.
    pub(super) serial: usize,
}

/// A file to import.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub origin: Origin,
    pub options: Options,
    pub attach: bool,
    pub retarget: Option<JointNames>,
    /// The entry that it stands for, which is not read again unless the options differ.
    was: Option<File>,
}

impl Wanted {
    pub fn new(origin: Origin, options: &Options) -> Self {
        Self { origin, options: options.clone(), attach: false, retarget: None, was: None }
    }

    fn load(self, mut sources: Arc<Sources>, progress: &Progress) -> Result<File, Error> {
        static SERIALS: AtomicUsize = AtomicUsize::new(0);
        let Self { origin, mut options, attach, retarget, was } = self;
        let serial = was.as_ref().map_or_else(|| SERIALS.fetch_add(1, Ordering::Relaxed), |was| was.serial);
        let model = match (was.filter(|was| was.options == options), &origin) {
            (Some(same), _) => {
                sources = same.sources;
                same.model
            }
            (None, Origin::Sample) => Arc::new(import::from_bytes(SAMPLE)?),
            (None, Origin::File(path)) if is_setup(path) => {
                return Err(Error::new(path, "a setup can only be the first file"));
            }
            (None, Origin::File(path)) => Arc::new(import::open_noting(path, &options, progress, &sources)?),
        };
        // What import chose by itself is written down, so that a saved setup means the same to the commands and later on.
        let choices = &model.choices;
        let guessed = std::mem::take(&mut options.watchable) && choices.stated_tick_rate.is_none();
        options.tick_rate = choices.tick_rate.filter(|_| guessed || options.tick_rate.is_some());
        options.model.clone_from(&choices.model.chosen);
        Ok(File { origin, model, attach, retarget, options, sources, serial })
    }
}

/// The same import, used in the same way.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model) && self.attach == other.attach && self.retarget == other.retarget
    }
}

impl File {
    pub fn wanted(&self) -> Wanted {
        Wanted {
            origin: self.origin.clone(),
            options: self.options.clone(),
            attach: self.attach,
            retarget: self.retarget.clone(),
            was: Some(self.clone()),
        }
    }

    /// The same entry, as its file is now.
    pub(super) fn read_again(&self, sources: Arc<Sources>, progress: &Progress) -> Result<Self, Error> {
        let Self { model, sources, .. } = Wanted { was: None, ..self.wanted() }.load(sources, progress)?;
        Ok(Self { model, sources, ..self.clone() })
    }

    /// Whether both are the same entry read in the same way, though perhaps at different times.
    pub fn is_read_of(&self, other: &Self) -> bool {
        self.serial == other.serial && self.options == other.options
    }

    /// Imports a document's files side by side. Of several failures, the first is told, with its place in the list.
    ///
    /// An archive added to an archive is no file of its own, but a place for the first to find donors in.
    pub fn load(wanted: Vec<Wanted>, progress: &Progress) -> Result<Vec<Self>, (usize, Error)> {
        let lends = wanted.first().is_some_and(|first| first.origin.is_archive());
        let (lenders, mut own): (Vec<_>, Vec<_>) =
            wanted.into_iter().enumerate().partition(|(at, it)| lends && *at > 0 && it.origin.is_archive());
        for path in lenders.iter().filter_map(|(_, lender)| lender.origin.path()) {
            let archives = &mut own[0].1.options.archives;
            archives.extend((!archives.iter().any(|known| known == path)).then(|| path.to_owned()));
        }
        let loaded: Vec<_> = own
            .into_par_iter()
            .map(|(at, wanted)| wanted.load(Arc::default(), progress).map_err(|error| (at, error)))
            .collect();
        loaded.into_iter().collect()
    }

    #[cfg(test)]
    pub fn load_all(origins: &[Origin], progress: &Progress) -> Result<Vec<Self>, (usize, Error)> {
        Self::load(origins.iter().map(|origin| Wanted::new(origin.clone(), &Options::default())).collect(), progress)
    }
}
