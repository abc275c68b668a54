// The model in further poses, each in one translucent colour. Follows camera.wgsl and deform.wgsl.

@group(1) @binding(0) var<uniform> camera: Camera;
// sRGB and alpha, for each pose.
@group(2) @binding(0) var<storage, read> colors: array<vec4f>;

struct Varyings {
    // Colour is drawn where depth equals that of an earlier pass.
    @builtin(position) @invariant clip: vec4f,
    @location(0) view_position: vec3f,
    @location(1) view_normal: vec3f,
    @location(2) color: vec4f,
}

@vertex
fn vertex(in: VertexInput) -> Varyings {
    let deformed = deform_input(in);
    let position = vec4f(deformed.position, 1.0);
    let normal = view_from_model_turn(camera) * deformed.normal;
    return Varyings(camera.clip_from_model * position, (camera.view_from_model * position).xyz, normal, colors[in.instance]);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let facet = cross(dpdy(in.view_position) * 1e3, dpdx(in.view_position) * 1e3);
    return vec4f(in.color.rgb * headlight(in.view_normal, facet), in.color.a);
}
