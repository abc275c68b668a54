// The camera, as `render::renderer::CameraUniform` lays it out. Depth is reversed: 1 is near.

struct Camera {
    clip_from_model: mat4x4f,
    // Scaled so that the orbit's centre is 1 away, which keeps shading the same in any units.
    view_from_model: mat4x4f,
    viewport_px: vec2f,
    pixels_per_point: f32,
}
