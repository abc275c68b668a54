//! Tells when files that were read have changed on disk, and have then been left alone for a moment.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::import::Sources;

/// An exporter writes in bursts, and often several files.
const QUIET: Duration = Duration::from_millis(200);
/// How often to look where the system will not tell.
const POLL: Duration = Duration::from_secs(1);

enum Message {
    Watch(Vec<Arc<Sources>>),
    Event(notify::Result<Event>),
    Stop,
}

pub(super) struct Watch(Sender<Message>);

impl Watch {
    /// `changed` is called on another thread.
    pub fn new(changed: impl Fn() + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        std::thread::spawn(move || {
            let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                // Our own reading is reported too.
                if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                    _ = events.send(Message::Event(event));
                }
            });
            let watcher = watcher.inspect_err(|error| log::info!("files will be polled: {error}")).ok();
            run(Folders { watcher, watched: BTreeSet::new(), names: HashSet::new() }, &messages, changed);
        });
        Self(sender)
    }

    /// Replaces what is watched. A change from before this call is told too.
    pub fn set(&self, sources: Vec<Arc<Sources>>) {
        _ = self.0.send(Message::Watch(sources));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.0.send(Message::Stop);
    }
}

fn run(mut folders: Folders, messages: &Receiver<Message>, changed: impl Fn()) {
    let (mut sources, mut look_at) = (Vec::new(), None::<Instant>);
    loop {
        if look_at.take_if(|at| *at <= Instant::now()).is_some() {
            // First, so that nothing falls between looking and watching.
            if !folders.watch(&sources) {
                look_at = Some(Instant::now() + POLL);
            }
            if sources.iter().any(|it| !it.changed().is_empty()) {
                changed();
            }
        }
        match messages.recv_timeout(look_at.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))) {
            Ok(Message::Watch(new)) => {
                sources = new;
                folders.watch(&sources);
            }
            Ok(Message::Event(Ok(event))) if !folders.is_about_sources(&event) => continue,
            Ok(Message::Event(_)) => {}
            Err(RecvTimeoutError::Timeout) => continue,
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
        }
        look_at = Some(Instant::now() + QUIET);
    }
}

/// Folders are watched rather than files, since a file that is replaced is another file.
struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// Of the files and of the folders above them, in lower case.
    names: HashSet<String>,
}

fn lower(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

impl Folders {
    /// Starts afresh, since a folder may have been replaced as well. Returns whether every one is watched.
    fn watch(&mut self, sources: &[Arc<Sources>]) -> bool {
        let written = sources.iter().flat_map(|it| it.paths());
        // A link changes along with what it leads to.
        let paths: Vec<PathBuf> =
            written.flat_map(|path| [std::path::absolute(&path), path.canonicalize()]).flatten().collect();
        self.names = paths.iter().flat_map(|path| path.iter().map(lower)).collect();
        let parents: BTreeSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
        let nearest = parents.iter().filter_map(|parent| parent.ancestors().find_map(|it| it.canonicalize().ok()));
        let old = std::mem::replace(&mut self.watched, nearest.collect());
        let Some(watcher) = &mut self.watcher else { return paths.is_empty() };
        old.iter().for_each(|folder| _ = watcher.unwatch(folder));
        self.watched.iter().filter(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_err()).count() == 0
    }

    fn is_about_sources(&self, event: &Event) -> bool {
        let mut names = event.paths.iter().filter_map(|path| path.file_name());
        event.need_rescan() || names.any(|name| self.names.contains(&lower(name)))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_way_of_replacing_a_file_is_told() {
        let root = tempfile::tempdir().unwrap();
        let (folder, other) = (root.path().join("out"), root.path().join("other"));
        let path = folder.join("a.glb");
        fs::create_dir(&folder).unwrap();
        let changes: [&dyn Fn() -> std::io::Result<()>; 6] = [
            &|| fs::write(&path, "made"),
            &|| fs::write(&path, "written over"),
            &|| fs::write(&other, "renamed").and_then(|()| fs::rename(&other, &path)),
            &|| fs::remove_dir_all(&folder),
            &|| fs::create_dir(&folder).and_then(|()| fs::write(&path, "back")),
            &|| fs::write(&path, "and again"),
        ];
        for change in changes {
            let (sender, told) = mpsc::channel();
            let (watch, sources) = (Watch::new(move || _ = sender.send(())), Sources::default());
            sources.note(&path);
            watch.set(vec![Arc::new(sources)]);
            assert!(told.recv_timeout(2 * QUIET).is_err(), "nothing has changed yet");
            change().unwrap();
            told.recv_timeout(Duration::from_secs(60)).unwrap();
        }
    }
}
