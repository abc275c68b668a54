//! Pieces that several regions use.

mod basic;
mod command_items;
pub mod form;
pub mod icons;
mod names;
pub mod picker;
pub mod time;

pub use basic::{
    card, decimal_text, facts, fitted, fitted_label, fitted_text, focus_and_select, hint, label_button, list,
    menu_item, number, paint_row, row, row_label, search_field, section, segments, tabs, title, value_row, warning,
    was_entered,
};
pub use command_items::{command_button, command_item, command_items, is_on};
pub use names::{clip_key_label, clip_label, cue_label, joint_key_label, layer_label, mode_label, source_label};
