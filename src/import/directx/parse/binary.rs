//! Tokens of the binary encoding.

use encoding_rs::{Encoding, UTF_8};

use super::HEADER_BYTES;
use super::tokens::{Token, Tokens};
use crate::import::{Context, Error};

const NAME: u16 = 1;
const STRING: u16 = 2;
const INTEGER: u16 = 3;
const GUID: u16 = 5;
const INTEGERS: u16 = 6;
const FLOATS: u16 = 7;
const OPEN: u16 = 10;
const CLOSE: u16 = 11;
const TEMPLATE: u16 = 31;

#[derive(Clone, Copy)]
enum Element {
    Integer,
    Float,
    Double,
}

impl Element {
    fn bytes(self) -> usize {
        if let Self::Double = self { 8 } else { 4 }
    }
}

#[derive(Clone)]
pub struct Binary<'a> {
    bytes: &'a [u8],
    at: usize,
    float: Element,
    /// What errors call an offset.
    offset_noun: &'static str,
    /// Lists ignore the boundaries of fields, so one stays open until this many more of its elements are read.
    unread: usize,
    element: Element,
    encoding: &'static Encoding,
}

impl<'a> Binary<'a> {
    /// `bytes` start with the header.
    pub fn new(bytes: &'a [u8], doubles: bool, offset_noun: &'static str, context: &Context<'_>) -> Self {
        let float = if doubles { Element::Double } else { Element::Float };
        let start =
            Self { bytes, at: HEADER_BYTES, float, offset_noun, unread: 0, element: Element::Integer, encoding: UTF_8 };
        let (mut ahead, mut names) = (start.clone(), Vec::new());
        loop {
            match ahead.token() {
                Ok(Token::Word(name) | Token::String(name)) if !name.is_ascii() => names.push(name),
                Ok(Token::End) | Err(_) => break,
                Ok(_) => {}
            }
        }
        Self { encoding: context.encoding_of(&names.join(&b'\n')), ..start }
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let taken = self.bytes[self.at..].first_chunk().ok_or_else(|| self.fault("the file ends within a token"))?;
        self.at += N;
        Ok(*taken)
    }

    /// A count of elements, which are known to be there.
    fn length(&mut self, element_bytes: usize) -> Result<usize, Error> {
        let (count, left) = (u32::from_le_bytes(self.take()?) as usize, self.bytes_left());
        if count.saturating_mul(element_bytes) > left {
            return Err(self.fault(format!("{count} elements cannot fit in the {left} bytes that are left")));
        }
        Ok(count)
    }

    fn characters(&mut self) -> Result<&'a [u8], Error> {
        let length = self.length(1)?;
        self.at += length;
        Ok(&self.bytes[self.at - length..self.at])
    }

    /// The next token. A list, which is never empty, is left open.
    fn advance(&mut self) -> Result<Token<'a>, Error> {
        while self.bytes_left() > 0 {
            match u16::from_le_bytes(self.take()?) {
                NAME => return self.characters().map(Token::Word),
                STRING => return self.characters().map(Token::String),
                OPEN => return Ok(Token::Open),
                CLOSE => return Ok(Token::Close),
                TEMPLATE => return Ok(Token::Word(b"template")),
                INTEGER if self.bytes_left() < 4 => return Err(self.fault("the file ends within a token")),
                INTEGER => (self.element, self.unread) = (Element::Integer, 1),
                INTEGERS => (self.element, self.unread) = (Element::Integer, self.length(4)?),
                FLOATS => (self.element, self.unread) = (self.float, self.length(self.float.bytes())?),
                GUID => self.take::<16>().map(drop)?,
                // Padding, such as the upper half of a terminator written as a DWORD; punctuation; type keywords.
                0 | 12..=20 | 40..=52 => {}
                other => return Err(Error::new(format!("{other} is not a token")).at(self.place(self.at - 2))),
            }
            if self.unread > 0 {
                return Ok(Token::Number(&[]));
            }
        }
        Ok(Token::End)
    }
}

impl<'a> Tokens<'a> for Binary<'a> {
    const NUMBER_BYTES: usize = 4;

    fn token(&mut self) -> Result<Token<'a>, Error> {
        let token = if self.unread > 0 { Token::Number(&[]) } else { self.advance()? };
        self.at += std::mem::take(&mut self.unread) * self.element.bytes();
        Ok(token)
    }

    fn number(&mut self) -> Result<f64, Error> {
        if self.unread == 0 {
            match self.advance()? {
                Token::Number(_) => {}
                other => return Err(self.unexpected("a number", other)),
            }
        }
        self.unread -= 1;
        Ok(match self.element {
            Element::Integer => u32::from_le_bytes(self.take()?).into(),
            Element::Float => f32::from_le_bytes(self.take()?).into(),
            Element::Double => f64::from_le_bytes(self.take()?),
        })
    }

    fn at_number(&mut self) -> bool {
        self.unread > 0 || self.bytes[self.at..].starts_with(&FLOATS.to_le_bytes())
    }

    /// Some writers count a C string's terminator into its length.
    fn text(&self, bytes: &[u8]) -> String {
        self.encoding.decode(bytes.strip_suffix(&[0]).unwrap_or(bytes)).0.into_owned()
    }

    fn offset(&self) -> usize {
        self.at
    }

    fn bytes_left(&self) -> usize {
        self.bytes.len() - self.at
    }

    fn place(&self, offset: usize) -> String {
        format!("{} {offset}", self.offset_noun)
    }
}
