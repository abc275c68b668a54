//! Gets a model ready for a renderer, on any thread, so that its first frame waits for nothing.

use std::collections::HashSet;

use rayon::prelude::*;

use super::frame::Frame;
use super::pipelines::{Output, SurfaceKey, SurfacePipelines};
use super::{Gpu, GpuError, GpuModel};
use crate::model::{Model, Palette};
use crate::view::{Scene, ShadingMode};

/// Shares its pipelines with the renderer that it came from.
pub(crate) struct Preparer {
    pub(super) gpu: Gpu,
    pub(super) output: Output,
    pub(super) surfaces: SurfacePipelines,
}

impl Preparer {
    /// Uploads the model, and compiles in parallel the surface variants that this scene needs.
    pub fn prepare(&self, model: &Model, palette: &Palette, scene: &Scene) -> Result<GpuModel, GpuError> {
        let (gpu, on_gpu) = (&self.gpu, GpuModel::new(&self.gpu, model)?);
        if scene.shading.mode == ShadingMode::Material {
            let keys: HashSet<SurfaceKey> = gpu.checked(|| {
                let frame = Frame { model: &on_gpu, poses: &on_gpu.upload(gpu, &[palette], None), palette, scene };
                let passes = [false, true].into_iter();
                Ok(passes.flat_map(|translucent| frame.material_surfaces(translucent)).map(|(key, _)| key).collect())
            })?;
            let compile = |key| gpu.checked(|| Ok(self.surfaces.get(gpu, self.output, key))).map(drop);
            keys.into_par_iter().try_for_each(compile)?;
        }
        Ok(on_gpu)
    }
}
