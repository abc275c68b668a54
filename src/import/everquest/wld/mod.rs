//! The WLD file: a list of typed fragments, each parsed only when asked for. Values stay in the file's own axes.

pub mod material;
pub mod mesh;
pub mod rig;

use std::collections::HashMap;
use std::ops::Range;

use super::reader::{Reader, until_nul};
use crate::import::Error;
use crate::import::budget::Meter;

pub const MAGIC: &[u8] = b"\x02\x3d\x50\x54";
const OLD_VERSION: u32 = 0x0001_5500;
const NEW_VERSION: u32 = 0x1000_C800;
const KEY: [u8; 8] = [0x95, 0x3A, 0xC5, 0x2A, 0x95, 0x7A, 0x95, 0x6A];

/// The types of fragment.
pub mod kind {
    pub const IMAGE_FILES: u32 = 0x03;
    pub const TEXTURE: u32 = 0x04;
    pub const TEXTURE_USE: u32 = 0x05;
    pub const SKELETON: u32 = 0x10;
    pub const SKELETON_USE: u32 = 0x11;
    pub const TRACK: u32 = 0x12;
    pub const TRACK_USE: u32 = 0x13;
    pub const ACTOR: u32 = 0x14;
    pub const OLD_MESH: u32 = 0x2C;
    pub const MESH_USE: u32 = 0x2D;
    pub const OLD_VERTEX_FRAMES: u32 = 0x2E;
    pub const VERTEX_FRAMES_USE: u32 = 0x2F;
    pub const MATERIAL: u32 = 0x30;
    pub const PALETTE: u32 = 0x31;
    pub const MESH: u32 = 0x36;
    pub const VERTEX_FRAMES: u32 = 0x37;
    pub const MESHES: &[u32] = &[MESH, OLD_MESH];
}

struct Entry {
    kind: u32,
    name: Range<usize>,
    /// What follows the name.
    body: Range<usize>,
}

pub struct Wld {
    /// Where it came from, for errors; empty for the file being opened.
    origin: String,
    bytes: Vec<u8>,
    float_uvs: bool,
    /// ASCII in upper case, so that any offset can slice it and names compare without case.
    pool: String,
    entries: Vec<Entry>,
    /// The first fragment of each name.
    by_name: HashMap<String, usize>,
}

fn unmask(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().zip(KEY.iter().cycle()).map(|(byte, key)| byte ^ key).collect()
}

fn within(origin: &str, error: Error) -> Error {
    if origin.is_empty() { error } else { error.at(origin) }
}

impl Wld {
    pub fn parse(bytes: Vec<u8>, origin: String) -> Result<Self, Error> {
        let (pool, entries, by_name) = Default::default();
        let mut wld = Self { origin, bytes, float_uvs: false, pool, entries, by_name };
        wld.index().map_err(|error| within(&wld.origin, error))?;
        Ok(wld)
    }

    fn index(&mut self) -> Result<(), Error> {
        let mut reader = Reader::new(&self.bytes, 0);
        if !self.bytes.starts_with(MAGIC) {
            return Err(reader.error("it starts as neither a PFS archive nor a WLD file does"));
        }
        reader.skip(4)?;
        let version = reader.u32()?;
        if version != OLD_VERSION && version != NEW_VERSION {
            return Err(Error::new(format!("the WLD version {version:#010x} is not known")).at("offset 4"));
        }
        self.float_uvs = version == NEW_VERSION;
        let count = reader.count()?;
        reader.skip(8)?;
        let pool_size = reader.count()?;
        reader.skip(4)?;
        let pool = unmask(reader.take(pool_size, 1, "the string pool")?);
        self.pool =
            pool.iter().map(|byte| if byte.is_ascii() { byte.to_ascii_uppercase().into() } else { '?' }).collect();
        reader.expect(count, 8, "the fragments")?;
        for index in 0..count {
            let entry = self.entry(&mut reader).map_err(|error| error.at(format_args!("fragment {}", index + 1)))?;
            if !entry.name.is_empty() {
                self.by_name.entry(self.pool[entry.name.clone()].to_owned()).or_insert(index);
            }
            self.entries.push(entry);
        }
        Ok(())
    }

    fn entry(&self, reader: &mut Reader<'_>) -> Result<Entry, Error> {
        let (size, kind) = (reader.count()?, reader.u32()?);
        let start = reader.offset;
        let name = reader.take(size, 1, "its body")?.first_chunk().map_or(0, |&name| i32::from_le_bytes(name));
        Ok(Entry { kind, name: self.name_range(name), body: start + size.min(4)..reader.offset })
    }

    /// Empty for no name, and for one outside the pool.
    fn name_range(&self, name: i32) -> Range<usize> {
        let start = name.unsigned_abs() as usize;
        let text = self.pool.as_bytes().get(start..).filter(|_| name < 0);
        text.map_or(0..0, |text| start..start + until_nul(text).len())
    }

    fn name(&self, name: i32) -> &str {
        &self.pool[self.name_range(name)]
    }

    /// The fragments of some types, in the file's order.
    pub fn all<'a>(&'a self, kinds: &'a [u32]) -> impl Iterator<Item = Fragment<'a>> {
        (0..self.entries.len()).map(|index| Fragment { wld: self, index }).filter(|it| kinds.contains(&it.kind()))
    }

    /// The first fragment of a name.
    pub fn named(&self, name: &str) -> Option<Fragment<'_>> {
        self.by_name.get(name).map(|&index| Fragment { wld: self, index })
    }

    /// Reads a reference to any type. A name that this file lacks is no fault, since it may be in another file.
    fn any_link(&self, reader: &mut Reader<'_>) -> Result<Option<Fragment<'_>>, Error> {
        match reader.i32()? {
            name @ ..=0 => Ok(self.named(self.name(name))),
            number if number as usize <= self.entries.len() => {
                Ok(Some(Fragment { wld: self, index: number as usize - 1 }))
            }
            number => {
                reader.offset -= 4;
                Err(reader.error(format!("it refers to fragment {number}, but there are {}", self.entries.len())))
            }
        }
    }

    /// Reads a reference that must lead to one of `kinds`. Since no type leads back to itself, links cannot loop.
    fn link(&self, reader: &mut Reader<'_>, kinds: &[u32]) -> Result<Option<Fragment<'_>>, Error> {
        match self.any_link(reader)? {
            Some(other) if !kinds.contains(&other.kind()) => {
                reader.offset -= 4;
                let (number, found, wanted) = (other.index + 1, other.kind(), kinds[0]);
                Err(reader.error(format!("it refers to fragment {number}, of type {found:#04x} and not {wanted:#04x}")))
            }
            link => Ok(link),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub wld: &'a Wld,
    /// From 0, where the file counts from 1.
    pub index: usize,
}

impl<'a> Fragment<'a> {
    pub fn kind(self) -> u32 {
        self.wld.entries[self.index].kind
    }

    pub fn name(self) -> &'a str {
        &self.wld.pool[self.wld.entries[self.index].name.clone()]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.wld.entries[self.index].body.len()
    }

    /// A fault of the fragment as a whole.
    pub fn error(self, cause: impl std::fmt::Display) -> Error {
        self.place(self.reader().error(cause))
    }

    /// Counts keys, vertices or the like before they are made from it. Many fragments can refer to one large one.
    pub fn charge(self, budget: Meter<'_>, items: usize) -> Result<(), Error> {
        budget.spend(items).map_err(|error| self.error(error))
    }

    fn place(self, error: Error) -> Error {
        within(&self.wld.origin, error.at(crate::import::error::place("fragment", self.index + 1, self.name())))
    }

    fn reader(self) -> Reader<'a> {
        let body = &self.wld.entries[self.index].body;
        Reader::new(&self.wld.bytes[..body.end], body.start)
    }

    fn parse<T>(self, fields: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>) -> Result<T, Error> {
        fields(&mut self.reader()).map_err(|error| self.place(error))
    }

    /// What a fragment of one of the "use" types stands for.
    pub fn used(self, kinds: &[u32]) -> Result<Option<Self>, Error> {
        self.parse(|reader| self.wld.link(reader, kinds))
    }
}
