//! The work of getting a file's preview: from the cache, or by reading, checking and drawing it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::browser::{PreviewRequest, Previewed};
use super::graphics::Graphics;
use super::open::for_watching;
use crate::document::folder::{Preview, PreviewCache, Summary};
use crate::import::{Options, Progress};

pub(super) fn read(request: &PreviewRequest, cache: Option<&PreviewCache>) -> Previewed {
    let (summary, picture) = cache.and_then(|cache| cache.read(&request.file, request.with_picture)).unzip();
    Previewed {
        entry: request.entry,
        is_cached: summary.is_some(),
        summary: summary.map(Ok),
        picture: picture.flatten(),
    }
}

/// A failure is not cached, since its cause may be in another file.
pub(super) fn draw(
    request: &PreviewRequest,
    cache: Option<&PreviewCache>,
    graphics: &dyn Graphics,
    progress: &Progress,
) -> Previewed {
    let make = || {
        let (summary, model) = Summary::read(
            &request.file.listed.path,
            &request.file.target,
            &for_watching(Options::default()),
            progress,
            &Default::default(),
        )?;
        Ok(Preview { summary, picture: graphics.thumbnail(&model).map_err(|error| error.to_string())? })
    };
    // Caught here, so that the failure belongs to this file, and the next one is tried.
    let made = catch_unwind(AssertUnwindSafe(make)).unwrap_or_else(|_| Err("it ran into a bug in rigscope".to_owned()));
    let stored = cache.zip(made.as_ref().ok()).map(|(cache, preview)| cache.store(&request.file, preview));
    let is_cached = stored
        .is_some_and(|stored| stored.inspect_err(|error| log::info!("a thumbnail was not kept: {error}")).is_ok());
    log::debug!("previewed {}", request.file.listed.path.display());
    let (summary, picture) = match made {
        Ok(Preview { summary, picture }) => (Ok(summary), Some(picture)),
        Err(cause) => (Err(cause), None),
    };
    Previewed { entry: request.entry, summary: Some(summary), picture, is_cached }
}
