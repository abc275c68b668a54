//! The choices that some formats leave to the user.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// How to read a file. A format ignores the choices that do not concern it. Names match in any letter case.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// DirectX: the ticks in a second, in place of the file's own rate or the standard 4800.
    pub tick_rate: Option<f64>,
    /// EverQuest: the code of the character or static model to read, such as `ORC`. `None` is the first character.
    /// For a .zip, the path or name of a model in it.
    pub model: Option<String>,
    /// EverQuest: the code of the character whose clips to borrow. `None` is the usual donor, if there is one.
    pub donor: Option<String>,
    /// EverQuest: further archives to look for donors in.
    pub archives: Vec<PathBuf>,
    /// EverQuest: the two digits of a head, in place of the default.
    pub head: Option<String>,
    /// EverQuest: likewise for the body.
    pub body: Option<String>,
    /// EverQuest: likewise for the set of textures.
    pub skin: Option<String>,
    /// Any format: the code page of names that are not Unicode, as a WHATWG label such as `shift_jis`. `None` is the
    /// likeliest.
    pub encoding: Option<String>,
    /// Where the user has found textures, buffers and material libraries, by the paths that the model gives for them.
    pub(crate) located: BTreeMap<String, PathBuf>,
    /// DirectX: with no `tick_rate`, a file that gives no rate and seems to count in frames gets one slow enough to watch.
    pub(crate) watchable: bool,
}
