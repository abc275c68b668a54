// Coloured triangles, and smooth lines of a constant width on screen. Colours are sRGB. Follows camera.wgsl.

@group(0) @binding(0) var<uniform> camera: Camera;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // The distance from a line's middle and its half width, in pixels, and 1; all times w, so that dividing by the last
    // undoes perspective correction.
    @location(1) across: vec3f,
}

@vertex
fn triangle_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Varyings {
    return Varyings(camera.clip_from_model * vec4f(position, 1.0), color, vec3f(0.0, 1.0, 1.0));
}

// Moves `own` along the line until it is beyond the near plane.
fn clip_near(own: vec4f, other: vec4f) -> vec4f {
    let inside = own.w - own.z;
    let other_inside = other.w - other.z;
    if inside < 0.0 && other_inside > 0.0 {
        return mix(own, other, inside / (inside - other_inside));
    }
    return own;
}

// A strip of four corners for each line.
@vertex
fn line_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) start: vec3f,
    @location(1) start_color: vec4f,
    @location(2) end: vec3f,
    @location(3) end_color: vec4f,
    @location(4) width_pt: f32,
) -> Varyings {
    let whole_start = camera.clip_from_model * vec4f(start, 1.0);
    let whole_end = camera.clip_from_model * vec4f(end, 1.0);
    let a = clip_near(whole_start, whole_end);
    let b = clip_near(whole_end, whole_start);
    let along = normalize((b.xy / b.w - a.xy / a.w) * camera.viewport_px + vec2f(1e-6, 0.0));
    let half_px = 0.5 * width_pt * camera.pixels_per_point;
    let offset_px = (half_px + 0.5) * select(-1.0, 1.0, (corner & 1u) == 1u);
    let at_end = corner >= 2u;

    var clip = select(a, b, at_end);
    clip += vec4f(vec2f(-along.y, along.x) * 2.0 * offset_px / camera.viewport_px * clip.w, 0.0, 0.0);
    return Varyings(clip, select(start_color, end_color, at_end), vec3f(offset_px, half_px, 1.0) * clip.w);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let coverage = saturate((in.across.y - abs(in.across.x)) / in.across.z + 0.5);
    return vec4f(in.color.rgb, in.color.a * coverage);
}
