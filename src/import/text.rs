//! Text as editors and exporters save it.

use std::borrow::Cow;

/// UTF-8 or UTF-16, with or without a byte order mark. Other bytes are taken as Latin-1, so that a name in a legacy code
/// page costs its spelling and not the model, and different names stay different.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        Cow::Owned(String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<u16>>()))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=127, 0, 1..=127, 0, ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=127, 0, 1..=127, ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| rest.iter().map(|&byte| char::from(byte)).collect(), Cow::Borrowed)
        }
    }
}
