//! The command line. Results go to standard output, and messages to standard error.

mod args;
mod bench;
mod bench_crowd;
mod camera;
mod check;
mod commands;
mod diff;
mod export;
mod finish;
mod fix;
mod info;
mod integrate;
mod output;
mod pose;
mod progress;
mod render;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use commands::{Args, Command};

use crate::model::{escape_controls, steers_terminal};

/// Why a command did not finish.
#[derive(Debug)]
enum Failure {
    /// A file could not be read or written, or there is no adapter or display.
    Failed(String),
    /// The command asks for something that makes no sense.
    Usage(String),
    /// `diff` could not do its work.
    NotCompared(String),
    /// `diff` found changes, and has listed them.
    Differs,
    /// The user cancelled it.
    Interrupted,
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Runs the `rigscope` program with this process's arguments: a command, or else the window.
pub fn run() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("RIGSCOPE_LOG", "off")).init();
    // A write past `ulimit -f` then fails like any other, and does not end the program in the middle of a file.
    #[cfg(unix)]
    if let Err(error) = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    ) {
        log::info!("a limit on the size of files will end the program: {error}");
    }
    let args = Args::try_parse().unwrap_or_else(|error| {
        // The message repeats what was given, so it is made again from arguments that cannot steer a terminal.
        let plain = std::env::args_os().map(|it| escape_controls(&it.to_string_lossy()));
        let is_plain = std::env::args_os().all(|it| !it.to_string_lossy().contains(steers_terminal));
        if is_plain {
            error
        } else {
            Args::try_parse_from(plain).err().unwrap_or_else(|| clap::Error::new(error.kind()))
        }
        .exit()
    });
    let result = match args.command {
        None => crate::window::run(args.files, None, args.choices.options()).map_err(Failure::from),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Completions { shell }) => integrate::completions(shell),
        Some(Command::Desktop { remove }) => integrate::desktop(remove),
        Some(Command::Diff(args)) => diff::run(&args),
        Some(Command::Export(args)) => export::run(&args),
        Some(Command::Fix(args)) => fix::run(&args),
        Some(Command::Pose(args)) => pose::run(&args),
        Some(Command::Render(args)) => render::run(&args),
    };
    let (message, status) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => (message, 1),
        Err(Failure::Differs) => return ExitCode::from(1),
        Err(Failure::Usage(message) | Failure::NotCompared(message)) => (message, 2),
        Err(Failure::Interrupted) => ("cancelled, so nothing was written".to_owned(), progress::INTERRUPTED),
    };
    tell(format_args!("error: {message}"));
    ExitCode::from(status)
}

/// Prints a line of plain text on standard error, if anyone is listening.
fn tell(message: impl Display) {
    _ = writeln!(std::io::stderr(), "{}", escape_controls(&message.to_string()));
}
