//! The `rigscope` program.

use std::env;

fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device-select layer prints errors about Wayland that read as ours.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").or(env::var_os("MESA_VK_DEVICE_SELECT")).is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    rigscope::run()
}
