//! One picture that stands for a file, and a contact sheet of those for a folder.

use std::path::Path;

use image::RgbaImage;

use super::canvas::Canvas;
use super::error::Error;
use super::poses::{pose, telling_time_s};
use super::sheet::{Cell, Sheet};
use crate::document::folder::{RuledFile, Summary};
use crate::document::{Fault, is_one_of, labels};
use crate::import::{Options, Progress};
use crate::model::{Clip, ClipId, Model, Palette, Pose, Severity};
use crate::scene::{Actor, BoneShapes, Framing, Look, View};

/// How a portrait is taken.
pub(crate) struct Sitting {
    pub view: View,
    pub look: Look,
    pub framing: Framing,
}

/// A character stands at the start of its first clip that moves, which is how it opens. Bare bones look all alike that
/// way, so they take the clip's most telling pose.
pub(crate) fn portrait(canvas: &mut Canvas, model: &Model, mut sitting: Sitting) -> Result<RgbaImage, Error> {
    let (shapes, mut palette) = (BoneShapes::new(model), Palette::new(model, &Pose::rest(model)));
    if let Some(clip) = model.clips.iter().position(Clip::moves).map(ClipId) {
        let time_s = if !model.has_surface() { telling_time_s(model, &shapes, clip, &mut palette) } else { 0.0 };
        pose(model, clip, time_s, &mut palette);
    }
    sitting.framing.aim(&mut sitting.view.camera, &sitting.look.points(model, &shapes, &palette), canvas.size_px());
    canvas.draw_whole(sitting.view.scene(vec![Actor::new(model, &shapes, &palette, &sitting.look)], canvas.size_px()))
}

/// The files of a folder's contact sheet, and how each is read and shown.
pub(crate) struct FolderSheet<'a> {
    pub folder: &'a Path,
    /// At least one.
    pub files: &'a [RuledFile],
    pub options: &'a Options,
    pub transparent: bool,
    pub sitting: &'a dyn Fn(&Model) -> Sitting,
}

impl FolderSheet<'_> {
    /// One model is in memory at a time. A file that cannot be read or drawn gets a cell that says why.
    pub fn write(&self, canvas: &mut Canvas, size: [u32; 2], path: &Path, progress: &Progress) -> Result<(), Error> {
        let sheet = Sheet::new(path, size, self.files.len(), "file", 2)?;
        canvas.resize(sheet.picture_size())?;
        let names = labels(
            self.files
                .iter()
                .map(|file| &file.listed.path)
                .map(|path| path.strip_prefix(self.folder).unwrap_or(path).to_string_lossy()),
        );
        sheet.write(self.transparent, progress, |at| {
            let (sources, name, RuledFile { listed, target }) =
                (Default::default(), names[at].clone(), &self.files[at]);
            let (summary, model) =
                match Summary::read(&listed.path, target, self.options, &Progress::default(), &sources) {
                    _ if is_one_of(path, sources.paths()) => {
                        return Err(crate::document::Error::new(path, Fault::IsInput).into());
                    }
                    Ok(read) => read,
                    Err(cause) => {
                        return Ok(Cell {
                            picture: Err(cause),
                            name,
                            detail: ("Cannot be read".to_owned(), Severity::Error),
                        });
                    }
                };
            let picture = portrait(canvas, &model, (self.sitting)(&model)).map_err(|error| error.to_string());
            let detail = summary.worst.iter().fold(summary.clip_count(), |count, worst| format!("{count} · {worst}"));
            Ok(Cell { picture, name, detail: (detail, summary.severity()) })
        })
    }
}
