// What mapped.wgsl and toon.wgsl share: tangents, the second coordinates and the normal map. Follows surface.wgsl.

override HAS_NORMAL: bool = false;

@group(2) @binding(5) var normal_texture: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) view_position: vec3f,
    @location(1) view_normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    // Reversed under a mirror, as the normal is. W is the bitangent's sign.
    @location(4) view_tangent: vec4f,
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-20));
}

fn mapped_vertex(in: VertexInput, deformed: Deformed, tangent: vec4f, second_uv: vec2f) -> Varyings {
    let turn = view_from_model_turn(camera) * deformed.handedness;
    var out: Varyings;
    out.clip = camera.clip_from_model * vec4f(deformed.position, 1.0);
    out.view_position = (camera.view_from_model * vec4f(deformed.position, 1.0)).xyz;
    out.view_normal = turn * deformed.normal;
    out.view_tangent = vec4f(turn * unit_or_zero(deformed.axes * tangent.xyz), tangent.w);
    out.uvs = vec4f(in.uv, second_uv);
    out.color = in.color * material.base_color;
    return out;
}

fn bend(normal: vec3f, view_tangent: vec4f, front: bool, texel: vec3f) -> vec3f {
    // Morphs turn the normal but not the tangent.
    let tangent = unit_or_zero(view_tangent.xyz - normal * dot(normal, view_tangent.xyz));
    let bitangent = cross(normal, tangent) * select(1.0, -1.0, view_tangent.w < 0.0);
    let given = 2.0 * texel - 1.0;
    // A map of two channels leaves Z to be worked out.
    let z = select(given.z, sqrt(max(1.0 - dot(given.xy, given.xy), 1e-4)), given.z <= 0.0);
    let slope = given.xy * material.normal_scale;
    return normalize(select(-tangent, tangent, front) * slope.x + bitangent * slope.y + normal * z);
}

fn mapped_normal(normal: vec3f, in: Varyings, front: bool) -> vec3f {
    if HAS_NORMAL {
        let texel = textureSample(normal_texture, normal_sampler, place(material.normal, in.uvs));
        return bend(normal, in.view_tangent, front, texel.rgb);
    }
    return normal;
}
