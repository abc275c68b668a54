//! The keyboard shortcuts. One table serves the keys, the menus and the Help page, so that they cannot disagree.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::commands::{Command, End};
use super::layout::Side;
use crate::scene::Viewpoint;
use crate::session::{ShownPose, Toggle};

pub struct Shortcut {
    pub command: Command,
    pub keys: KeyboardShortcut,
    pub name: &'static str,
}

impl Shortcut {
    /// Its keys as they are labelled on a keyboard.
    pub fn keys_text(&self, ui: &Ui) -> String {
        let (text, key) = (ui.ctx().format_shortcut(&self.keys), self.keys.logical_key);
        let is_sign = key.symbol_or_name().chars().all(|it| it.is_ascii_punctuation());
        if is_sign { text.replace(key.name(), key.symbol_or_name()) } else { text }
    }
}

const fn on(modifiers: Modifiers, key: Key, command: Command, name: &'static str) -> Shortcut {
    Shortcut { command, keys: KeyboardShortcut::new(modifiers, key), name }
}

const BARE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;

pub type Group = (&'static str, &'static [Shortcut]);

const PLAYBACK: Group = (
    "Playback",
    &[
        on(BARE, Key::Space, Command::PlayPause, "Play or pause"),
        on(BARE, Key::Home, Command::Stop, "Stop"),
        on(BARE, Key::End, Command::GoToEnd, "Go to the end"),
        on(BARE, Key::ArrowLeft, Command::StepFrames(-1), "Previous frame"),
        on(BARE, Key::ArrowRight, Command::StepFrames(1), "Next frame"),
        on(SHIFT, Key::ArrowLeft, Command::StepKey { forwards: false }, "Previous key"),
        on(SHIFT, Key::ArrowRight, Command::StepKey { forwards: true }, "Next key"),
        on(BARE, Key::ArrowUp, Command::StepClip(-1), "Previous clip"),
        on(BARE, Key::ArrowDown, Command::StepClip(1), "Next clip"),
        on(COMMAND, Key::F, Command::FindClip, "Find a clip"),
        on(BARE, Key::V, Command::SideBySide, "Clips side by side"),
        on(BARE, Key::L, Command::Loop, "Loop or play once"),
        on(BARE, Key::R, Command::Reverse, "Reverse"),
        on(BARE, Key::M, Command::SwitchView, "Clip or Mix view"),
        on(BARE, Key::Q, Command::Drive, "Drive with W, A, S and D"),
        on(BARE, Key::U, Command::Curves, "Curves view"),
    ],
);
const FILES: Group = (
    "Files",
    &[
        on(COMMAND, Key::O, Command::Open, "Open…"),
        on(COMMAND.plus(SHIFT), Key::O, Command::OpenFolder, "Open a folder…"),
        on(COMMAND, Key::L, Command::OpenPath, "Open by path…"),
        on(COMMAND, Key::B, Command::Browse, "Folder or model"),
        on(BARE, Key::PageUp, Command::StepFile(-1), "Previous file"),
        on(BARE, Key::PageDown, Command::StepFile(1), "Next file"),
        on(COMMAND, Key::I, Command::AddClips, "Add clips…"),
        on(COMMAND, Key::R, Command::Reload, "Reload"),
        on(COMMAND, Key::D, Command::Compare, "Compare with…"),
        on(COMMAND.plus(SHIFT), Key::D, Command::CompareWithPrevious, "Compare with before"),
        on(COMMAND, Key::S, Command::Save, "Save the setup"),
        on(COMMAND.plus(SHIFT), Key::S, Command::SaveAs, "Save the setup as…"),
        on(COMMAND, Key::P, Command::SavePicture, "Save a picture…"),
        on(COMMAND, Key::E, Command::Export, "Export…"),
        on(COMMAND, Key::Q, Command::Quit, "Quit"),
    ],
);
const EDITING: Group = (
    "Editing",
    &[
        on(COMMAND, Key::Z, Command::Undo, "Undo"),
        on(COMMAND.plus(SHIFT), Key::Z, Command::Redo, "Redo"),
        on(BARE, Key::K, Command::AddMarker, "Add a marker"),
        on(BARE, Key::I, Command::LoopEnd(End::First), "Start the range here"),
        on(BARE, Key::O, Command::LoopEnd(End::Last), "End the range here"),
        on(BARE, Key::F2, Command::Rename(None), "Rename the clip…"),
        on(BARE, DELETE_KEY, Command::Delete, "Delete"),
        on(BARE, Key::E, Command::Toggle(Toggle::Gizmo), "Turn joints by hand"),
        on(SHIFT, Key::E, Command::ResetTurns, "Reset turned joints"),
        on(BARE, Key::Escape, Command::Deselect, "Deselect"),
    ],
);
const CAMERA: Group = (
    "Camera",
    &[
        on(BARE, Key::F, Command::FrameSelection, "Frame the selection"),
        on(SHIFT, Key::F, Command::FrameAll, "Frame all"),
        on(BARE, Key::Num1, Command::Look(Viewpoint::Front), "Front"),
        on(COMMAND, Key::Num1, Command::Look(Viewpoint::Back), "Back"),
        on(BARE, Key::Num3, Command::Look(Viewpoint::Left), "Left side"),
        on(COMMAND, Key::Num3, Command::Look(Viewpoint::Right), "Right side"),
        on(BARE, Key::Num7, Command::Look(Viewpoint::Top), "Top"),
        on(COMMAND, Key::Num7, Command::Look(Viewpoint::Bottom), "Bottom"),
        on(BARE, Key::Num0, Command::Look(Viewpoint::ThreeQuarter), "Three-quarter"),
        on(BARE, Key::Num5, Command::Toggle(Toggle::Orthographic), "Orthographic"),
        on(BARE, Key::Num4, Command::Orbit(1, 0), "Orbit left"),
        on(BARE, Key::Num6, Command::Orbit(-1, 0), "Orbit right"),
        on(BARE, Key::Num8, Command::Orbit(0, 1), "Orbit up"),
        on(BARE, Key::Num2, Command::Orbit(0, -1), "Orbit down"),
        on(BARE, Key::C, Command::NextTravel, "In place, follow, as authored"),
    ],
);
const SURFACE: Group = (
    "Surface",
    &[
        on(BARE, Key::S, Command::StepShading(1), "Next shading"),
        on(SHIFT, Key::S, Command::StepShading(-1), "Previous shading"),
        on(BARE, Key::W, Command::Toggle(Toggle::Wireframe), "Wireframe"),
        on(BARE, Key::Z, Command::Toggle(Toggle::SeeThrough), "See-through"),
    ],
);
const JOINTS: Group = (
    "Joints",
    &[
        on(BARE, Key::B, Command::Toggle(Toggle::Bones), "Bones"),
        on(BARE, Key::N, Command::Toggle(Toggle::Names), "Joint names"),
        on(BARE, Key::X, Command::Toggle(Toggle::Axes), "Joint axes"),
        on(BARE, Key::D, Command::Toggle(Toggle::DeformingOnly), "Deforming joints only"),
        on(BARE, Key::T, Command::Pose(ShownPose::Rest), "Rest pose"),
        on(SHIFT, Key::T, Command::Pose(ShownPose::Bind), "Bind pose"),
    ],
);
const MOTION: Group = (
    "Motion",
    &[
        on(BARE, Key::H, Command::Toggle(Toggle::Ghosts), "Ghosts"),
        on(BARE, Key::J, Command::Toggle(Toggle::Trails), "Trail of the selected joint"),
        on(BARE, Key::P, Command::Toggle(Toggle::RootPath), "Root path"),
        on(SHIFT, Key::B, Command::Toggle(Toggle::Bounds), "Bounds"),
        on(SHIFT, Key::J, Command::Toggle(Toggle::Springs), "Springs and colliders"),
    ],
);
const OTHER: Group = (
    "Other",
    &[
        on(BARE, Key::G, Command::Toggle(Toggle::Grid), "Grid"),
        on(SHIFT, Key::C, Command::Toggle(Toggle::Crowd), "Crowd"),
        on(BARE, Key::F3, Command::Statistics, "Statistics"),
        on(BARE, Key::OpenBracket, Command::Fold(Side::Left), "Left panel"),
        on(BARE, Key::CloseBracket, Command::Fold(Side::Right), "Right panel"),
        on(BARE, Key::Backslash, Command::Fold(Side::Bottom), "Timeline"),
        on(SHIFT, Key::Space, Command::HidePanels, "Hide all panels"),
        on(COMMAND, Key::K, Command::Palette, "Find anything…"),
        on(BARE, Key::F1, Command::Help, "Shortcuts"),
    ],
);

/// Keys that other programs have taught people, which work as well and are not listed.
const ALSO: &[Shortcut] = &[
    on(BARE, Key::Delete, Command::Delete, ""),
    on(BARE, Key::Period, Command::FrameSelection, ""),
    on(COMMAND, Key::Space, Command::HidePanels, ""),
    on(COMMAND, Key::Y, Command::Redo, ""),
];

/// The key that a Mac labels "delete" sends Backspace.
const DELETE_KEY: Key = if cfg!(target_os = "macos") { Key::Backspace } else { Key::Delete };

pub const GROUPS: &[Group] = &[PLAYBACK, MOTION, SURFACE, FILES, EDITING, CAMERA, JOINTS, OTHER];
/// Those that are submenus of View.
pub const VIEW_GROUPS: [Group; 4] = [CAMERA, SURFACE, JOINTS, MOTION];

pub fn all() -> impl Iterator<Item = &'static Shortcut> {
    GROUPS.iter().flat_map(|(_, shortcuts)| *shortcuts)
}

/// Panics for a command that has no keys.
pub fn of(command: Command) -> &'static Shortcut {
    all().find(|shortcut| shortcut.command == command).expect("the command has keys")
}

/// Such as "Next frame (Right)".
pub fn tooltip(ui: &Ui, command: Command) -> String {
    format!("{} ({})", of(command).name, of(command).keys_text(ui))
}

/// What is known of the text fields, besides whether one has the keyboard now.
#[derive(Clone, Copy)]
pub struct Typing {
    pub in_last_frame: bool,
    pub in_clip_search: bool,
}

/// The commands whose keys were pressed. No widget gets those keys.
pub fn take_pressed(ui: &Ui, Typing { in_last_frame, in_clip_search }: Typing) -> Vec<Command> {
    let typing = ui.ctx().text_edit_focused();
    let usable = |shortcut: &&Shortcut| match shortcut.command {
        Command::StepClip(_) => !typing || in_clip_search,
        Command::Undo | Command::Redo => !typing,
        // Escape has already taken the focus from a text field.
        Command::Deselect => !typing && !in_last_frame,
        Command::Help | Command::Statistics | Command::StepFile(_) => true,
        _ => !typing || shortcut.keys.modifiers.command,
    };
    let mut commands: Vec<Command> = Vec::new();
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let egui::Event::Key { key, physical_key, modifiers, pressed: true, .. } = event else { return true };
            // Some keyboard layouts have other symbols on the unshifted number row.
            let digit = physical_key.filter(|key| (Key::Num0..=Key::Num9).contains(key));
            let mut pressed = all().chain(ALSO).filter(|it| it.keys.logical_key == digit.unwrap_or(*key));
            let found = pressed.find(|it| modifiers.matches_exact(it.keys.modifiers)).filter(usable);
            commands.extend(found.map(|shortcut| shortcut.command));
            found.is_none()
        });
    });
    commands
}
