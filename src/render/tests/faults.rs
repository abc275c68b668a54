//! Devices that are lost, and devices with small buffers.

use super::gpu;
use crate::capture::Canvas;
use crate::document::Document;
use crate::fixtures::palette_at;
use crate::render::{Gpu, GpuError, GpuModel, VertexReader};
use crate::scene::{Actor, BoneShapes, Look, Quality, View};

pub(super) fn gpu_with_buffers_of(bytes: u64) -> Gpu {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..gpu().adapter.limits() };
    Gpu::new(gpu().instance.clone(), gpu().adapter.clone(), limits).unwrap()
}

#[test]
fn all_work_on_a_lost_device_says_so() {
    let (gpu, model) = (gpu().another().unwrap(), Document::sample().built.model.clone());
    let (palette, mut canvas) = (palette_at(&model, None), Canvas::new(&gpu, [32; 2], false).unwrap());
    let (shapes, look) = (BoneShapes::new(&model), Look::new(&model));
    let scene = View::new(&model).scene(vec![Actor::new(&model, &shapes, &palette, &look)], canvas.size_px());
    let (on_gpu, mut reader) = (GpuModel::untextured(&gpu, &model).unwrap(), VertexReader::new(&gpu));
    gpu.device.destroy();
    let results: [Result<(), GpuError>; 5] = [
        GpuModel::untextured(&gpu, &model).map(drop),
        // The first draw prepares, and the second does not.
        canvas.draw(&scene),
        reader.read(&on_gpu, &palette).map(drop),
        canvas.draw(&scene),
        Canvas::new(&gpu, [32; 2], true).map(drop),
    ];
    for result in results {
        assert!(result.as_ref().is_err_and(|error| error.0.contains("was lost")), "{result:?}");
    }
}

#[test]
fn a_mesh_in_pieces_looks_as_it_does_whole() {
    let (small, model) = (gpu_with_buffers_of(8192), Document::sample().built.model.clone());
    assert!(GpuModel::untextured(&small, &model).unwrap().meshes.len() > 2 * model.meshes.len());
    let (shapes, palette) = (BoneShapes::new(&model), palette_at(&model, Some(0.3)));
    let mut view = View { quality: Quality::High, ..View::new(&model) };
    let mut look = Look::new(&model);
    view.camera.frame(&look.points(&model, &shapes, &palette), 1.0);
    look.shading.wireframe = true;
    let [whole, pieces] = [gpu(), &small].map(|gpu| {
        let mut canvas = Canvas::new(gpu, [160; 2], false).unwrap();
        canvas.picture(view.scene(vec![Actor::new(&model, &shapes, &palette, &look)], canvas.size_px()))
    });
    assert!(whole == pieces);
}
