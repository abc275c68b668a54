//! Reads typed values out of the TOML files that people write, with errors that know where they are.

use std::num::NonZeroUsize;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Error, Fault};
use super::names::not_found;
use crate::anim::MAX_MAGNITUDE;
use crate::import::read_file;

const MOST_BYTES: u64 = 4 << 20;

/// A setting's values and their words. The first is its default.
pub(super) type Words<T> = &'static [(T, &'static str)];

/// What is wrong, and at which byte of the text.
pub(super) struct Mistake {
    pub offset: usize,
    pub cause: String,
}

impl Mistake {
    /// As an error at its line of a file.
    pub fn in_file(self, path: &Path, text: &str) -> Error {
        Error::new(path, Fault::Mistake { line: line_at(text, self.offset), cause: self.cause })
    }
}

/// The line that a byte is on, from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// UTF-8, or whatever a byte order mark says. Also returns whether all of it could be decoded.
pub(super) fn read_lossily(path: &Path) -> std::result::Result<(String, bool), Error> {
    check_size(path, path.metadata().map_or(0, |metadata| metadata.len()))?;
    let bytes = read_file(path).map_err(|cause| Error::new(path, Fault::Unreadable(cause)))?;
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.into_owned(), !had_errors))
}

/// The same, where what cannot be decoded is a mistake.
pub(super) fn read_text(path: &Path) -> std::result::Result<String, Error> {
    let (text, is_sound) = read_lossily(path)?;
    if is_sound {
        return Ok(text);
    }
    let cause = "the text is not UTF-8; save it again in that encoding".to_owned();
    Err(Mistake { offset: text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0), cause }.in_file(path, &text))
}

pub(super) fn check_size(path: &Path, bytes: u64) -> std::result::Result<(), Error> {
    if bytes > MOST_BYTES { Err(Error::new(path, Fault::TooLarge { bytes, limit: MOST_BYTES })) } else { Ok(()) }
}

pub(super) fn parse(text: &str) -> Result<Spanned<DeTable<'_>>> {
    DeTable::parse(text).map_err(|error| Mistake {
        offset: error.span().unwrap_or_default().start,
        cause: format!("not valid TOML: {}", error.message()),
    })
}

pub(super) type Result<T> = std::result::Result<T, Mistake>;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    entries: &'a DeTable<'a>,
    offset: usize,
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub fn top(entries: &'a DeTable<'a>) -> Self {
        Self { entries, offset: 0 }
    }

    pub fn mistake(self, cause: impl ToString) -> Mistake {
        Mistake { offset: self.offset, cause: cause.to_string() }
    }

    pub fn offset(self) -> usize {
        self.offset
    }

    /// Fails at the first key that is not one of these.
    pub fn allow(self, keys: &[&str]) -> Result<Self> {
        let unknown = self
            .entries
            .keys()
            .filter(|key| !keys.contains(&key.get_ref().as_ref()))
            .min_by_key(|key| key.span().start);
        unknown.map_or(Ok(self), |key| {
            Err(Mistake {
                offset: key.span().start,
                cause: not_found("key", key.get_ref(), keys.iter().copied()).to_string(),
            })
        })
    }

    pub fn field(self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { key, value })
    }

    pub fn required(self, key: &'a str) -> Result<Field<'a>> {
        self.field(key).ok_or_else(|| self.mistake(format!("the key \"{key}\" is missing")))
    }

    pub fn optional<T>(self, key: &'a str, read: impl FnOnce(Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.field(key).map(read).transpose()
    }

    pub fn or<T>(self, key: &'a str, default: T, read: impl FnOnce(Field<'a>) -> Result<T>) -> Result<T> {
        Ok(self.optional(key, read)?.unwrap_or(default))
    }

    /// One of a few words, or else the first of them.
    pub fn word<T: Copy>(self, key: &'a str, words: Words<T>) -> Result<T> {
        self.or(key, words[0].0, |field| {
            let text = field.text()?;
            let known = words.iter().find(|(_, word)| word.eq_ignore_ascii_case(text));
            known
                .map(|&(value, _)| value)
                .ok_or_else(|| field.mistake(not_found(key, text, words.iter().map(|(_, word)| *word))))
        })
    }

    /// A list of tables that may hold these keys; empty if it is missing.
    pub fn tables<T>(self, key: &'a str, keys: &[&str], mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        self.or(key, Vec::new(), |field| {
            if field.value.get_ref().is_table() {
                return Err(field.mistake(format!("\"{key}\" is a list, so its heading needs double brackets")));
            }
            field.list(|item| read(item.table(keys).ok_or_else(|| item.expected("a list of tables"))??))
        })
    }
}

impl<'a> Field<'a> {
    pub fn mistake(self, cause: impl ToString) -> Mistake {
        Mistake { offset: self.offset(), cause: cause.to_string() }
    }

    pub fn offset(self) -> usize {
        self.value.span().start
    }

    /// The value as a table that may hold these keys; `None` if it is anything else.
    pub fn table(self, keys: &[&str]) -> Option<Result<Table<'a>>> {
        self.value.get_ref().as_table().map(|entries| Table { entries, offset: self.offset() }.allow(keys))
    }

    pub fn expected(self, what: &str) -> Mistake {
        self.mistake(format!("\"{}\" must be {what}", self.key))
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn flag(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    pub fn number(self) -> Result<f64> {
        self.within(-MAX_MAGNITUDE)
    }

    /// A number that is not negative.
    pub fn amount(self) -> Result<f64> {
        self.within(0.0)
    }

    pub fn count(self) -> Result<usize> {
        self.amount()
            .ok()
            .filter(|number| number.fract() == 0.0)
            .map(|number| number as usize)
            .ok_or_else(|| self.expected("a whole number"))
    }

    pub fn positive_count(self) -> Result<NonZeroUsize> {
        NonZeroUsize::new(self.count()?).ok_or_else(|| self.expected("1 or more"))
    }

    fn within(self, least: f64) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(integer) => {
                i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|integer| integer as f64)
            }
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => return Err(self.expected("a number, without quotes")),
        };
        let sound = number.filter(|number| (least..=MAX_MAGNITUDE).contains(number));
        sound.ok_or_else(|| self.expected(&format!("a number from {least} to {MAX_MAGNITUDE}")))
    }

    pub fn numbers<const N: usize>(self) -> Result<[f64; N]> {
        self.list(Self::number)?.try_into().map_err(|_| self.expected(&format!("a list of {N} numbers")))
    }

    /// A list, or one value that stands for a list of it alone.
    pub fn one_or_more<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        if self.value.get_ref().is_array() { self.list(read) } else { Ok(vec![read(self)?]) }
    }

    pub fn list<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list in square brackets"))?;
        items.iter().map(|value| read(Self { value, ..self })).collect()
    }
}
