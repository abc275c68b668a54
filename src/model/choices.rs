//! What a file offered to choose from, and what was chosen.

/// The values that one of [`crate::import::Options`] can take for a file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// In order of name; empty if there is nothing to choose.
    pub all: Vec<String>,
    /// The one in use, if any.
    pub chosen: Option<String>,
}

/// The choices of [`crate::import::Options`] that a file offered.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Choices {
    /// The ticks in a second that the clips were read at; `None` if the format has no ticks or the file no keys.
    pub tick_rate: Option<f64>,
    /// The rate that the file itself gives, if any.
    pub stated_tick_rate: Option<f64>,
    /// The characters in an archive, or with none its static models.
    pub model: Choice,
    /// Those whose clips can be borrowed.
    pub donor: Choice,
    /// The character's heads.
    pub head: Choice,
    /// Its bodies.
    pub body: Choice,
    /// Its sets of textures.
    pub skin: Choice,
    /// The usual code pages, if the file is not Unicode.
    pub encoding: Choice,
}
