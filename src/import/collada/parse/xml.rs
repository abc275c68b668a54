//! XML elements, and the numbers in their text.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::Document;

use crate::import::Error;
use crate::import::limits::{self, ELEMENTS};
use crate::import::text::is_microsoft_non_finite;

pub type Element<'a> = roxmltree::Node<'a, 'a>;

/// The code page that the XML declaration names, for a file that needs one. Many name one and are saved as UTF-8.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut pieces = declaration.split(|byte| matches!(byte, b'"' | b'\''));
    pieces.find(|piece| piece.trim_ascii_start().starts_with(b"encoding"))?;
    let is_needed = |it: &&'static Encoding| it.output_encoding() != UTF_8 && str::from_utf8(bytes).is_err();
    Encoding::for_label(pieces.next()?).filter(is_needed)
}

/// Mends what strict XML forbids but files in use have: space before the declaration, and zero bytes at the end.
pub fn tidy(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let start = text.len() - text.trim_start().len();
    if start > 0 && text[start..].starts_with("<?xml ") {
        // As an ordinary processing instruction it may stand anywhere, and the lines keep their numbers.
        text.to_mut().replace_range(start..start + 5, "<?decl");
    }
    let end = text.trim_end_matches('\0').len();
    if end < text.len() {
        text.to_mut().truncate(end);
    }
    text
}

pub fn document(text: &str) -> Result<Document<'_>, Error> {
    use roxmltree::Error::{DtdDetected, NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    limits::check(text.bytes().filter(|&byte| byte == b'<').count(), ELEMENTS, "XML tags")?;
    Document::parse(text).map_err(|error| {
        let (line, cause) = match error {
            NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => {
                (line_at(text.len()), "the file ends before its XML does; it seems to be cut short".to_owned())
            }
            DtdDetected => {
                (line_at(text.find("<!DOCTYPE").unwrap_or(0)), "a DOCTYPE is not part of COLLADA".to_owned())
            }
            _ => (error.pos().row as usize, format!("the XML is damaged: {error}")),
        };
        Error::new(cause).at(format!("line {line}"))
    })
}

/// Reading elements without regard to namespaces, which differ between versions and are often left out.
pub trait Xml<'a>: Copy {
    fn tag(self) -> &'a str;
    /// The children with this tag.
    fn all(self, tag: &'static str) -> impl Iterator<Item = Element<'a>> + use<'a, Self>;
    /// All the text directly inside.
    fn content(self) -> Cow<'a, str>;
    /// The `name`, else the `id`, else the `sid`.
    fn label(self) -> &'a str;
    /// Adds the line to an error. This counts through the text, so it is for errors only.
    fn locate(self, error: Error) -> Error;
    fn required(self, attribute: &str) -> Result<&'a str, Error>;
    /// An attribute that holds a count or an offset.
    fn whole(self, attribute: &str) -> Result<Option<usize>, Error>;
    fn number(self, attribute: &str) -> Result<Option<f32>, Error>;
    /// The element at the end of a path of tags, taking the first child at each step.
    fn at(self, path: &[&'static str]) -> Option<Element<'a>>;

    fn child(self, tag: &'static str) -> Option<Element<'a>> {
        self.all(tag).next()
    }

    fn needed(self, tag: &'static str) -> Result<Element<'a>, Error> {
        self.child(tag).ok_or_else(|| self.fault(format!("<{}> has no <{tag}>", self.tag())))
    }

    fn fault(self, cause: impl Display) -> Error {
        self.locate(Error::new(cause))
    }

    fn floats(self) -> Result<Vec<f32>, Error> {
        self.list("a number", float)
    }

    fn integers(self) -> Result<Vec<i32>, Error> {
        self.list("an index", |word| word.parse().ok())
    }

    fn list<T>(self, noun: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Error> {
        let wrong = |word: &str| self.fault(format!("<{}> holds \"{word:.40}\", which is not {noun}", self.tag()));
        self.content().split_ascii_whitespace().map(|word| parse(word).ok_or_else(|| wrong(word))).collect()
    }
}

impl<'a> Xml<'a> for Element<'a> {
    fn tag(self) -> &'a str {
        self.tag_name().name()
    }

    fn all(self, tag: &'static str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.children().filter(move |child| child.tag() == tag)
    }

    fn content(self) -> Cow<'a, str> {
        let mut pieces = self.children().filter(Element::is_text).filter_map(|piece| piece.text());
        let first = Cow::Borrowed(pieces.next().unwrap_or_default());
        pieces.fold(first, |text, piece| text + piece)
    }

    fn label(self) -> &'a str {
        let given = ["name", "id", "sid"].into_iter().filter_map(|name| self.attribute(name));
        given.into_iter().find(|label| !label.is_empty()).unwrap_or_default()
    }

    fn locate(self, error: Error) -> Error {
        error.at(format!("line {}", self.document().text_pos_at(self.range().start).row))
    }

    fn required(self, attribute: &str) -> Result<&'a str, Error> {
        self.attribute(attribute).ok_or_else(|| self.fault(format!("<{}> has no {attribute}", self.tag())))
    }

    fn whole(self, attribute: &str) -> Result<Option<usize>, Error> {
        let wrong = |text: &str| self.fault(format!("{attribute}=\"{text:.40}\" is not a whole number below 2^32"));
        let parse = |text: &str| text.trim().parse::<u32>().map(|whole| whole as usize).map_err(|_| wrong(text));
        self.attribute(attribute).map(parse).transpose()
    }

    fn number(self, attribute: &str) -> Result<Option<f32>, Error> {
        let wrong = |text: &str| self.fault(format!("{attribute}=\"{text:.40}\" is not a number"));
        self.attribute(attribute).map(|text| float(text.trim()).ok_or_else(|| wrong(text))).transpose()
    }

    fn at(self, path: &[&'static str]) -> Option<Element<'a>> {
        path.iter().try_fold(self, |element, tag| element.child(tag))
    }
}

/// Also reads the decimal commas of exporters that follow the user's locale, and Microsoft's `-1.#IND` and `1.#INF`.
pub fn float(word: &str) -> Option<f32> {
    let unusual = || word.trim_end_matches(',').replacen(',', ".", 1).parse().ok();
    word.parse().ok().or_else(unusual).or_else(|| is_microsoft_non_finite(word).then_some(f32::NAN))
}
