//! The network shares that a setup may name: those from which the user has put a file into one.
//!
//! On Windows, merely asking whether a file on a share exists sends the user's credentials to its host. So a stranger's setup
//! must not lead to one, while the user's own has to.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::document::atomic::write_atomically;

/// A file with one share on each line.
pub(super) struct Shares(Option<PathBuf>);

impl Shares {
    pub fn of_user() -> Self {
        Self(directories::ProjectDirs::from("", "", "rigscope").map(|it| it.data_local_dir().join("shares.txt")))
    }

    fn listed(&self) -> String {
        self.0.as_ref().and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default()
    }

    pub fn has(&self, path: &str) -> bool {
        share_of(path).is_some_and(|share| self.listed().lines().any(|line| line == share))
    }

    /// A path that is on no share adds nothing.
    pub fn add(&self, path: &str) {
        let Some((share, file)) = share_of(path).filter(|_| !self.has(path)).zip(self.0.as_ref()) else { return };
        let folder = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        if let Err(error) = folder.and_then(|()| write_atomically(file, (self.listed() + &share + "\n").as_bytes())) {
            log::warn!("the share {share} could not be noted in {}: {error}", file.display());
        }
    }
}

/// Such as `//host/share`, in lower case.
fn share_of(path: &str) -> Option<String> {
    let forward = path.replace('\\', "/").to_lowercase();
    let mut steps = forward.strip_prefix("//")?.split('/');
    Some(format!("//{}/{}", steps.next().filter(|host| !["?", "."].contains(host))?, steps.next()?))
}

/// Windows' long forms `\\?\C:\a` and `\\?\UNC\host\share`, as they are usually written.
pub(super) fn without_verbatim_prefix(path: &str) -> Cow<'_, str> {
    match path.strip_prefix(r"\\?\") {
        Some(rest) if matches!(rest.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic()) => rest.into(),
        Some(rest) => rest.strip_prefix(r"UNC\").map_or(path.into(), |share| format!(r"\\{share}").into()),
        None => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_share_that_was_added_is_known_however_it_is_spelt() {
        let folder = tempfile::tempdir().unwrap();
        let shares = Shares(Some(folder.path().join("new/shares.txt")));
        for path in
            [r"C:\art\hero.fbx", r"\\.\pipe\a", &without_verbatim_prefix(r"\\?\UNC\Studio.invalid\Art\hero.fbx")]
        {
            shares.add(path);
        }
        assert_eq!(shares.listed(), "//studio.invalid/art\n");
        assert!(shares.has("//studio.invalid/ART/clips/run.fbx") && !shares.has("//studio.invalid/other/run.fbx"));
        assert_eq!(without_verbatim_prefix(r"\\?\C:\art\hero.fbx"), r"C:\art\hero.fbx");
    }
}
