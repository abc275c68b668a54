//! Pieces that several regions use.

mod basic;
mod command_items;
pub mod form;
pub mod icons;
mod names;

pub use basic::{
    facts, fitted_text, hint, list, matches, menu_item, number, paint_row, row, search_field, seconds, section, tabs,
    title,
};
pub use command_items::{command_item, command_items, is_on};
pub use names::{clip_key_label, clip_label, joint_key_label, layer_label, mode_label, source_label};
