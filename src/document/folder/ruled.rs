//! A folder's files, each with what the folder's rules make of it.

use std::sync::Arc;

use super::listing::ListedFile;
use crate::document::error::Error;
use crate::document::origin::{Origin, real_path};
use crate::document::rules::{Rulebook, Target};

#[derive(Clone, Debug)]
pub(crate) struct RuledFile {
    pub listed: ListedFile,
    pub target: Arc<Target>,
}

impl RuledFile {
    pub fn alone(listed: ListedFile) -> Self {
        Self { target: Arc::new(Target::alone(Origin::file(&listed.path))), listed }
    }

    /// Without those that the rules ignore.
    pub fn all(files: &[ListedFile]) -> Result<Vec<Self>, Error> {
        let mut rulebook = Rulebook::default();
        let ruled = |file: &ListedFile| {
            Ok(rulebook.target_of(&file.path)?.map(|target| Self { listed: file.clone(), target: Arc::new(target) }))
        };
        files.iter().map(ruled).filter_map(Result::transpose).collect()
    }

    /// A text that changes if the file does, or its rules, or any file that it is checked with.
    pub(super) fn identity(&self) -> String {
        let ListedFile { path, bytes, modified } = &self.listed;
        let own = format!("{:?} {bytes} {modified:?}", real_path(path));
        if !self.target.has_rules() {
            return own;
        }
        let others =
            Vec::from_iter(self.target.files().iter().filter_map(|it| Some(ListedFile::new(it.located()?.to_owned()))));
        format!("{own} {:?} {others:?}", self.target)
    }
}
