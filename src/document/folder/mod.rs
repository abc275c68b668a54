//! A folder of models: finding them, and a preview of each that is kept between runs.

mod cache;
mod listing;
mod preview;
mod ruled;

pub(crate) use cache::PreviewCache;
pub(crate) use listing::{ListedFile, Listing};
pub(crate) use preview::{Preview, Summary};
pub(crate) use ruled::RuledFile;
