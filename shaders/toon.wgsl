// Draws an MToon material, or its outline. Follows surface.wgsl and normal_map.wgsl. Vertex colours do not count.

override HAS_SHADE: bool = false;
override HAS_MATCAP: bool = false;
override HAS_EMISSION: bool = false;
override HAS_RIM_MASK: bool = false;
override HAS_OUTLINE_WIDTHS: bool = false;
// Whether this draws the back faces of a swollen copy, which show around the surface's edge.
override OUTLINE: bool = false;

// The share of the base colour that the shaded side gets from the room.
const AMBIENT = 0.1;

@group(2) @binding(3) var shade_texture: texture_2d<f32>;
@group(2) @binding(4) var shade_sampler: sampler;
@group(2) @binding(7) var matcap_texture: texture_2d<f32>;
@group(2) @binding(8) var matcap_sampler: sampler;
@group(2) @binding(9) var emission_texture: texture_2d<f32>;
@group(2) @binding(10) var emission_sampler: sampler;
@group(2) @binding(11) var rim_texture: texture_2d<f32>;
@group(2) @binding(12) var rim_sampler: sampler;
@group(2) @binding(13) var outline_texture: texture_2d<f32>;
@group(2) @binding(14) var outline_sampler: sampler;

@vertex
fn vertex(in: VertexInput, @location(7) tangent: vec4f, @location(8) second_uv: vec2f) -> Varyings {
    let deformed = deform_input(in);
    var out = mapped_vertex(in, deformed, tangent, second_uv);
    if OUTLINE {
        var width = material.toon.outline_width;
        if HAS_OUTLINE_WIDTHS {
            width *= textureSampleLevel(outline_texture, outline_sampler, place(material.outline_widths, out.uvs), 0.0).g;
        }
        let outward = camera.clip_from_model * vec4f(deformed.normal, 0.0);
        // What a unit of the model takes of the picture's height here.
        let up = vec3f(camera.clip_from_model[0].y, camera.clip_from_model[1].y, camera.clip_from_model[2].y);
        let share = 0.5 * length(up) / out.clip.w;
        out.clip += outward * width / mix(1.0, share, material.toon.is_outline_on_screen);
    }
    return out;
}

fn rim(normal: vec3f, to_eye: vec3f, uvs: vec4f) -> vec3f {
    let toon = material.toon;
    let grazing = saturate(1.0 - dot(normal, to_eye) + toon.rim_lift);
    var light = toon.rim_color * pow(max(grazing, 1e-6), max(toon.rim_power, 1e-5));
    if HAS_MATCAP {
        let right = normalize(vec3f(to_eye.z, 0.0, -to_eye.x));
        let on_sphere = vec2f(dot(right, normal), -dot(cross(to_eye, right), normal));
        light += toon.matcap_color * textureSample(matcap_texture, matcap_sampler, 0.5 + 0.495 * on_sphere).rgb;
    }
    if HAS_RIM_MASK {
        light *= textureSample(rim_texture, rim_sampler, place(material.rim_mask, uvs)).rgb;
    }
    return light;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let toon = material.toon;
    var base = material.base_color;
    var shaded = toon.shade_color;
    var glow = material.emissive;
    if TEXTURED {
        base *= textureSample(base_texture, base_sampler, place(material.base, in.uvs));
    }
    if HAS_SHADE {
        shaded *= textureSample(shade_texture, shade_sampler, place(material.metallic_roughness, in.uvs)).rgb;
    }
    if HAS_EMISSION {
        glow *= textureSample(emission_texture, emission_sampler, place(material.emission, in.uvs)).rgb;
    }
    let unmapped_normal = seen_normal(in.view_position, in.view_normal, front != OUTLINE);
    let normal = mapped_normal(unmapped_normal, in, front);

    let half_border = max(1.0 - toon.sharpness, 1e-4);
    let facing = saturate(0.5 + 0.5 * (dot(normal, LAMPS[0]) + toon.shift) / half_border);
    let lit = facing * key_visibility(in.view_position, unmapped_normal);
    let rimmed = rim(normal, towards_eye(in.view_position), in.uvs);
    var rgb = mix(shaded, base.rgb, mix(lit, 1.0, AMBIENT));
    if OUTLINE {
        rgb = toon.outline_color * mix(vec3f(1.0), rgb, toon.outline_lighting);
    } else {
        rgb += rimmed + glow;
    }
    return written(rgb * camera.exposure, base.a);
}
