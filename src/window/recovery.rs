//! Keeps unsaved edits on disk, so that they come back after a crash or a kill.
//!
//! A draft is an ordinary setup file beside a lock file, which its window holds for as long as it lives. So a draft whose
//! lock can be taken has been orphaned.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::document::{self, Document, Origin, write_atomically};
use crate::import::{Options, Progress};

/// A drag changes the setup on every frame, and is written this often.
const INTERVAL: Duration = Duration::from_millis(500);

/// A draft's first line, as a comment.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct About {
    title: String,
    /// The file that was opened.
    main: Option<PathBuf>,
    /// The setup file that it would have been saved to.
    setup: Option<PathBuf>,
}

pub(super) struct Draft {
    path: PathBuf,
    about: About,
    lock: File,
}

impl Draft {
    /// `None` if another window holds it.
    fn claim(path: PathBuf) -> io::Result<Option<Self>> {
        let lock = File::options().append(true).create(true).open(path.with_extension("lock"))?;
        Ok(lock.try_lock().is_ok().then(|| Self { path, about: About::default(), lock }))
    }

    pub fn title(&self) -> &str {
        &self.about.title
    }

    /// One that does not open is set aside, so that it is neither lost nor in the way.
    pub fn open(&self, progress: &Progress) -> Result<Document, document::Error> {
        let opened = Document::open_with(&[Origin::File(self.path.clone())], &Options::default(), progress);
        let aside = self.path.with_extension("toml.kept");
        match opened {
            Ok(document) => Ok(document.belonging_to(self.about.setup.clone())),
            Err(error) if progress.report("", 0.0).is_ok() && std::fs::rename(&self.path, &aside).is_ok() => {
                let cause = format!("your unsaved edits are set aside in this setup, which did not open ({error})");
                Err(document::Error::new(&aside, cause))
            }
            Err(error) => Err(error),
        }
    }

    fn discard(self) {
        _ = std::fs::remove_file(&self.path);
        drop(self.lock);
        _ = std::fs::remove_file(self.path.with_extension("lock"));
    }
}

pub(super) struct Recovery {
    folder: Option<PathBuf>,
    own: Option<Draft>,
    /// What was last written or tried, and when.
    written: Option<(Document, Instant)>,
}

impl Recovery {
    pub fn default_folder() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "rigscope")?.data_local_dir().join("unsaved"))
    }

    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, own: None, written: None }
    }

    /// The newest orphaned draft of this file, or with none of any file.
    pub fn orphan(&self, file: Option<&Path>) -> Option<Draft> {
        let entries = self.folder.as_ref()?.read_dir().ok()?.flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries.filter(|path| document::is_setup(path)).collect();
        paths.sort();
        paths.into_iter().rev().find_map(|path| {
            let text = std::fs::read_to_string(&path).ok()?;
            let about: About = serde_json::from_str(text.lines().next()?.strip_prefix("# ")?).ok()?;
            let wanted = file.is_none_or(|file| about.main.is_some() && about.main == file.canonicalize().ok());
            Some(Draft { about, ..wanted.then(|| Draft::claim(path).ok()?).flatten()? })
        })
    }

    /// Goes on in a draft that has been opened again.
    pub fn adopt(&mut self, draft: Draft) {
        self.forget();
        self.own = Some(draft);
    }

    pub fn forget(&mut self) {
        self.own.take().into_iter().for_each(Draft::discard);
        self.written = None;
    }

    /// Writes a document with unsaved edits if it has changed. If that is too soon, returns when to ask again.
    pub fn keep(&mut self, document: &Document, at_once: bool) -> Result<Option<Instant>, String> {
        match &self.written {
            Some((written, _)) if written.saves_as(document) => return Ok(None),
            Some((_, then)) if !at_once && then.elapsed() < INTERVAL => return Ok(Some(*then + INTERVAL)),
            _ => self.written = Some((document.clone(), Instant::now())),
        }
        let draft = match self.own.take() {
            Some(draft) => draft,
            None => self.new_draft().map_err(|error| error.to_string())?,
        };
        let path = &self.own.insert(draft).path;
        let real = |path: Option<&Path>| path.and_then(|path| path.canonicalize().ok());
        let about =
            About { title: document.title(), main: real(document.main_path()), setup: real(document.path.as_deref()) };
        let text =
            format!("# {}\n{}", serde_json::to_string(&about).map_err(|it| it.to_string())?, document.text(path)?);
        write_atomically(path, text.as_bytes()).map(|()| None).map_err(|error| error.to_string())
    }

    fn new_draft(&self) -> io::Result<Draft> {
        let folder = self.folder.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        std::fs::create_dir_all(folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let draft = Draft::claim(folder.join(format!("{now}-{}.toml", std::process::id())))?;
        draft.ok_or_else(|| io::Error::other("its folder has no file locks"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anim::Marker;
    use crate::model::ClipId;

    /// A window that has edited `fox.glb`, in a folder that also holds the drafts.
    fn editing() -> (tempfile::TempDir, Recovery, Document) {
        let folder = tempfile::tempdir().unwrap();
        let model = folder.path().join("fox.glb");
        std::fs::write(&model, include_bytes!("../../assets/sample.glb")).unwrap();
        let mut document = Document::open(&[Origin::File(model)], &Progress::default()).unwrap();
        document.setup.markers.push(Marker::new(ClipId(1), "step", 0.25));
        let mut window = next_window(&folder);
        assert_eq!(window.keep(&document, false), Ok(None));
        (folder, window, document)
    }

    fn next_window(folder: &tempfile::TempDir) -> Recovery {
        Recovery::new(Some(folder.path().join("unsaved")))
    }

    #[test]
    fn edits_come_back_once_their_window_is_gone_and_not_once_they_are_dealt_with() {
        let (folder, mut window, mut document) = editing();
        document.setup.markers[0].time_s = 0.5;
        window.keep(&document, true).unwrap();
        let mut next = next_window(&folder);
        assert!(next.orphan(None).is_none());
        drop(window);

        assert!(next.orphan(Some(folder.path())).is_none());
        let draft = next.orphan(Some(&folder.path().join("fox.glb"))).unwrap();
        let restored = draft.open(&Progress::default()).unwrap();
        assert_eq!((&restored.setup, restored.title().as_str(), &restored.path), (&document.setup, "fox.glb", &None));
        next.adopt(draft);
        next.forget();
        assert_eq!(folder.path().join("unsaved").read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_draft_whose_model_is_gone_is_set_aside() {
        let (folder, window, _) = editing();
        drop(window);
        std::fs::remove_file(folder.path().join("fox.glb")).unwrap();
        let draft = next_window(&folder).orphan(None).unwrap();
        let message = draft.open(&Progress::default()).unwrap_err().to_string();
        assert!(message.contains("toml.kept") && message.contains("no such file"), "{message}");
        assert!(std::fs::read_to_string(draft.path.with_extension("toml.kept")).unwrap().contains("step"));
        drop(draft);
        assert!(next_window(&folder).orphan(None).is_none());
    }
}
