//! Unsaved recipes on disk, so that they come back after a crash or a kill.
//!
//! A draft is a setup file with one line of JSON in front, as a comment. It lies beside a lock file, which its window
//! holds for as long as it lives. So a draft whose lock can be taken has been orphaned.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::atomic::write_atomically;
use super::error::{Error, Fault};
use super::opening::Opening;
use super::origin::real_path;
use super::recipe::{self, Recipe, Rig};
use super::resolve::Document;
use super::setup_file::{self, Parsed, SetupFile, is_setup};
use crate::import::Options;

/// A draft's first line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct About {
    title: String,
    /// The file that was opened.
    main: Option<PathBuf>,
    /// The setup file that it would have been saved to.
    setup: Option<PathBuf>,
    /// That file as it was last read or written, to tell whether another program has changed it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    setup_text: Option<String>,
}

/// Where the drafts of all windows are.
#[derive(Clone, Debug)]
pub(crate) struct DraftFolder(pub PathBuf);

impl DraftFolder {
    pub fn of_user() -> Option<Self> {
        Some(Self(directories::ProjectDirs::from("", "", "rigscope")?.data_local_dir().join("unsaved")))
    }

    pub fn new_draft(&self) -> Result<Draft, Error> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = self.0.join(format!("{now}-{}.toml", std::process::id()));
        std::fs::create_dir_all(&self.0).and_then(|()| Draft::claim(path)).map_err(|error| Error::new(&self.0, error))
    }

    /// The orphaned drafts of this file, or with `None` of any file, newest first.
    pub fn orphans(&self, file: Option<&Path>) -> impl Iterator<Item = Orphan> {
        let entries = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries.filter(|path| is_setup(path)).collect();
        paths.sort();
        let wanted = file.map(real_path);
        paths.into_iter().rev().filter_map(move |path| {
            let text = std::fs::read_to_string(&path).ok()?;
            let header = text.lines().next()?;
            let about: About = serde_json::from_str(header.strip_prefix("# ")?).ok()?;
            let parsed = Parsed::new(&text[header.len()..], &path);
            // A draft that was written while its model was away has only its own list of files to go by.
            let model = parsed.as_ref().ok().and_then(|parsed| parsed.recipe.rig.files[0].origin.path());
            let main = about.main.as_deref().or(model).map(real_path);
            if wanted.is_some() && wanted != main {
                return None;
            }
            Some(Orphan { draft: Draft::claim(path).ok()?, about, parsed })
        })
    }
}

/// One window's draft. Dropping it leaves it on disk, as an orphan.
#[derive(Debug)]
pub(crate) struct Draft {
    path: PathBuf,
    /// Held, and never read.
    _lock: File,
    /// What to write next. It stays locked during a write, so a write never lands after the draft was discarded.
    pending: Mutex<Option<(About, Recipe)>>,
}

impl Draft {
    /// Fails if another window holds it.
    fn claim(path: PathBuf) -> io::Result<Self> {
        let lock = File::options().append(true).create(true).open(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, _lock: lock, pending: Mutex::default() })
    }

    fn pending(&self) -> MutexGuard<'_, Option<(About, Recipe)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets what [`Self::flush`] will write. `document` says what is open, and `setup` is its file.
    pub fn set(&self, recipe: &Recipe, document: &Document, setup: Option<&SetupFile>) {
        // JSON cannot hold a path that is not Unicode.
        let real = |path: Option<&Path>| path.map(real_path).filter(|path| path.to_str().is_some());
        let about = About {
            title: document.title(),
            main: real(document.main_path()),
            setup: real(document.setup_path.as_deref()),
            setup_text: setup.and_then(|setup| setup.text.clone()),
        };
        *self.pending() = Some((about, recipe.clone()));
    }

    /// Waits for the disk, so call it on a thread that may.
    pub fn flush(&self) -> Result<(), Error> {
        let mut pending = self.pending();
        let Some((about, recipe)) = pending.take() else { return Ok(()) };
        let header = serde_json::to_string(&about).map_err(|error| Error::new(&self.path, io::Error::from(error)))?;
        let text = format!("# {header}\n{}", setup_file::text_of(&recipe, &self.path, None)?);
        write_atomically(&self.path, text.as_bytes()).map_err(|error| Error::new(&self.path, error))
    }

    pub fn discard(&self) -> Result<(), Error> {
        let mut pending = self.pending();
        *pending = None;
        for path in [self.path.clone(), self.path.with_extension("lock")] {
            match std::fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::new(&path, error)),
                _ => {}
            }
        }
        Ok(())
    }
}

/// A draft whose window is gone, claimed by this one for as long as it is held.
#[derive(Debug)]
pub(crate) struct Orphan {
    draft: Draft,
    about: About,
    parsed: Result<Parsed, Error>,
}

impl Orphan {
    pub fn title(&self) -> &str {
        &self.about.title
    }

    /// Only a draft that is itself damaged is set aside, so that it is neither lost nor in the way. One whose files
    /// cannot be read just now stays where it is.
    pub fn restore(self) -> Result<(Opening, Draft), Error> {
        let Self { draft, about, parsed } = self;
        let recipe = match parsed {
            Ok(parsed) => parsed.recipe,
            Err(error) => {
                let aside = draft.path.with_extension("toml.kept");
                std::fs::rename(&draft.path, &aside).map_err(|cause| Error::new(&draft.path, cause))?;
                draft.discard()?;
                return Err(Error::new(&aside, Fault::DraftSetAside(Box::new(error))));
            }
        };
        let setup = about.setup.map(|path| SetupFile { path, text: about.setup_text });
        // How the model was first read is not known, so every choice about that counts as an edit.
        let bare_model = || {
            let files = vec![recipe::File::new(recipe.rig.files[0].origin.clone(), &Options::default())];
            Recipe { rig: Rig { files, ..Rig::default() }, ..Recipe::default() }
        };
        let saved = setup.as_ref().and_then(SetupFile::recipe).unwrap_or_else(bare_model);
        Ok((Opening { recipe, saved, setup, ..Opening::default() }, draft))
    }
}
