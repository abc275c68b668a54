//! Tests that run the shaders, on one shared device.

mod actors;
mod crowd;
mod faults;
mod look;
mod pictures;
mod posed_looks;
mod shading;
mod textures;
mod translation;
mod vertices;

use std::sync::LazyLock;

use super::{Gpu, GpuError};

fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Result<Gpu, GpuError>> = LazyLock::new(Gpu::headless);
    GPU.as_ref().unwrap_or_else(|error| panic!("this test draws, but {error} `scripts/test` installs a driver."))
}
