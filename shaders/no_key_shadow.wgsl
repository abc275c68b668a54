// Stands in for key_shadow.wgsl below High quality.

fn key_visibility(view_position: vec3f, normal: vec3f) -> f32 {
    return 1.0;
}
