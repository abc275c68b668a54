//! Keeps each model's meshes and textures on the GPU once, however many actors and builds share them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::gpu::{Gpu, GpuError};
use super::model::GpuModel;
use super::textures::Textures;
use crate::model::{Mesh, Model};

/// Its clones share what is uploaded, across threads.
#[derive(Clone, Default)]
pub(super) struct Uploads {
    models: Arc<Mutex<Vec<Upload>>>,
    pub textures: Textures,
}

struct Upload {
    /// The table that all models which it can draw have in common.
    meshes: Weak<Vec<Mesh>>,
    on_gpu: Arc<GpuModel>,
}

impl Uploads {
    /// Uploads the model, unless one with the same meshes has been. Other threads do not wait meanwhile.
    pub fn get(&self, gpu: &Gpu, model: &Model) -> Result<Arc<GpuModel>, GpuError> {
        if let Some(known) = self.live().iter().find(|upload| upload.meshes.as_ptr() == Arc::as_ptr(&model.meshes)) {
            return Ok(known.on_gpu.clone());
        }
        log::debug!("uploading {} meshes and {} images", model.meshes.len(), model.images.len());
        let on_gpu = Arc::new(GpuModel::new(gpu, model, Some(&self.textures))?);
        self.live().push(Upload { meshes: Arc::downgrade(&model.meshes), on_gpu: on_gpu.clone() });
        Ok(on_gpu)
    }

    /// Frees one that is no longer drawn, though a cache may still hold its model.
    pub fn forget(&self, on_gpu: &Arc<GpuModel>) {
        self.live().retain(|upload| !Arc::ptr_eq(&upload.on_gpu, on_gpu));
    }

    /// Those whose models still exist.
    fn live(&self) -> MutexGuard<'_, Vec<Upload>> {
        let mut uploads = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        uploads.retain(|upload| upload.meshes.strong_count() > 0);
        uploads
    }
}
