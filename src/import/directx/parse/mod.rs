//! Reads the standard objects of a `.x` file as they stand, in its own space and ticks.
//!
//! Templates are often absent or incomplete, so they are skipped and the standard layouts are assumed.

mod animation;
mod binary;
mod declaration;
mod frames;
mod mesh;
mod mszip;
mod text;
mod tokens;

pub use animation::{AnimationSet, Keys, Values};
pub use mesh::{Material, MaterialUse, Mesh};

use crate::import::{Context, Error};

const HEADER_BYTES: usize = 16;

#[derive(Default)]
pub struct File {
    /// They form no cycle.
    pub frames: Vec<Frame>,
    pub meshes: Vec<Mesh>,
    /// Those outside any mesh.
    pub materials: Vec<Material>,
    pub sets: Vec<AnimationSet>,
    /// The first `AnimTicksPerSecond`.
    pub tick_rate: Option<f64>,
    /// References to a frame that already has a parent, which would place it a second time.
    pub repeated_frames: usize,
}

pub struct Frame {
    pub name: String,
    pub parent: Option<usize>,
    pub matrix: Option<[f32; 16]>,
    /// Indices into [`File::meshes`].
    pub meshes: Vec<usize>,
}

pub fn parse(bytes: &[u8], context: &Context<'_>) -> Result<File, Error> {
    let is_binary = bytes.starts_with(b"xof ") && bytes.get(8..12) != Some(b"txt ");
    let decoded = (!is_binary).then(|| context.text(bytes));
    let bytes = decoded.as_ref().map_or(bytes, |text| text.trim_start().as_bytes());
    parse_from_header(bytes, context).map_err(|error| {
        let has =
            |mark: u8| bytes.array_windows().any(|&[a, b, c]| b == mark && a.is_ascii_digit() && c.is_ascii_digit());
        // Index lists have commas between digits too, but every whole file has some fraction.
        let commas = bytes.get(8..11) == Some(b"txt") && bytes.len() > 1000 && has(b',') && !has(b'.');
        if commas { error.at("its numbers seem to have decimal commas, where DirectX needs points") } else { error }
    })
}

fn parse_from_header(bytes: &[u8], context: &Context<'_>) -> Result<File, Error> {
    let progress = context.progress;
    let Some(header) = bytes.first_chunk::<HEADER_BYTES>().filter(|header| header.starts_with(b"xof ")) else {
        return Err(Error::new("there is no header of 16 bytes that starts with \"xof \"").at("offset 0"));
    };
    let unknown = |what: &str, at: usize, known: &str| {
        let found = header[at..at + 4].escape_ascii();
        Error::new(format!("the {what} is \"{found}\", not {known}")).at(format!("offset {at}"))
    };
    let doubles = || match &header[12..] {
        b"0032" => Ok(false),
        b"0064" => Ok(true),
        _ => Err(unknown("size of floats", 12, "0032 or 0064")),
    };
    match &header[8..12] {
        b"txt " => frames::read(text::Text::new(bytes), progress),
        b"bin " => frames::read(binary::Binary::new(bytes, doubles()?, "offset", context), progress),
        b"tzip" => frames::read(text::Text::new(context.text(&mszip::unpack(bytes, progress)?).as_bytes()), progress),
        b"bzip" => frames::read(
            binary::Binary::new(&mszip::unpack(bytes, progress)?, doubles()?, "unpacked offset", context),
            progress,
        ),
        _ => Err(unknown("encoding", 8, "txt, bin, tzip or bzip")),
    }
}
