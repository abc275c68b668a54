// Draws the model from above into the shadow's map. Red is for what nearly touches the ground, and green for all that
// hangs over it. Follows deform.wgsl.

// X and Y are clip coordinates, and Z is the height as a share of the model's size.
@group(1) @binding(0) var<uniform> map_from_model: mat4x4f;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
}

@vertex
fn vertex(
    @builtin(instance_index) instance: u32,
    @location(0) bound_position: vec3f,
    @location(1) runs_at: u32,
    @location(2) joints: vec4u,
    @location(3) weights: vec4f,
) -> Varyings {
    let position = deform(instance, bound_position, vec3f(), Group(joints, weights), runs_of(runs_at)).position;
    let on_map = map_from_model * vec4f(position, 1.0);
    return Varyings(vec4f(on_map.xy, 0.5, 1.0), on_map.z);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let nearness = saturate(1.0 - abs(in.height) / vec2f(0.1, 1.5));
    return vec4f(nearness * nearness, 0.0, 1.0);
}
