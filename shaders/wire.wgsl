// The edges of triangles, drawn over their surface. Follows camera.wgsl, deform.wgsl and stored_vertex.wgsl.
// The index buffer comes in as an attribute, so that each corner knows which of the three it is.

@group(1) @binding(0) var<uniform> camera: Camera;
@group(2) @binding(0) var<storage, read> vertices: array<Vertex>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) barycentric: vec3f,
    @location(1) pixels_per_point: f32,
}

@vertex
fn vertex(
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) corner: u32,
    @location(0) index: u32,
) -> Varyings {
    let clip = camera.clip_from_model * vec4f(deform_stored(instance, vertices[index], vec3f()).position, 1.0);
    return Varyings(clip, vec3f(vec3u(corner % 3u) == vec3u(0u, 1u, 2u)), camera.pixels_per_point);
}

// A dark line with a faint light edge shows on any colour.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let dx = dpdx(in.barycentric);
    let dy = dpdy(in.barycentric);
    let heights_px = inverseSqrt(max(dx * dx + dy * dy, vec3f(1e-20)));
    let edges_px = abs(in.barycentric) * heights_px;
    let outside_px = min(edges_px.x, min(edges_px.y, edges_px.z)) - 0.45 * in.pixels_per_point;
    let dark = 0.8 * saturate(0.5 - outside_px);
    let light = 0.16 * saturate(1.5 - outside_px) * (1.0 - dark);
    // Small triangles get fainter lines, so that a dense mesh keeps its colours.
    let size_pt = max(heights_px.x, max(heights_px.y, heights_px.z)) / in.pixels_per_point;
    return vec4f(vec3f(light / max(dark + light, 1e-6)), (dark + light) * clamp(size_pt / 24.0, 0.3, 1.0));
}
