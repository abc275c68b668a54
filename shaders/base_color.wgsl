// Draws a material that has no texture but its base colour's. Follows surface.wgsl.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) view_position: vec3f,
    @location(1) view_normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

@vertex
fn vertex(in: VertexInput) -> Varyings {
    let deformed = deform_input(in);
    var out: Varyings;
    out.clip = camera.clip_from_model * vec4f(deformed.position, 1.0);
    out.view_position = (camera.view_from_model * vec4f(deformed.position, 1.0)).xyz;
    out.view_normal = view_from_model_turn(camera) * deformed.normal * deformed.handedness;
    out.uv = place(material.base, vec4f(in.uv, 0.0, 0.0));
    out.color = in.color * material.base_color;
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = in.color;
    if TEXTURED {
        color *= textureSample(base_texture, base_sampler, in.uv);
    }
    let finish = Finish(color.rgb, material.metallic, material.roughness, 1.0, material.emissive);
    let normal = seen_normal(in.view_position, in.view_normal, front);
    return shade(finish, color.a, in.view_position, normal, normal);
}
