//! The text of a BVH file: a hierarchy of joints, then a row of numbers for each frame.

use crate::import::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Position,
    /// In degrees.
    Rotation,
    Scale,
}

#[derive(Debug)]
pub(super) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: [f32; 3],
    /// Each channel's property, its axis from 0 to 2, and its place in a row; in the joint's own order.
    pub channels: Vec<(Property, usize, usize)>,
}

#[derive(Debug, Default)]
pub(super) struct Bvh {
    /// Parents first. End sites are joints with no channels.
    pub joints: Vec<Joint>,
    pub row_length: usize,
    /// What the file claims; `None` if it has no motion at all.
    pub stated_frames: Option<usize>,
    pub frame_time_s: f64,
    /// Whole rows.
    pub values: Vec<f32>,
}

struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    /// Braces and colons are words of their own, since not every exporter puts space around them.
    fn next(&mut self) -> Option<&'a str> {
        let (space, rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start().len());
        self.line += line_ends(space);
        let is_mark = |c: char| "{}:".contains(c);
        let length = if rest.starts_with(is_mark) {
            1
        } else {
            rest.find(|c: char| c.is_whitespace() || is_mark(c)).unwrap_or(rest.len())
        };
        self.rest = &rest[length..];
        (length > 0).then(|| &rest[..length])
    }

    fn fail(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).at(format!("line {}", self.line))
    }

    fn unexpected(&self, found: Option<&str>, wanted: &str) -> Error {
        match found {
            Some(word) => self.fail(format!("expected {wanted}, found \"{word:.40}\"")),
            None => self.fail(format!("expected {wanted}, but the file ends")),
        }
    }

    fn expect(&mut self, keyword: &str) -> Result<(), Error> {
        let word = self.next();
        if word.is_some_and(|word| word.eq_ignore_ascii_case(keyword)) {
            Ok(())
        } else {
            Err(self.unexpected(word, &format!("\"{keyword}\"")))
        }
    }

    fn number<T: std::str::FromStr>(&mut self, wanted: &str) -> Result<T, Error> {
        let word = self.next();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| self.not_a_number(word, wanted))
    }

    fn not_a_number(&self, word: Option<&str>, wanted: &str) -> Error {
        match word.filter(|word| word.contains(',')) {
            Some(word) => self.fail(format!("\"{word:.40}\" has a decimal comma, where BVH needs a point")),
            None => self.unexpected(word, wanted),
        }
    }

    /// The rest of the line up to any brace: names may hold spaces and colons.
    fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['\n', '\r', '{']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }
}

/// Counts LF, CRLF and the lone CR of old Macs.
fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

pub(super) fn parse(text: &str) -> Result<Bvh, Error> {
    let (mut words, mut bvh) = (Words { rest: text, line: 1 }, Bvh::default());
    words.expect("HIERARCHY")?;
    if hierarchy(&mut words, &mut bvh)? {
        ["Frames", ":"].into_iter().try_for_each(|word| words.expect(word))?;
        bvh.stated_frames = Some(words.number("the number of frames")?);
        ["Frame", "Time", ":"].into_iter().try_for_each(|word| words.expect(word))?;
        bvh.frame_time_s = words.number("the time of a frame")?;
        let line = words.line;
        bvh.values = rows(words, bvh.row_length)?;
        if bvh.values.len() > bvh.row_length && !(1e-6..=1e6).contains(&bvh.frame_time_s) {
            return Err(Error::new(format!("a frame cannot last {} s", bvh.frame_time_s)).at(format!("line {line}")));
        }
    }
    Ok(bvh)
}

/// Returns whether motion follows.
fn hierarchy(words: &mut Words<'_>, bvh: &mut Bvh) -> Result<bool, Error> {
    let mut open: Option<usize> = None;
    loop {
        let word = words.next();
        match (word.map(str::to_ascii_uppercase).as_deref(), open) {
            (Some("ROOT"), None) | (Some("JOINT" | "END"), Some(_)) => {
                let given = words.name();
                let end_of = open.filter(|_| word.is_some_and(|word| word.eq_ignore_ascii_case("END")));
                let name =
                    end_of.map_or_else(|| given.to_owned(), |parent| format!("{:.200}_End", bvh.joints[parent].name));
                words.expect("{")?;
                bvh.joints.push(Joint { name, parent: open, offset: [0.0; 3], channels: Vec::new() });
                open = Some(bvh.joints.len() - 1);
            }
            (Some("OFFSET"), Some(joint)) => {
                bvh.joints[joint]
                    .offset
                    .iter_mut()
                    .try_for_each(|axis| words.number("three numbers after OFFSET").map(|it| *axis = it))?;
            }
            (Some("CHANNELS"), Some(joint)) => {
                for _ in 0..words.number::<usize>("the number of channels")? {
                    let word = words.next();
                    let (property, axis) =
                        word.and_then(channel).ok_or_else(|| words.unexpected(word, "a channel such as Zrotation"))?;
                    bvh.joints[joint].channels.push((property, axis, bvh.row_length));
                    bvh.row_length += 1;
                }
            }
            (Some("}"), Some(joint)) => open = bvh.joints[joint].parent,
            (Some("MOTION") | None, None) if !bvh.joints.is_empty() => return Ok(word.is_some()),
            (_, None) => {
                return Err(words.unexpected(word, if bvh.joints.is_empty() { "ROOT" } else { "ROOT or MOTION" }));
            }
            (_, Some(joint)) => {
                return Err(words.unexpected(word, &format!("the rest of the joint \"{}\"", bvh.joints[joint].name)));
            }
        }
    }
}

fn channel(word: &str) -> Option<(Property, usize)> {
    let word = word.to_ascii_lowercase();
    let (axis, property) = word.split_at_checked(1)?;
    let property = match property {
        "position" | "translation" => Property::Position,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        _ => return None,
    };
    Some((property, "xyz".find(axis)?))
}

/// A row may be wrapped over several lines, but has to end where one does. Otherwise a single lost number would shift
/// every later one into the wrong joint.
fn rows(mut words: Words<'_>, row_length: usize) -> Result<Vec<f32>, Error> {
    let (mut values, mut in_row, mut row_line) = (Vec::new(), 0, words.line);
    // Some old exporters end the file with Ctrl+Z or zeros.
    let text = words.rest.trim_end_matches(['\0', '\u{1a}']);
    for line in text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r')) {
        let before = values.len();
        for word in line.split_ascii_whitespace() {
            values.push(word.parse().map_err(|_| words.not_a_number(Some(word), "a number"))?);
        }
        let count = values.len() - before;
        row_line = if in_row == 0 { words.line } else { row_line };
        if in_row + count > row_length {
            in_row = if in_row == 0 { count } else { in_row };
            break;
        }
        in_row = if in_row + count == row_length { 0 } else { in_row + count };
        words.line += 1;
    }
    if in_row > 0 {
        words.line = row_line;
        return Err(
            words.fail(format!("the joints have {row_length} channels, but this frame has values for {in_row}"))
        );
    }
    Ok(values)
}
