// The camera, as `render::actor::CameraUniform` lays it out. Depth is reversed: 1 is near.

struct Camera {
    clip_from_model: mat4x4f,
    // Scaled so that the orbit's centre is 1 away, which keeps shading the same in any units.
    view_from_model: mat4x4f,
    // To the clip space of the key light's shadow map.
    light_from_view: mat4x4f,
    viewport_px: vec2f,
    pixels_per_point: f32,
    // Multiplies the light from materials.
    exposure: f32,
    // 1, or 0 for an orthographic view.
    perspective: f32,
}

fn view_from_model_turn(camera: Camera) -> mat3x3f {
    let view = camera.view_from_model;
    return mat3x3f(view[0].xyz, view[1].xyz, view[2].xyz) * (1.0 / length(view[0].xyz));
}

// Just enough light to show form, and 1 on a surface that faces the camera. `facet` stands in for a missing normal.
fn headlight(view_normal: vec3f, facet: vec3f) -> f32 {
    let normal = select(view_normal, facet, dot(view_normal, view_normal) < 1e-8);
    return 0.55 + 0.45 * abs(normalize(normal + vec3f(0.0, 0.0, 1e-12)).z);
}
