//! Gets a model ready for a renderer, on any thread, so that its first frame waits for nothing.

use std::collections::HashSet;
use std::time::Duration;

use rayon::prelude::*;

use super::actor::ActorBuffers;
use super::frame::ActorFrame;
use super::gpu::{Gpu, GpuError};
use super::pipelines::{Output, SurfaceKey, SurfacePipelines};
use super::uploads::Uploads;
use crate::scene::{Scene, ShadingMode};

/// Small textures are there within this, and are worth the wait: the model would only flash plain without them.
const TEXTURE_PATIENCE: Duration = Duration::from_millis(60);

/// Shares its pipelines and uploads with the renderer that it came from.
#[derive(Clone)]
pub(crate) struct Preparer {
    pub(super) gpu: Gpu,
    pub(super) output: Output,
    pub(super) surfaces: SurfacePipelines,
    pub(super) uploads: Uploads,
}

impl Preparer {
    /// Uploads the scene's models, and compiles in parallel the surface variants that it needs.
    pub fn prepare(&self, scene: &Scene<'_>) -> Result<(), GpuError> {
        let (gpu, mut keys) = (&self.gpu, HashSet::<SurfaceKey>::new());
        for actor in &scene.actors {
            let model = self.uploads.get(gpu, actor.model)?;
            if actor.shading.mode == ShadingMode::Material {
                gpu.checked(|| {
                    let mut buffers = ActorBuffers::new(gpu, model)?;
                    buffers.upload_poses(gpu, actor);
                    let frame = ActorFrame::new(&buffers, actor, scene);
                    let surfaces =
                        [false, true].into_iter().flat_map(|translucent| frame.material_surfaces(translucent));
                    keys.extend(surfaces.map(|(key, _)| key));
                    Ok(())
                })?;
            }
        }
        keys.into_par_iter()
            .try_for_each(|key| gpu.checked(|| Ok(self.surfaces.get(gpu, self.output, key))).map(drop))?;
        gpu.checked(|| {
            self.uploads.textures.deliver(gpu, TEXTURE_PATIENCE);
            Ok(())
        })
    }
}
