//! The built program, used as scripts and people use it.

mod allocations;
mod check;
mod commands;
#[cfg(target_os = "linux")]
mod desktop;
mod export;
mod failures;
mod fixture;
mod pictures;
mod program;
#[cfg(target_os = "linux")]
mod window;
