// Lays the shadow's map on the ground, as translucent black, which suits any background.

@group(0) @binding(0) var map: texture_2d<f32>;
@group(0) @binding(1) var map_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// A strip of four corners.
@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) clip: vec4f) -> Varyings {
    return Varyings(clip, vec2f(vec2u(corner >> 1u, corner & 1u)));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let light = 1.0 - vec2f(0.55, 0.5) * textureSampleLevel(map, map_sampler, in.uv, 0.0).rg;
    return vec4f(0.0, 0.0, 0.0, 1.0 - light.x * light.y);
}
