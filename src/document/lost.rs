//! Files that are not where a setup or a model says, and pointing the recipe to where the user found them.

use std::path::{Path, PathBuf};

use super::error::{Error, Fault};
use super::origin::{FileKey, Origin, file_title};
use super::recipe::Recipe;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lost {
    pub file: Origin,
    /// The texture, buffer or material library that the file lacks, as it names it. `None` if the file itself is gone.
    pub sought: Option<String>,
}

impl Lost {
    /// What the user could point to, to mend this error.
    pub fn behind(error: &Error) -> Option<Self> {
        match error {
            Error::File { fault: Fault::Listed { error, .. }, .. } => Self::behind(error),
            Error::File { .. } => None,
            Error::Import(error) => {
                let (path, sought) = (error.file()?, error.sought().map(str::to_owned));
                (sought.is_some() || !path.exists()).then(|| Self { file: Origin::file(path), sought })
            }
        }
    }

    /// The name of the file to look for.
    pub fn title(&self) -> String {
        self.sought.as_ref().map_or_else(|| self.file.title(), |it| file_title(Path::new(&it.replace('\\', "/"))))
    }
}

impl Recipe {
    /// A file that has moved keeps its choices, and whatever uses its clips follows it.
    pub(super) fn locate(&mut self, lost: &Lost, found: &Path) {
        let (found, keys_before) = (Origin::file(found), self.rig.file_keys());
        for file in self.rig.files.iter_mut().filter(|file| file.origin == lost.file) {
            match &lost.sought {
                Some(sought) => {
                    file.options.located.extend(found.located().map(|it| (sought.clone(), PathBuf::from(it))))
                }
                None => file.origin = found.clone(),
            }
        }
        let moves: Vec<(FileKey, FileKey)> = keys_before.into_iter().zip(self.rig.file_keys()).collect();
        self.retain_clips(|clip| {
            if let Some((_, after)) = moves.iter().find(|(before, _)| Some(before) == clip.file.as_ref()) {
                clip.file = Some(after.clone());
            }
            true
        });
    }
}
