//! The grid of a contact sheet: pictures with captions, written a row at a time.

use std::path::Path;

use egui::pos2;
use image::{Rgba, RgbaImage, imageops};

use super::error::{Error, OutputFault, check_size, in_file, report};
use super::lettering::Lettering;
use super::png;
use crate::document::Label;
use crate::import::Progress;
use crate::model::Severity;
use crate::scene::{PictureKind, SHEET_GAP_PX, sheet_size};

const SMALLEST_CELL_PX: u32 = 48;
/// The colour around the pictures and behind the captions.
const MOUNT: [u8; 4] = [30, 32, 37, 255];
const NAME: [u8; 3] = [232, 235, 240];

fn ink(severity: Severity) -> [u8; 3] {
    match severity {
        Severity::Note => [148, 154, 167],
        Severity::Warning => [245, 196, 80],
        Severity::Error => [255, 120, 112],
    }
}

pub(super) struct Cell {
    /// Of the sheet's [`Sheet::picture_size`], or else why there is none.
    pub picture: Result<RgbaImage, String>,
    pub name: Label,
    /// After the name, or under it on a sheet with two lines.
    pub detail: (String, Severity),
}

pub(super) struct Sheet<'a> {
    path: &'a Path,
    size: [u32; 2],
    count: usize,
    columns: u32,
    /// With the gap before it.
    cell: [u32; 2],
    line_px: u32,
    caption_lines: u32,
}

impl<'a> Sheet<'a> {
    /// It takes the columns that give the largest squares. `noun` is what there are `count` of, which is at least 1.
    pub fn new(
        path: &'a Path,
        size: [u32; 2],
        count: usize,
        noun: &'static str,
        caption_lines: u32,
    ) -> Result<Self, Error> {
        check_size(path, PictureKind::Sheet, size)?;
        let [width, height] = size.map(|side| side.saturating_sub(SHEET_GAP_PX));
        let layouts = (1..=count as u32)
            .rev()
            .map(|columns| (columns, [width / columns, height / (count as u32).div_ceil(columns)]));
        let (columns, cell) = layouts.max_by_key(|(_, [width, height])| *width.min(height)).unwrap_or_default();
        if cell[0].min(cell[1]) < SMALLEST_CELL_PX {
            return Err(in_file(path)(OutputFault::SheetTooSmall { size, count, noun, usual: sheet_size(count) }));
        }
        let line_px = (cell[0].min(cell[1]) / (8 + 2 * caption_lines)).clamp(16, 160);
        Ok(Self { path, size, count, columns, cell, line_px, caption_lines })
    }

    pub fn picture_size(&self) -> [u32; 2] {
        [self.cell[0] - SHEET_GAP_PX, self.cell[1] - SHEET_GAP_PX - self.caption_lines * self.line_px]
    }

    pub fn write(
        &self,
        transparent: bool,
        progress: &Progress,
        mut cell: impl FnMut(usize) -> Result<Cell, Error>,
    ) -> Result<(), Error> {
        let mut lettering = Lettering::new((0.56 * self.line_px as f32).max(10.0));
        let (mount, [width, height]) = (Rgba(if transparent { [0; 4] } else { MOUNT }), self.size);
        let pending = png::write_pending(self.path, self.size, transparent, |rows| {
            let mut rows_left = height;
            for first in (0..self.count).step_by(self.columns as usize) {
                let mut band = RgbaImage::from_pixel(width, self.cell[1], mount);
                for (column, at) in (0..self.columns).zip(first..self.count) {
                    report(progress, "Drawing", at as f32 / self.count as f32)?;
                    let drawn = self.draw(cell(at)?, &mut lettering);
                    imageops::replace(
                        &mut band,
                        &drawn,
                        (SHEET_GAP_PX + column * self.cell[0]).into(),
                        SHEET_GAP_PX.into(),
                    );
                }
                rows(&band)?;
                rows_left -= self.cell[1];
            }
            rows(&RgbaImage::from_pixel(width, rows_left, mount))
        })?;
        report(progress, "Finishing", 1.0)?;
        pending.keep().map_err(in_file(self.path))
    }

    fn draw(&self, Cell { picture, name, detail: (detail, severity) }: Cell, lettering: &mut Lettering) -> RgbaImage {
        let mut cell = RgbaImage::from_pixel(self.cell[0] - SHEET_GAP_PX, self.cell[1] - SHEET_GAP_PX, Rgba(MOUNT));
        let ([width, height], margin) = (self.picture_size().map(|side| side as f32), (self.line_px / 4) as f32);
        let (room, middle) = (width - 2.0 * margin, height + (self.line_px / 2) as f32);
        match picture {
            Ok(picture) => imageops::replace(&mut cell, &picture, 0, 0),
            Err(cause) => {
                let text = lettering.paragraph(&cause, [room, height]);
                lettering.paint(&mut cell, &text, pos2(margin, (0.5 * height).round()), ink(Severity::Error));
            }
        }
        let [name, detail] = [name, Label::new(&detail)].map(|label| lettering.line(&label, room));
        lettering.paint(&mut cell, &name, pos2(margin, middle), NAME);
        if self.caption_lines > 1 {
            lettering.paint(
                &mut cell,
                &detail,
                pos2(margin, middle + (0.85 * self.line_px as f32).round()),
                ink(severity),
            );
        } else if name.size().x + margin + detail.size().x <= room {
            lettering.paint(&mut cell, &detail, pos2((margin + room - detail.size().x).round(), middle), ink(severity));
        }
        cell
    }
}
