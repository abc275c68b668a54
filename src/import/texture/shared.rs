//! Holds each image file once, however many models have it. Every clip file of a character often embeds its textures, and
//! a reload mostly finds them unchanged.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::decode::ImageFile;
use crate::model::Undecoded;

/// By their lengths and checksums.
static OPEN: Mutex<BTreeMap<(usize, u32), Weak<Undecoded>>> = Mutex::new(BTreeMap::new());

pub(super) fn open(bytes: Cow<'_, [u8]>) -> Result<Arc<Undecoded>, String> {
    let mut sum = flate2::Crc::new();
    sum.update(&bytes);
    let (key, table) = ((bytes.len(), sum.sum()), || OPEN.lock().unwrap_or_else(PoisonError::into_inner));
    let known = table().get(&key).and_then(Weak::upgrade);
    if let Some(known) = known.filter(|known| known.source.file().is_some_and(|file| ***file == *bytes)) {
        return Ok(known);
    }
    let opened = Undecoded::new(ImageFile::open(bytes.into_owned())?);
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
