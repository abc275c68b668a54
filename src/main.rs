//! The `rigscope` program.

use std::env;

fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device-select layer prints errors about Wayland that read as ours.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").or(env::var_os("MESA_VK_DEVICE_SELECT")).is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    #[cfg(windows)]
    settle_console();
    rigscope::run()
}

/// A double-click gives a console program a console of its own, which this closes. The packaged rigscope.exe is marked as
/// a window program and gets none, so from a terminal it borrows that one.
#[cfg(windows)]
fn settle_console() {
    use windows_sys::Win32::System::Console::{
        ATTACH_PARENT_PROCESS, AttachConsole, FreeConsole, GetConsoleProcessList,
    };
    let mut processes = [0; 2];
    // SAFETY: the list has the length that is given, and the other two calls take no pointers.
    unsafe {
        match GetConsoleProcessList(processes.as_mut_ptr(), 2) {
            0 => _ = AttachConsole(ATTACH_PARENT_PROCESS),
            // The icon and a file that is dropped on it pass no command.
            1 if env::args_os().skip(1).all(|argument| std::path::Path::new(&argument).exists()) => _ = FreeConsole(),
            _ => {}
        }
    }
}
