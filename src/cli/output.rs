//! Writes results to standard output.

use std::io::{ErrorKind, Write};

use serde::Serialize;

use super::Failure;
use crate::model::steers_terminal;

/// A reader that has seen enough and closed the pipe is no failure.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// JSON allows some characters raw that terminals act on, so those are escaped too.
pub(super) fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let mut text = serde_json::to_string(value)?;
    if text.contains(steers_terminal) {
        let escape = |c: char| if steers_terminal(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        text = text.chars().map(escape).collect();
    }
    print(&(text + "\n"))
}

/// An `f32` as the shortest decimal that means it, which widening to JSON's `f64` would spoil.
pub(super) fn shortest_decimal(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// Rows with their columns lined up, each indented and ending in a newline.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(60));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
