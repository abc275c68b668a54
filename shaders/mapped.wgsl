// Draws a material with further textures, or one laid by the second set of coordinates. Follows normal_map.wgsl.

override HAS_METALLIC_ROUGHNESS: bool = false;
override HAS_OCCLUSION: bool = false;
override HAS_EMISSION: bool = false;

@group(2) @binding(3) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(4) var metallic_roughness_sampler: sampler;
@group(2) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emission_texture: texture_2d<f32>;
@group(2) @binding(10) var emission_sampler: sampler;

@vertex
fn vertex(in: VertexInput, @location(7) tangent: vec4f, @location(8) second_uv: vec2f) -> Varyings {
    return mapped_vertex(in, deform_input(in), tangent, second_uv);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = in.color;
    if TEXTURED {
        color *= textureSample(base_texture, base_sampler, place(material.base, in.uvs));
    }
    var finish = Finish(color.rgb, material.metallic, material.roughness, 1.0, material.emissive);
    let unmapped_normal = seen_normal(in.view_position, in.view_normal, front);
    let normal = mapped_normal(unmapped_normal, in, front);
    if HAS_METALLIC_ROUGHNESS {
        let uv = place(material.metallic_roughness, in.uvs);
        let texel = textureSample(metallic_roughness_texture, metallic_roughness_sampler, uv);
        finish.metallic *= texel.b;
        finish.roughness *= texel.g;
    }
    if HAS_OCCLUSION {
        let texel = textureSample(occlusion_texture, occlusion_sampler, place(material.occlusion, in.uvs));
        finish.occlusion = mix(1.0, texel.r, material.occlusion_strength);
    }
    if HAS_EMISSION {
        finish.emissive *= textureSample(emission_texture, emission_sampler, place(material.emission, in.uvs)).rgb;
    }
    return shade(finish, color.a, in.view_position, unmapped_normal, normal);
}
