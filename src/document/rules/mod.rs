//! `rigscope-rules.toml`: which clips belong to which character, and what each must keep to. `docs/rules.md` has the format.

mod book;
mod demands;
mod patterns;
mod read;
mod target;

pub(crate) use book::{Rulebook, is_rules};
pub(crate) use target::Target;
