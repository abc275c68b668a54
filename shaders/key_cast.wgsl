// Draws a surface's depth as the key light sees it. Follows surface.wgsl.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha: f32,
}

@vertex
fn vertex(in: VertexInput) -> Varyings {
    let seen = camera.view_from_model * vec4f(deform_input(in).position, 1.0);
    let uv = place(material.base, vec4f(in.uv, in.uv));
    return Varyings(camera.light_from_view * seen, uv, in.color.a * material.base_color.a);
}

// Only for surfaces with holes. Glass casts where it is more than half solid.
@fragment
fn fragment(in: Varyings) {
    if in.alpha * textureSample(base_texture, base_sampler, in.uv).a < select(material.cutoff, 0.5, BLENDED) {
        discard;
    }
}
