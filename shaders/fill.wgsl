// Covers the viewport with one premultiplied colour.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) color: vec4f) -> Varyings {
    return Varyings(vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0, 0.0, 1.0), color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return in.color;
}
