//! The built program, used as scripts and people use it.

mod allocations;
mod architecture;
mod check;
mod commands;
#[cfg(target_os = "linux")]
mod desktop;
mod export;
mod failures;
mod fix;
mod fixture;
mod hostile;
mod install;
mod pictures;
mod program;
#[cfg(target_os = "linux")]
mod window;
