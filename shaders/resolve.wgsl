// Averages the four samples of each pixel.

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

// One triangle that covers the target.
@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(select(vec2f(-1.0), vec2f(3.0), vec2u(corner) == vec2u(1u, 2u)), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(place.xy);
    let first = textureLoad(samples, pixel, 0) + textureLoad(samples, pixel, 1);
    return 0.25 * (first + textureLoad(samples, pixel, 2) + textureLoad(samples, pixel, 3));
}
