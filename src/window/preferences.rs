//! What is remembered between runs, in `preferences.toml` in the user's configuration folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::document::write_atomically;
use crate::scene::Quality;
use crate::ui::Layout;

/// Raise this, and migrate in [`Store::open`], when a key changes its meaning. New keys only need a default.
const VERSION: i64 = 1;
const MOST_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    version: i64,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    /// In points.
    pub window_size: [f32; 2],
    pub fade_s: f64,
    /// `None` leaves it to the kind of adapter.
    pub quality: Option<Quality>,
    /// What older files have in place of `quality`.
    antialiasing: Option<bool>,
    /// The name of the graphics adapter that the user chose. `None` is the best.
    pub adapter: Option<String>,
    pub layout: Layout,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            recent: Vec::new(),
            window_size: [1280.0, 720.0],
            fade_s: 0.3,
            quality: None,
            antialiasing: None,
            adapter: None,
            layout: Layout::default(),
        }
    }
}

impl Preferences {
    /// A path that TOML cannot hold is left out.
    pub fn remember(&mut self, file: &Path) {
        if let Some(file) = std::path::absolute(file).ok().filter(|file| file.to_str().is_some()) {
            self.recent.retain(|other| *other != file);
            self.recent.insert(0, file);
            self.recent.truncate(MOST_RECENT);
        }
    }

    pub fn quality(&self) -> Option<Quality> {
        self.quality.or(self.antialiasing.map(|on| if on { Quality::High } else { Quality::Low }))
    }

    fn is_sound(&self) -> bool {
        let mut sizes = self.window_size.into_iter().chain(self.layout.sizes());
        sizes.all(|size| (0.0..=1e5).contains(&size)) && (0.0..=1e5).contains(&self.fade_s)
    }
}

/// Why the defaults are in use.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{}: these preferences are from a newer rigscope, and are left as they are", .0.display())]
    Newer(PathBuf),
    #[error("{}: your preferences were damaged, and were set aside here", .0.display())]
    SetAside(PathBuf),
    #[error("{}: it is damaged, and could not be set aside: {cause}", path.display())]
    Damaged { path: PathBuf, cause: std::io::Error },
}

/// Where preferences are saved; nowhere, if that could destroy something.
pub(super) struct Store(Option<PathBuf>);

impl Store {
    pub fn default_path() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "rigscope")?.config_dir().join("preferences.toml"))
    }

    /// Also returns a notice if the file could not be used. A damaged one is set aside, and a newer one left alone.
    pub fn open(path: Option<PathBuf>) -> (Self, Preferences, Option<Error>) {
        let defaults = |store: Option<PathBuf>, notice: Option<Error>| (Self(store), Preferences::default(), notice);
        let Some(path) = path else { return defaults(None, None) };
        let text = match std::fs::read(&path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) if error.kind() == ErrorKind::NotFound => return defaults(Some(path), None),
            Err(cause) => return defaults(None, Some(Error::Unreadable { path, cause })),
        };
        let version = text.parse::<toml::Table>().ok().and_then(|table| table.get("version")?.as_integer());
        if version.is_some_and(|version| version > VERSION) {
            return defaults(None, Some(Error::Newer(path)));
        }
        if let Some(preferences) = toml::from_str::<Preferences>(&text).ok().filter(Preferences::is_sound) {
            return (Self(Some(path)), preferences, None);
        }
        let aside = path.with_extension("toml.damaged");
        match std::fs::rename(&path, &aside) {
            Ok(()) => defaults(Some(path), Some(Error::SetAside(aside))),
            Err(cause) => defaults(None, Some(Error::Damaged { path, cause })),
        }
    }

    pub fn save(&self, preferences: &Preferences) -> std::io::Result<()> {
        let Some(path) = &self.0 else { return Ok(()) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        write_atomically(path, toml::to_string(preferences).map_err(std::io::Error::other)?.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(text: &str) -> (tempfile::TempDir, PathBuf, (Store, Preferences, Option<Error>)) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("preferences.toml");
        std::fs::write(&path, text).unwrap();
        (folder, path.clone(), Store::open(Some(path)))
    }

    #[test]
    fn version_1_opens_whole_and_survives_saving() {
        let text = "version = 1\nrecent = ['/a/b.glb']\nwindow_size = [900.0, 600.0]\nfade_s = 0.5\nantialiasing = true\n\
            [layout]\nleft_width = 201.0\nright_width = 302.0\nclips_height = 203.0\nmix_height = 204.0\ncurves_height = 205.0\nruler_in_seconds = true\nlight_theme = true\n";
        let (_folder, path, (store, preferences, notice)) = open(text);
        assert!(notice.is_none());
        store.save(&preferences).unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap().parse::<toml::Table>().unwrap(), text.parse().unwrap());
    }

    #[test]
    fn a_quality_wins_over_the_older_switch_for_anti_aliasing() {
        let quality = |text| open(text).2.1.quality();
        assert_eq!(quality("version = 1"), None);
        assert_eq!(quality("antialiasing = false"), Some(Quality::Low));
        assert_eq!(quality("antialiasing = true"), Some(Quality::High));
        assert_eq!(quality("antialiasing = true\nquality = 'medium'"), Some(Quality::Medium));
    }

    #[test]
    fn a_file_from_before_a_key_was_added_opens() {
        let (_folder, _, (_, preferences, notice)) = open("version = 1\n[layout]\nmix_height = 204.0\n");
        assert!(notice.is_none());
        assert_eq!(preferences.layout.sizes()[3..], [204.0, Layout::default().sizes()[4]]);
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_a_newer_one_is_never_overwritten() {
        for damaged in ["recent = [", "fade_s = nan"] {
            let (_folder, path, (_, preferences, notice)) = open(damaged);
            assert!(preferences == Preferences::default() && notice.is_some());
            assert_eq!(std::fs::read_to_string(path.with_extension("toml.damaged")).unwrap(), damaged);
        }
        let (_folder, path, (store, preferences, notice)) = open("version = 2\nrecent = 7");
        store.save(&preferences).unwrap();
        assert!(notice.unwrap().to_string().contains("newer"));
        assert_eq!(std::fs::read_to_string(path).unwrap(), "version = 2\nrecent = 7");
    }

    #[test]
    fn a_reopened_file_moves_to_the_front_of_a_short_list() {
        let mut preferences = Preferences::default();
        (0..20).chain([15]).for_each(|number| preferences.remember(Path::new(&format!("{number}.glb"))));
        let stems: Vec<_> = preferences.recent.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()).collect();
        assert_eq!(stems, ["15", "19", "18", "17", "16", "14", "13", "12", "11", "10"]);
    }
}
