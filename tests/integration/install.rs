//! Fitting the program into a shell and a desktop.

use crate::program::{Folder, Outcome};

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::new().run(&format!("completions {shell}")).succeeds().stdout;
        assert!(script.contains("render") && script.contains("clip-index"), "{shell}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_desktop_entry_starts_this_program_for_every_extension_and_can_be_removed() {
    let folder = Folder::new();
    let run = |line: &str| Outcome::of(folder.command(line).env("XDG_DATA_HOME", folder.path("data"))).succeeds();
    let read = |name: &str| std::fs::read_to_string(folder.path("data").join(name));
    run("desktop");
    let (entry, types) = (read("applications/rigscope.desktop").unwrap(), read("mime/packages/rigscope.xml").unwrap());
    assert!(entry.contains(&format!("Exec=\"{}\" -- %F", env!("CARGO_BIN_EXE_rigscope"))), "{entry}");
    for extension in rigscope::import::EXTENSIONS {
        let before = types.split_once(&format!("\"*.{extension}\"")).unwrap().0;
        let mime_type = before.rsplit("<mime-type type=\"").next().unwrap().split('"').next().unwrap();
        assert!(entry.contains(&format!("{mime_type};")), "{extension}");
    }
    run("desktop --remove");
    assert!(
        read("applications/rigscope.desktop").is_err() && read("icons/hicolor/scalable/apps/rigscope.svg").is_err()
    );
}
