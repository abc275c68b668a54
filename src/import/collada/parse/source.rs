//! `<source>`: an array, and the accessor that picks rows out of it.

use std::rc::Rc;

use super::{Element, File, Xml};
use crate::import::Error;

const MOST_WORDS_IN_A_NAME: usize = 8;

/// Rows of numbers, all of one width.
pub struct Source {
    /// At least 1.
    pub width: usize,
    values: Vec<f32>,
}

impl Source {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// A row cut to length, or filled out from `default`.
    pub fn padded<const N: usize>(&self, row: usize, mut default: [f32; N]) -> [f32; N] {
        default.iter_mut().zip(self.row(row)).for_each(|(slot, value)| *slot = *value);
        default
    }

    /// All rows, one after another.
    pub fn values(&self) -> &[f32] {
        &self.values
    }
}

impl<'a> File<'a> {
    /// The `<source>` behind the first `<input>` of `parent` that has this semantic.
    fn input(&self, parent: Element<'a>, semantic: &str) -> Result<Option<Element<'a>>, Error> {
        let input = parent.all("input").find(|input| input.attribute("semantic") == Some(semantic));
        input.map(|input| self.follow(input, "source", &["source"])).transpose()
    }

    pub fn needed_input(&self, parent: Element<'a>, semantic: &str) -> Result<Element<'a>, Error> {
        self.input(parent, semantic)?.ok_or_else(|| parent.fault(format!("<{}> has no {semantic} input", parent.tag())))
    }

    pub fn numbers(&self, source: Element<'a>) -> Result<Rc<Source>, Error> {
        if let Some(known) = self.sources.borrow().get(&source.id()) {
            return Ok(known.clone());
        }
        let read = Rc::new(match source.at(&["technique_common", "accessor"]) {
            Some(accessor) => self.access(source, accessor)?,
            None => Source { width: 1, values: source.needed("float_array")?.floats()? },
        });
        self.sources.borrow_mut().insert(source.id(), read.clone());
        Ok(read)
    }

    /// The words of a source of names or ids. Its count is not trusted, since exporters often get it wrong.
    pub fn names(&self, source: Element<'a>) -> Result<Vec<&'a str>, Error> {
        let array = ["Name_array", "IDREF_array", "SIDREF_array"].into_iter().find_map(|tag| source.child(tag));
        let array = array.ok_or_else(|| source.fault("<source> has no <Name_array> or <IDREF_array>"))?;
        self.spend(array.range().len() / 4, array)?;
        let (offset, stride) = match source.at(&["technique_common", "accessor"]) {
            Some(accessor) => (accessor.whole("offset")?.unwrap_or(0), accessor.whole("stride")?.unwrap_or(1)),
            None => (0, 1),
        };
        let texts = array.children().filter(Element::is_text).filter_map(|piece| piece.text());
        let mut names: Vec<&str> = texts.flat_map(str::split_ascii_whitespace).collect();
        if let Some(count) = array.whole("count").ok().flatten().filter(|&count| count < names.len()) {
            names = Some(self.rejoined(&names)).filter(|joined| joined.len() == count).unwrap_or(names);
        }
        Ok(names.into_iter().skip(offset).step_by(stride.max(1)).collect())
    }

    /// Spaces separate names, yet some exporters leave them in. This joins each longest run of words that is the id, sid
    /// or name of a node or a geometry.
    fn rejoined(&self, mut words: &[&'a str]) -> Vec<&'a str> {
        let known = self.spaced_names.get_or_init(|| {
            let named = self.root.descendants().filter(|it| matches!(it.tag(), "node" | "geometry"));
            let names = named.flat_map(|it| ["id", "sid", "name"].map(|attribute| it.attribute(attribute))).flatten();
            names
                .filter(|name| name.contains(' '))
                .map(|name| (name.split_ascii_whitespace().collect(), name))
                .collect()
        });
        let mut names = Vec::new();
        while let [first, ..] = words {
            let mut lengths = (2..=words.len().min(MOST_WORDS_IN_A_NAME)).rev();
            let longest = lengths.find_map(|length| Some((length, *known.get(&words[..length])?)));
            let (length, name) = longest.unwrap_or((1, first));
            names.push(name);
            words = &words[length..];
        }
        names
    }

    fn access(&self, source: Element<'a>, accessor: Element<'a>) -> Result<Source, Error> {
        let tags = ["float_array", "int_array", "bool_array"];
        let array = match tags.into_iter().find_map(|tag| source.child(tag)) {
            Some(own) => own,
            None => self.follow(accessor, "source", &tags)?,
        };
        let known = self.arrays.borrow().get(&array.id()).cloned();
        let read = || match array.tag() {
            "bool_array" => array.list("true or false", |word| Some(f32::from(matches!(word, "true" | "1")))),
            _ => array.floats(),
        };
        let numbers = known.map_or_else(|| read().map(Rc::new), Ok)?;
        self.arrays.borrow_mut().insert(array.id(), numbers.clone());

        let (offset, stride) = (accessor.whole("offset")?.unwrap_or(0), accessor.whole("stride")?.unwrap_or(1).max(1));
        let count = accessor.whole("count")?.unwrap_or(numbers.len().saturating_sub(offset) / stride);
        let columns = columns(accessor, stride);
        let last = columns.last().copied().unwrap_or(0);
        let needed = count.checked_sub(1).map_or(0, |rows| rows as u128 * stride as u128 + (offset + last + 1) as u128);
        if needed > numbers.len() as u128 {
            let held = numbers.len();
            return Err(accessor.fault(format!("{count} rows need {needed} numbers, but the array has only {held}")));
        }
        self.spend(count * columns.len(), accessor)?;
        let mut values = Vec::with_capacity(count * columns.len());
        for start in (0..count).map(|row| offset + row * stride) {
            values.extend(columns.iter().map(|column| numbers[start + column]));
        }
        Ok(Source { width: columns.len(), values })
    }
}

/// Which numbers of a row are wanted: at least one, in order. A `<param>` with no name is passed over, unless none has one.
fn columns(accessor: Element<'_>, stride: usize) -> Vec<usize> {
    let named = |param: Element<'_>| param.attribute("name").is_some_and(|name| !name.is_empty());
    let any_named = accessor.all("param").any(named);
    let (mut columns, mut next) = (Vec::new(), 0);
    for param in accessor.all("param") {
        let width = match param.attribute("type") {
            Some("float4x4" | "double4x4") => 16,
            Some("float4") => 4,
            Some("float3") => 3,
            Some("float2") => 2,
            _ => 1,
        };
        if named(param) || !any_named {
            columns.extend(next..stride.min(next + width));
        }
        next += width;
    }
    // Some exporters describe a whole matrix, or its tangents, as one or two floats.
    let is_matrix = matches!((stride, next), (16, 1) | (32, 2 | 16));
    if columns.is_empty() || is_matrix { (0..stride.min(32)).collect() } else { columns }
}
