//! Pictures of a crowd, and what they cost.

use glam::{Vec2, Vec3};

use super::gpu;
use crate::capture::Canvas;
use crate::render::{GpuTimer, Renderer, Target};
use crate::scene::{BACKGROUND, GpuTime, ShadingMode, Viewpoint};
use crate::session::tests::Driver;
use crate::session::{CameraMove, CrowdSize, StageAction, Toggle};

const SIDE_PX: u32 = 240;

/// Seen from above, with no grid.
fn crowd_of(posed: usize) -> Driver {
    let mut app = Driver::sample();
    app.act(CameraMove::Resize(Vec2::splat(SIDE_PX as f32)));
    [Toggle::Grid, Toggle::Orthographic, Toggle::Crowd].into_iter().for_each(|toggle| app.act(toggle));
    app.act(StageAction::SizeCrowd(CrowdSize { posed, most_drawn: 4 }));
    app.act(CameraMove::LookFrom(Viewpoint::Top));
    app
}

#[test]
fn each_drawn_instance_shows_in_its_place_in_any_shading() {
    let mut app = crowd_of(9);
    for mode in [ShadingMode::Material, ShadingMode::Stretch] {
        app.act(StageAction::Shade(mode));
        let scene = app.stage.scene();
        let picture = Canvas::new(gpu(), [SIDE_PX; 2], true).unwrap().picture(app.stage.scene());
        let mut quarters = [0; 4];
        for (x, y, _) in picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 != BACKGROUND) {
            quarters[(2 * (2 * y / SIDE_PX) + 2 * x / SIDE_PX) as usize] += 1;
        }
        let most = quarters.into_iter().max().unwrap();
        assert!(most > 100 && quarters.iter().all(|&covered| 2 * covered > most), "{mode:?}: {quarters:?}");
        let middle = scene.projection.project(Vec3::ZERO).unwrap();
        assert_ne!(picture.get_pixel(middle.x as u32, middle.y as u32).0, BACKGROUND);
    }
}

#[test]
fn a_crowd_takes_no_more_draws_than_one_model_and_its_time_comes_back() {
    let (gpu, format) = (gpu(), wgpu::TextureFormat::Rgba8Unorm);
    let texture = gpu.texture([SIDE_PX; 2], format, 1, 1, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let target = Target { texture: &texture, viewport: [0, 0, SIDE_PX, SIDE_PX], pixels_per_point: 1.0 };
    let mut renderer = Renderer::new(gpu, format, false);
    renderer.timer = GpuTimer::new(gpu);
    assert_eq!(renderer.timer.is_some(), gpu.adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY));
    let [one, four] = [1, 9].map(|posed| {
        let app = crowd_of(posed);
        let scene = app.stage.scene();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.draw(&mut encoder, &target, &scene).unwrap();
        renderer.timer.iter_mut().for_each(|timer| timer.finish(&mut encoder));
        gpu.queue.submit([encoder.finish()]);
        renderer.usage(&scene)
    });
    assert!(one.draws > 0);
    assert_eq!((four.draws, four.upload_bytes), (one.draws, 4 * one.upload_bytes));
    // Another test's thread may be the one that delivers the result.
    let measured = |timer: &mut GpuTimer| {
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        std::thread::yield_now();
        matches!(timer.read(gpu), GpuTime::Measured(_))
    };
    assert!(renderer.timer.is_none_or(|mut timer| (0..100_000).any(|_| measured(&mut timer))));
}
