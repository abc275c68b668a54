//! Holds each image file once, however many models have it. Every clip file of a character often embeds its textures, and
//! a reload mostly finds them unchanged.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use bytes::Bytes;

use super::decode::ImageFile;
use crate::model::Undecoded;

/// The open files, by their lengths and checksums.
type Table = BTreeMap<(usize, u32), Weak<Undecoded>>;

fn table() -> MutexGuard<'static, Table> {
    static OPEN: Mutex<Table> = Mutex::new(BTreeMap::new());
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lies_in(file: &[u8], part: &[u8]) -> bool {
    file.as_ptr_range().contains(&part.as_ptr())
}

/// Whether a model's file is mostly images that are not open yet. They then keep all of it in memory, which costs less
/// than copying them out.
pub(super) fn is_worth_keeping<'a>(file: &[u8], images: impl Iterator<Item = &'a [u8]>) -> bool {
    let table = table();
    let may_be_open = |length: usize| table.range((length, 0)..=(length, u32::MAX)).any(|it| it.1.strong_count() > 0);
    let lengths = images.filter(|image| lies_in(file, image)).map(<[u8]>::len);
    lengths.filter(|&length| !may_be_open(length)).sum::<usize>() > file.len() / 2
}

/// If `bytes` lie in `kept`, they are not copied.
pub(super) fn open(bytes: Cow<'_, [u8]>, kept: Option<&Bytes>) -> Result<Arc<Undecoded>, String> {
    let mut sum = flate2::Crc::new();
    sum.update(&bytes);
    let key = (bytes.len(), sum.sum());
    let known = table().get(&key).and_then(Weak::upgrade);
    if let Some(known) = known.filter(|known| known.source.file().is_some_and(|file| **file == *bytes)) {
        return Ok(known);
    }
    let bytes = match kept.filter(|kept| lies_in(kept, &bytes)) {
        Some(kept) => kept.slice_ref(&bytes),
        None => bytes.into_owned().into(),
    };
    let opened = Undecoded::new(ImageFile::open(bytes)?);
    let mut table = table();
    // Another thread may have opened the same file meanwhile.
    if let Some(same) = table.get(&key).and_then(Weak::upgrade).filter(|it| it.source.file() == opened.source.file()) {
        return Ok(same);
    }
    if table.len().is_power_of_two() {
        table.retain(|_, file| file.strong_count() > 0);
    }
    table.insert(key, Arc::downgrade(&opened));
    Ok(opened)
}
