//! PNG files a row at a time, so that a large one is never whole in memory.

use std::io::Cursor;

use png::{BitDepth, ColorType};

use crate::model::TakeRows;

fn reader(bytes: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(|error| error.to_string())
}

/// The size, and whether [`read`] can read it. The chunks' checksums show a file that is cut or damaged, with no inflating.
pub(super) fn verify(bytes: &[u8]) -> Result<([u32; 2], bool), String> {
    let mut file = reader(bytes)?;
    let (size, comes_in_rows) =
        (file.info().size(), !file.info().interlaced && file.info().bit_depth != BitDepth::Sixteen);
    let frame_is_whole = file.info().frame_control.is_none_or(|frame| (frame.width, frame.height) == size);
    // What follows the pixels may be damaged without harm.
    if file.finish().is_err() {
        let mut file = reader(bytes)?;
        while file.next_row().map_err(|error| error.to_string())?.is_some() {}
    }
    Ok((size.into(), comes_in_rows && frame_is_whole))
}

pub(super) fn read(bytes: &[u8], take: TakeRows<'_>) -> Result<(), String> {
    let mut file = reader(bytes)?;
    let (color, mut rgba) = (file.output_color_type().0, vec![[0u8; 4]; file.info().width as usize]);
    while let Some(row) = file.next_row().map_err(|error| error.to_string())? {
        match color {
            ColorType::Rgba => widen(row.data(), &mut rgba, |pixel: [u8; 4]| pixel),
            ColorType::Rgb | ColorType::Indexed => widen(row.data(), &mut rgba, |[r, g, b]| [r, g, b, 255]),
            ColorType::GrayscaleAlpha => widen(row.data(), &mut rgba, |[grey, alpha]| [grey, grey, grey, alpha]),
            ColorType::Grayscale => widen(row.data(), &mut rgba, |[grey]| [grey, grey, grey, 255]),
        }
        if take(rgba.as_flattened()).is_break() {
            break;
        }
    }
    Ok(())
}

fn widen<const CHANNELS: usize>(row: &[u8], rgba: &mut [[u8; 4]], pixel: impl Fn([u8; CHANNELS]) -> [u8; 4]) {
    rgba.iter_mut().zip(row.as_chunks().0).for_each(|(to, &from)| *to = pixel(from));
}
