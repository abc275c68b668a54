//! The grammar that text and binary files share: numbers, strings, and objects in braces.

use std::fmt::Display;

use crate::import::Error;

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Word(&'a [u8]),
    String(&'a [u8]),
    /// Its spelling in text, where it may be a name. In binary it is empty, and stands for a whole list.
    Number(&'a [u8]),
    Open,
    Close,
    End,
}

/// What an object holds after its own fields.
pub enum Child<'a> {
    /// Its opening brace has been read.
    Object(Kind<'a>, String),
    Reference(String),
}

/// The name of an object's template.
#[derive(Clone, Copy)]
pub struct Kind<'a>(&'a [u8]);

impl Kind<'_> {
    /// Exporters differ on case, as in `TextureFilename` and `TextureFileName`.
    pub fn is(self, name: &str) -> bool {
        self.0.eq_ignore_ascii_case(name.as_bytes())
    }
}

impl Token<'_> {
    pub fn describe(self) -> String {
        match self {
            Self::Word(word) => format!("\"{}\"", word[..word.len().min(40)].escape_ascii()),
            Self::String(_) => "a string".to_owned(),
            Self::Number(_) => "a number".to_owned(),
            Self::Open => "\"{\"".to_owned(),
            Self::Close => "\"}\"".to_owned(),
            Self::End => "the end of the file".to_owned(),
        }
    }
}

/// A file's body. Separators and GUIDs are passed over, since the counts say where everything ends.
pub trait Tokens<'a> {
    /// The fewest bytes that a number takes.
    const NUMBER_BYTES: usize;

    fn token(&mut self) -> Result<Token<'a>, Error>;

    /// The next number, whole or not.
    fn number(&mut self) -> Result<f64, Error>;

    /// Whether a number comes next.
    fn at_number(&mut self) -> bool;

    /// The bytes of a word or a string.
    fn text(&self, bytes: &[u8]) -> String;

    fn offset(&self) -> usize;

    fn bytes_left(&self) -> usize;

    /// An offset as an error names it.
    fn place(&self, offset: usize) -> String;

    #[cold]
    fn fault(&self, cause: impl Display) -> Error {
        Error::new(cause).at(self.place(self.offset()))
    }

    #[cold]
    fn unexpected(&self, wanted: &str, found: Token<'_>) -> Error {
        self.fault(format!("expected {wanted}, but found {}", found.describe()))
    }

    fn integer(&mut self) -> Result<u32, Error> {
        let number = self.number()?;
        if f64::from(number as u32) == number {
            return Ok(number as u32);
        }
        Err(self.fault(format!("expected a count or an index, but found {number:?}")))
    }

    /// An index into `count` things.
    fn index(&mut self, count: usize, noun: &str) -> Result<u32, Error> {
        match self.integer()? {
            index if (index as usize) < count => Ok(index),
            index => Err(self.fault(format!("there is no {noun} {index}, only {count} in all"))),
        }
    }

    /// A count of things that take at least `numbers` numbers each. It is safe to allocate for.
    fn count(&mut self, numbers: usize, nouns: &str) -> Result<usize, Error> {
        let (count, left) = (self.integer()? as usize, self.bytes_left());
        if count.saturating_mul(numbers * Self::NUMBER_BYTES) > left {
            return Err(self.fault(format!("{count} {nouns} cannot fit in the {left} bytes that are left")));
        }
        Ok(count)
    }

    /// A count as in [`Self::count`], then that many things.
    fn list<T>(
        &mut self,
        numbers: usize,
        nouns: &str,
        mut read: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let count = self.count(numbers, nouns)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn floats<const N: usize>(&mut self) -> Result<[f32; N], Error> {
        let mut floats = [0.0; N];
        for float in &mut floats {
            *float = self.number()? as f32;
        }
        Ok(floats)
    }

    fn string(&mut self) -> Result<String, Error> {
        match self.token()? {
            Token::String(bytes) | Token::Word(bytes) => Ok(self.text(bytes)),
            other => Err(self.unexpected("a string", other)),
        }
    }

    /// The next child of the open object, or `None` once that is closed.
    fn child(&mut self) -> Result<Option<Child<'a>>, Error> {
        match self.token()? {
            Token::Close => Ok(None),
            first => self.child_from(first).map(Some),
        }
    }

    fn child_from(&mut self, first: Token<'a>) -> Result<Child<'a>, Error> {
        match first {
            Token::Word(kind) => match self.name()? {
                (name, Token::Open) => Ok(Child::Object(Kind(kind), name)),
                (_, other) => Err(self.unexpected(&format!("\"{{\" after {}", first.describe()), other)),
            },
            Token::Open => match self.name()? {
                (name, Token::Close) => Ok(Child::Reference(name)),
                (_, other) => Err(self.unexpected("\"}\" after a reference", other)),
            },
            other => Err(self.unexpected("an object or \"}\"", other)),
        }
    }

    /// A name, which may be empty or hold spaces, and the token after it.
    fn name(&mut self) -> Result<(String, Token<'a>), Error> {
        let mut name = String::new();
        loop {
            match self.token()? {
                Token::Word(word) | Token::Number(word) | Token::String(word) => {
                    name.extend((!name.is_empty()).then_some(' '));
                    name.push_str(&self.text(word));
                }
                after => return Ok((name, after)),
            }
        }
    }

    /// Passes over the rest of the open object, whatever it holds.
    fn close(&mut self) -> Result<(), Error> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.token()? {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::End => return Err(self.unexpected("\"}\"", Token::End)),
                _ => {}
            }
        }
        Ok(())
    }
}
