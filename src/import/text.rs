//! The one place where a model's bytes become text, and what is said of a file that is not Unicode.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::{Builder, Context, Error};
use crate::model::{Choice, Finding, Severity};

/// Offered beside the one in use. Any other WHATWG label can be typed.
const USUAL_CODE_PAGES: [&str; 11] = [
    "Big5",
    "EUC-KR",
    "GBK",
    "Shift_JIS",
    "windows-1250",
    "windows-1251",
    "windows-1252",
    "windows-1253",
    "windows-1254",
    "windows-1255",
    "windows-1256",
];

pub(crate) fn encoding_of_label(label: &str) -> Result<&'static Encoding, Error> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new(format!("\"{label}\" is not the label of an encoding, such as shift_jis, gbk or windows-1251"))
    })
}

impl Context<'_> {
    /// A whole text file.
    pub fn text<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        self.encoding_of(bytes).decode(bytes).0
    }

    /// The encoding of a text, or of a binary file's names joined by line feeds. All of a model's files that are not
    /// Unicode share one code page, so that a name in one matches the same name in the next.
    pub fn encoding_of(&self, bytes: &[u8]) -> &'static Encoding {
        let given = self.options.encoding.as_deref().and_then(|label| encoding_of_label(label).ok());
        // UTF-16 with no byte order mark is also valid UTF-8.
        let is_wide = given.is_some_and(|given| !given.is_ascii_compatible()) && bytes.contains(&0);
        if !is_wide && (Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok()) {
            return UTF_8;
        }
        self.code_page.get_or_init(|| given.unwrap_or_else(|| likeliest_code_page(bytes)))
    }
}

fn likeliest_code_page(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Nearly all of a model is numbers, which would take the detector long and tell it nothing.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.guess(None, Utf8Detection::Deny)
}

/// Whether a word is how Microsoft's C library prints what is not finite: `1.#INF`, `-1.#IND00`, `-nan(ind)` and the like.
pub(super) fn is_microsoft_non_finite(word: &str) -> bool {
    ["1.#", "nan("].iter().any(|start| word.trim_start_matches(['-', '+']).starts_with(start))
}

/// The same error, with the code page that may have caused it.
pub(super) fn blame_code_page(error: Error, bytes: &[u8], context: &Context<'_>) -> Error {
    match (context.code_page.get(), bytes) {
        (_, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]) if context.options.encoding.is_none() => {
            error.with_hint("UTF-16 with no byte order mark needs --encoding utf-16le or utf-16be")
        }
        (Some(code_page), _) => error.with_hint(format!("read as {}, which --encoding changes", code_page.name())),
        (None, _) => error,
    }
}

/// Names the code page that was needed, if any, and offers the others.
pub(super) fn note_code_page(context: &Context<'_>, builder: &mut Builder) {
    let Some(&code_page) = context.code_page.get() else { return };
    let name = code_page.name();
    let how = if context.options.encoding.is_some() { "the chosen encoding" } else { "the likeliest encoding" };
    let message = format!("The file's names are not Unicode, and are read in {how}, {name}.");
    builder.findings.push(Finding::new("encoding", Severity::Note, message));
    let mut all: Vec<String> = USUAL_CODE_PAGES.into_iter().chain([name]).map(str::to_owned).collect();
    all.sort();
    all.dedup();
    builder.choices.encoding = Choice { all, chosen: Some(name.to_owned()) };
    add_former_names(code_page, builder);
}

/// Setups from the first release spell names with each byte as a Latin-1 character. The FBX reader has added its own.
fn add_former_names(code_page: &'static Encoding, builder: &mut Builder) {
    let morphs = builder.meshes.iter().flat_map(|mesh| &mesh.morphs).map(|it| &it.name);
    let names = builder.nodes.iter().map(|it| &it.name).chain(builder.parts.iter().map(|it| &it.name));
    for name in names.chain(builder.clips.iter().map(|it| &it.name)).chain(morphs).filter(|name| !name.is_ascii()) {
        let as_latin_1 = || encoding_rs::mem::decode_latin1(&code_page.encode(name).0).into_owned();
        builder.former_names.entry(name.clone()).or_insert_with(as_latin_1);
    }
}
