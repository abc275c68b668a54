//! Tokens of the text encoding.

use super::HEADER_BYTES;
use super::tokens::{Token, Tokens};
use crate::import::Error;
use crate::import::text::is_microsoft_non_finite;

/// Up to 15 digits and each of these are exact in an `f64`, so one division rounds correctly.
const POWERS_OF_TEN: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// Between its angle brackets, with room for padding.
const MOST_GUID_BYTES: usize = 48;

pub struct Text<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn is_blank(byte: u8) -> bool {
    byte <= b' ' || byte == b',' || byte == b';'
}

impl<'a> Text<'a> {
    /// `bytes` are UTF-8, and start with the header.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: HEADER_BYTES }
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest {
                [byte, ..] if is_blank(*byte) => 1,
                [b'#', ..] | [b'/', b'/', ..] => {
                    rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len())
                }
                [b'<', inside @ ..] => {
                    let is_digit = |byte: &&u8| byte.is_ascii_hexdigit() || matches!(byte, b'-' | b' ');
                    let length = inside.iter().take(MOST_GUID_BYTES).take_while(is_digit).count();
                    if length < 32 || inside.get(length) != Some(&b'>') {
                        return;
                    }
                    length + 2
                }
                _ => return,
            };
        }
    }

    /// Reads the short decimals that make up nearly all of a file in one pass, and leaves anything else unread.
    fn plain_decimal(&mut self) -> Option<f64> {
        let rest = self.rest();
        let negative = *rest.first()? == b'-';
        let (mut at, mut value, mut digits, mut point) = (usize::from(negative), 0u64, 0, None);
        loop {
            match *rest.get(at)? {
                digit @ b'0'..=b'9' if digits < 15 => {
                    (value, digits) = (value * 10 + u64::from(digit - b'0'), digits + 1);
                }
                b'.' if point.is_none() => point = Some(digits),
                byte if is_blank(byte) && digits > 0 => break,
                _ => return None,
            }
            at += 1;
        }
        self.at += at;
        let size = value as f64 / POWERS_OF_TEN[point.map_or(0, |point| digits - point)];
        Some(if negative { -size } else { size })
    }
}

fn parse_number(word: &[u8]) -> Option<f64> {
    let word = str::from_utf8(word).ok()?;
    word.parse().ok().or_else(|| is_microsoft_non_finite(word).then_some(f64::NAN))
}

impl<'a> Tokens<'a> for Text<'a> {
    const NUMBER_BYTES: usize = 2;

    fn token(&mut self) -> Result<Token<'a>, Error> {
        self.skip_blanks();
        let (token, length) = match self.rest() {
            [] => (Token::End, 0),
            [b'{', ..] => (Token::Open, 1),
            [b'}', ..] => (Token::Close, 1),
            // A backslash is no escape: paths hold them singly or doubled.
            [b'"', inside @ ..] => match inside.iter().position(|&byte| byte == b'"') {
                Some(length) => (Token::String(&inside[..length]), length + 2),
                None => return Err(self.fault("a string has no closing quote")),
            },
            rest @ [first, ..] => {
                let ends = |&at: &usize| {
                    is_blank(rest[at]) || matches!(rest[at..], [b'{' | b'}' | b'"', ..] | [b'/', b'/', ..])
                };
                let word = &rest[..(1..rest.len()).find(ends).unwrap_or(rest.len())];
                let numeric = matches!(first, b'0'..=b'9' | b'-' | b'+' | b'.');
                (if numeric { Token::Number(word) } else { Token::Word(word) }, word.len())
            }
        };
        self.at += length;
        Ok(token)
    }

    fn number(&mut self) -> Result<f64, Error> {
        self.skip_blanks();
        if let Some(number) = self.plain_decimal() {
            return Ok(number);
        }
        match self.token()? {
            Token::Number(word) | Token::Word(word) => {
                parse_number(word).ok_or_else(|| self.unexpected("a number", Token::Word(word)))
            }
            other => Err(self.unexpected("a number", other)),
        }
    }

    fn at_number(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.rest().first(), Some(b'0'..=b'9' | b'-' | b'+' | b'.'))
    }

    fn text(&self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).into_owned()
    }

    fn offset(&self) -> usize {
        self.at
    }

    fn bytes_left(&self) -> usize {
        self.rest().len()
    }

    fn place(&self, offset: usize) -> String {
        format!("line {}", 1 + self.bytes[..offset].iter().filter(|&&byte| byte == b'\n').count())
    }
}
