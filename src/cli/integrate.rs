//! `rigscope completions` and `rigscope desktop`, which fit an installed program into the shell and the desktop.

use std::path::Path;

use clap::CommandFactory;

use super::commands::Args;
use super::output::print;
use super::{Failure, tell};
use crate::document::{self, write_atomically};

const ENTRY: &str = include_str!("../../assets/linux/rigscope.desktop");
const MIME_TYPES: &str = include_str!("../../assets/linux/rigscope.xml");
const ICON: &str = include_str!("../../assets/icon.svg");

pub(super) fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "rigscope", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub(super) fn desktop(remove: bool) -> Result<(), Failure> {
    let home = directories::BaseDirs::new().filter(|_| cfg!(target_os = "linux"));
    let home = home.ok_or_else(|| Failure::Failed("this needs a Linux desktop and a home folder".to_owned()))?;
    // A desktop's own path seldom has Cargo's folder on it.
    let entry = ENTRY.replace("Exec=rigscope", &format!("Exec={}", quoted(&std::env::current_exe()?)));
    let files = [
        ("applications/rigscope.desktop", entry.as_str()),
        ("mime/packages/rigscope.xml", MIME_TYPES),
        ("icons/hicolor/scalable/apps/rigscope.svg", ICON),
    ];
    for (name, text) in files {
        let path = home.data_dir().join(name);
        let done = match (remove, path.parent()) {
            (true, _) if !path.exists() => continue,
            (true, _) => std::fs::remove_file(&path),
            (false, folder) => {
                folder.map_or(Ok(()), std::fs::create_dir_all).and_then(|()| write_atomically(&path, text.as_bytes()))
            }
        };
        done.map_err(|cause| document::Error::new(&path, cause))?;
        tell(format_args!("{} {}", if remove { "removed" } else { "wrote" }, path.display()));
    }
    for (program, folder) in [("update-mime-database", "mime"), ("update-desktop-database", "applications")] {
        let ran = std::process::Command::new(program).arg(home.data_dir().join(folder)).output();
        if !remove && !ran.is_ok_and(|output| output.status.success()) {
            tell(format_args!("{program} did not run, so file managers may not offer rigscope until it has"));
        }
    }
    Ok(())
}

/// By the Desktop Entry Specification, which unescapes the line once as a string and again as a command.
fn quoted(program: &Path) -> String {
    let escape = |c: char| match c {
        '"' | '`' | '$' => format!(r"\\{c}"),
        '\\' => r"\\\\".to_owned(),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        _ => c.to_string(),
    };
    format!("\"{}\"", program.to_string_lossy().chars().map(escape).collect::<String>())
}
