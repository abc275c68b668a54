//! MSZIP: blocks of raw deflate, each of which may refer back into the output of those before it.

use flate2::{Decompress, FlushDecompress, Status};

use super::HEADER_BYTES;
use crate::import::limits::UNPACKED_BYTES;
use crate::import::{Error, Progress};

/// The most that a block holds, and the furthest that it looks back.
const WINDOW: usize = 1 << 15;

struct Block<'a> {
    offset: usize,
    unpacked: usize,
    deflated: &'a [u8],
}

fn fault(offset: usize, cause: impl std::fmt::Display) -> Error {
    Error::new(cause).at(format!("offset {offset}"))
}

/// The header, followed by the unpacked body.
pub fn unpack(bytes: &[u8], progress: &Progress) -> Result<Vec<u8>, Error> {
    let blocks = blocks(bytes)?;
    let mut file = bytes[..HEADER_BYTES].to_vec();
    let (mut inflater, mut input, mut output) = (Decompress::new(false), Vec::new(), vec![0; 2 * WINDOW + 1]);
    for block in blocks {
        progress.report("Unpacking", 0.1)?;
        // The inflater takes no dictionary, so it is led through the same bytes as a stored block.
        let history = &file[file.len().saturating_sub(WINDOW).max(HEADER_BYTES)..];
        let length = history.len() as u16;
        input.clear();
        for piece in [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), history, block.deflated] {
            input.extend_from_slice(piece);
        }
        let wanted = history.len()..history.len() + block.unpacked;
        inflater.reset(false);
        let status = inflater.decompress(&input, &mut output[..=wanted.end], FlushDecompress::Finish);
        if !matches!(status, Ok(Status::StreamEnd)) || inflater.total_out() != wanted.end as u64 {
            let cause = format!("the compressed block does not unpack to the {} bytes that it states", block.unpacked);
            return Err(fault(block.offset, cause));
        }
        file.extend_from_slice(&output[wanted]);
    }
    Ok(file)
}

/// Checks all the stated sizes against each other, before anything is unpacked.
fn blocks(bytes: &[u8]) -> Result<Vec<Block<'_>>, Error> {
    let (stated, mut rest) =
        bytes[HEADER_BYTES..].split_first_chunk().ok_or_else(|| fault(HEADER_BYTES, "the unpacked size is missing"))?;
    let stated = u32::from_le_bytes(*stated) as usize;
    if stated > UNPACKED_BYTES {
        return Err(fault(HEADER_BYTES, format!("it unpacks to {stated} bytes, and the limit is {UNPACKED_BYTES}")));
    }
    let (mut blocks, mut total) = (Vec::new(), HEADER_BYTES);
    while total < stated && !rest.is_empty() {
        let offset = bytes.len() - rest.len();
        let Some((&[a, b, c, d, b'C', b'K'], after)) = rest.split_first_chunk() else {
            return Err(fault(offset, "a compressed block does not start with its sizes and \"CK\""));
        };
        let [unpacked, packed] = [[a, b], [c, d]].map(|size| usize::from(u16::from_le_bytes(size)));
        if unpacked > WINDOW {
            return Err(fault(offset, format!("a block unpacks to {unpacked} bytes, and the limit is {WINDOW}")));
        }
        let Some((deflated, after)) = packed.checked_sub(2).and_then(|length| after.split_at_checked(length)) else {
            return Err(fault(offset, format!("a block states {packed} bytes, and {} are left", after.len() + 2)));
        };
        // Writers fill their blocks. Each costs a whole window to start, so a swarm of small ones would take minutes.
        if blocks.len() > 1024 + total / 4096 {
            return Err(fault(offset, format!("{} blocks hold only {total} bytes", blocks.len())));
        }
        blocks.push(Block { offset, unpacked, deflated });
        (rest, total) = (after, total + unpacked);
    }
    if total != stated || rest.iter().any(|&byte| byte != 0) {
        let held = if total == stated { "more".to_owned() } else { total.to_string() };
        return Err(fault(HEADER_BYTES, format!("it states {stated} unpacked bytes, but its blocks hold {held}")));
    }
    Ok(blocks)
}
