//! The PFS container (.s3d): an index of members, each a run of zlib blocks.

use std::cell::Cell;
use std::collections::HashMap;

use flate2::{Decompress, FlushDecompress};

use super::reader::{Reader, until_nul};
use crate::import::limits::UNPACKED_BYTES;
use crate::import::{Error, Progress};

const NAMELESS_VERSION: u32 = 0x0001_0000;
/// The game's, then EQ-Zip's.
const NAME_LIST_CRCS: [u32; 2] = [0x6158_0AC9, 0xFFFF_FFFF];
const BLOCK_BYTES: usize = 8192;

pub(super) struct Member {
    /// In lower case; made from the offset if the archive gives none.
    pub name: String,
    named: bool,
    crc: u32,
    offset: usize,
    size: usize,
}

/// An archive's index. Members are inflated only when asked for.
pub(super) struct Archive<'a> {
    bytes: &'a [u8],
    progress: &'a Progress,
    /// In the order of their data.
    pub members: Vec<Member>,
    /// By the CRC of the name.
    by_crc: HashMap<u32, usize>,
    inflated: Cell<usize>,
}

pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"PFS ")
}

/// The checksum of a name and its NUL.
pub(super) fn crc(name: &[u8]) -> u32 {
    let shift = |crc: u32, _| if crc >> 31 == 1 { (crc << 1) ^ 0x04C1_1DB7 } else { crc << 1 };
    name.iter().chain(&[0]).fold(0, |crc, &byte| (0..8).fold(crc ^ (u32::from(byte) << 24), shift))
}

impl<'a> Archive<'a> {
    pub fn parse(bytes: &'a [u8], progress: &'a Progress) -> Result<Self, Error> {
        let mut header = Reader::new(bytes, 0);
        let (index, _magic, version) = (header.count()?, header.u32()?, header.u32()?);
        let mut members = read_index(Reader::new(bytes, index)).map_err(|error| error.at("the archive's index"))?;
        members.sort_by_key(|member| member.offset);
        let mut archive = Self { bytes, progress, members, by_crc: HashMap::new(), inflated: Cell::new(0) };
        if version != NAMELESS_VERSION && !archive.members.is_empty() {
            let list = archive.members.iter().rposition(|member| NAME_LIST_CRCS.contains(&member.crc));
            let mut list = archive.members.remove(list.unwrap_or(archive.members.len() - 1));
            list.name = "the archive's list of names".to_owned();
            let names = archive.read(&list)?;
            archive.name_members(&names).map_err(|error| error.at(&list.name))?;
        }
        for (index, member) in archive.members.iter().enumerate() {
            let key = if member.named { crc(member.name.as_bytes()) } else { member.crc };
            archive.by_crc.entry(key).or_insert(index);
        }
        Ok(archive)
    }

    fn name_members(&mut self, list: &[u8]) -> Result<(), Error> {
        let mut reader = Reader::new(list, 0);
        let count = reader.count()?;
        if count > 2 * self.members.len() + 16 {
            return Err(reader.error(format!("it has {count} names for {} members", self.members.len())));
        }
        let names = reader.list(count, 4, "the names", |reader| {
            let length = reader.count()?;
            reader.take(length, 1, "a name").map(until_nul)
        })?;
        let by_crc: HashMap<u32, &[u8]> = names.iter().map(|&name| (crc(name), name)).collect();
        for (index, member) in self.members.iter_mut().enumerate() {
            if let Some(name) = by_crc.get(&member.crc).or(names.get(index)) {
                member.name = String::from_utf8_lossy(name).to_ascii_lowercase();
                member.named = true;
            }
        }
        Ok(())
    }

    /// The member of a name in any letter case.
    pub fn find(&self, name: &str) -> Option<&Member> {
        self.by_crc.get(&crc(name.to_ascii_lowercase().as_bytes())).map(|&index| &self.members[index])
    }

    /// Whether a member has this extension or, if it has no name, starts with `magic`.
    pub fn is_kind(&self, member: &Member, extension: &str, magic: &[u8]) -> Result<bool, Error> {
        if member.named {
            return Ok(member.name.ends_with(extension));
        }
        Ok(self.inflate(member, magic.len()).map_err(|error| error.at(&member.name))?.starts_with(magic))
    }

    pub fn read(&self, member: &Member) -> Result<Vec<u8>, Error> {
        self.inflate(member, member.size).map_err(|error| error.at(&member.name))
    }

    /// Whole blocks, until there are `wanted` bytes. Memory grows only as blocks prove their size.
    fn inflate(&self, member: &Member, wanted: usize) -> Result<Vec<u8>, Error> {
        let mut reader = Reader::new(self.bytes, member.offset);
        if self.inflated.get().saturating_add(member.size) > UNPACKED_BYTES {
            let size = member.size;
            return Err(reader.error(format!("its {size} bytes pass the archive's limit of {UNPACKED_BYTES}")));
        }
        let (mut data, mut zlib) = (Vec::new(), Decompress::new(true));
        while data.len() < wanted.min(member.size) {
            let (stage, share) = self.progress.stage();
            self.progress.report(stage, share)?;
            let block = Reader::new(self.bytes, reader.offset);
            let (packed, size, start) = (reader.count()?, reader.count()?, data.len());
            let most = BLOCK_BYTES.min(member.size - start);
            if !(1..=most).contains(&size) {
                return Err(block.error(format!("a block claims {size} bytes, and may have 1 to {most}")));
            }
            let packed = reader.take(packed, 1, "a block")?;
            self.inflated.set(self.inflated.get() + size.max(packed.len()));
            // One spare byte shows a stream that is longer than it claims.
            data.resize(start + size + 1, 0);
            zlib.reset(true);
            let result = zlib.decompress(packed, &mut data[start..], FlushDecompress::Finish);
            if result.is_err() || zlib.total_out() != size as u64 {
                return Err(block.error(format!("a block does not inflate to its {size} bytes")));
            }
            data.pop();
        }
        Ok(data)
    }
}

fn read_index(mut reader: Reader<'_>) -> Result<Vec<Member>, Error> {
    let count = reader.count()?;
    reader.list(count, 12, "the entries", |reader| {
        let (crc, offset, size) = (reader.u32()?, reader.count()?, reader.count()?);
        Ok(Member { name: format!("the member at {offset}"), named: false, crc, offset, size })
    })
}
