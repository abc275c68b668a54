//! The built program, used as scripts and people use it.

mod allocations;
mod architecture;
mod archives;
mod check;
mod commands;
#[cfg(target_os = "linux")]
mod desktop;
mod diff;
mod encodings;
mod export;
mod failures;
mod finding_files;
mod fix;
mod fixture;
mod hostile;
mod install;
mod pictures;
mod program;
mod rules;
#[cfg(target_os = "linux")]
mod window;
