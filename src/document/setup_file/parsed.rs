//! A recipe with the text that it came from, so that a later failure can be given its line.

use std::path::{Path, PathBuf};

use super::read::{Places, read};
use crate::anim::{Mixer, Wait};
use crate::document::error::{Error, Fault};
use crate::document::origin::Origin;
use crate::document::problem::Problem;
use crate::document::recipe::Recipe;
use crate::document::resolve::Document;
use crate::document::toml_table::{Mistake, line_at};

#[derive(Debug)]
pub(crate) struct Parsed {
    /// It has at least one file.
    pub recipe: Recipe,
    path: PathBuf,
    text: String,
    places: Places,
}

impl Parsed {
    /// It reads no model. `path` names the setup in messages, and says where its paths start.
    pub fn new(text: &str, path: &Path) -> Result<Self, Error> {
        match read(text, path) {
            Ok((recipe, places)) => Ok(Self { recipe, path: path.to_owned(), text: text.to_owned(), places }),
            Err(mistake) => Err(mistake.in_file(path, text)),
        }
    }

    /// If the error is about one of the setup's files, adds the line that lists it.
    pub fn locate_error(&self, error: Error) -> Error {
        let is_blamed = |origin: &Origin| error.path() == Some(origin.path().unwrap_or(origin.title().as_ref()));
        match self.places.files.iter().find(|(origin, _)| is_blamed(origin)) {
            Some(&(_, offset)) => {
                Error::new(&self.path, Fault::Listed { line: line_at(&self.text, offset), error: error.into() })
            }
            None => error,
        }
    }

    /// Why the mixer would not take the timeline as a whole, which no one line is to blame for.
    pub fn refusal_to_play(&self, document: &Document) -> Option<Error> {
        Mixer::new(document.model(), document.setup.clone()).err().map(|error| Error::new(&self.path, error))
    }

    /// The one of the document's problems that comes first in the text.
    pub fn first_mistake(&self, document: &Document) -> Option<Error> {
        let Places { names, chains, edits, layers, .. } = &self.places;
        let offset_of = |problem: &Problem| match problem {
            Problem::Missing(missing) => names.get(missing).copied(),
            Problem::ChainTooLong { tip, above } => {
                chains.iter().find(|chain| chain.tip == *tip && chain.bones > *above).map(|chain| chain.offset)
            }
            Problem::Unplayable { layer, switch, .. } => {
                layers.get(*layer).map(|it| switch.and_then(|at| it.switches.get(at).copied()).unwrap_or(it.offset))
            }
            Problem::TooManyMarkers => None,
            Problem::BadEdit { at, .. } => edits.get(*at).copied(),
        };
        let (offset, problem) =
            document.problems.iter().map(|it| (offset_of(it).unwrap_or(0), it)).min_by_key(|it| it.0)?;
        let markers = document.markers.values().map(|marker| marker.name.as_str()).chain([Wait::END, Wait::NOW]);
        Some(
            Mistake { offset, cause: problem.with_suggestion(document.keys(), markers) }
                .in_file(&self.path, &self.text),
        )
    }
}
