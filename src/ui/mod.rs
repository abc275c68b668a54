//! The egui panels, in a folder for each region of the window. They read the session and return actions; what they keep
//! is only how they look.

mod browser;
mod clip_edits;
mod commands;
mod cx;
mod dialogs;
mod inspector;
mod layout;
mod lists;
mod menu;
mod panels;
mod shortcuts;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod viewport;
mod widgets;

use cx::Cx;
pub(crate) use dialogs::Dialog;
pub(crate) use layout::Layout;
pub(crate) use panels::Panels;
pub(crate) use theme::install as install_theme;
pub(crate) use viewport::labels_ui;
