// What base_color.wgsl, mapped.wgsl and toon.wgsl share to draw a material. Follows camera.wgsl, deform.wgsl and studio.wgsl.

override TEXTURED: bool = false;
override UNLIT: bool = false;
// Whether fragments below the material's cutoff are dropped, and whether the rest keep their alpha.
override MASKED: bool = false;
override BLENDED: bool = false;
override OPACITY: f32 = 1.0;

// The rows of a texture's transform, which take both sets of coordinates, and its offset.
struct Placing {
    image_from_uvs: mat2x4f,
    offset: vec4f,
}

struct Toon {
    shade_color: vec3f,
    shift: f32,
    matcap_color: vec3f,
    sharpness: f32,
    rim_color: vec3f,
    rim_power: f32,
    outline_color: vec3f,
    outline_lighting: f32,
    rim_lift: f32,
    outline_width: f32,
    // 1 or 0.
    is_outline_on_screen: f32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    base: Placing,
    // In a toon material, the shade texture has this place.
    metallic_roughness: Placing,
    normal: Placing,
    occlusion: Placing,
    emission: Placing,
    rim_mask: Placing,
    outline_widths: Placing,
    toon: Toon,
}

@group(1) @binding(0) var<uniform> camera: Camera;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_texture: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;

fn place(placing: Placing, uvs: vec4f) -> vec2f {
    return uvs * placing.image_from_uvs + placing.offset.xy;
}

fn towards_eye(view_position: vec3f) -> vec3f {
    return normalize(mix(vec3f(0.0, 0.0, 1.0), -view_position, camera.perspective));
}

// On the side that is seen. `view_normal` is on the side from which the deformed triangle winds counter-clockwise.
fn seen_normal(view_position: vec3f, view_normal: vec3f, front: bool) -> vec3f {
    // With no normal, the triangle's own is found from how its position changes across the screen.
    let across = cross(dpdy(view_position) * 1e3, dpdx(view_position) * 1e3);
    let facet = select(across, -across, dot(across, towards_eye(view_position)) < 0.0);
    let given = select(-view_normal, view_normal, front);
    return normalize(select(given, facet, dot(given, given) < 1e-8) + vec3f(0.0, 0.0, 1e-12));
}

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let clamped = saturate(linear);
    return select(1.055 * pow(clamped, vec3f(1.0 / 2.4)) - 0.055, 12.92 * clamped, clamped < vec3f(0.0031308));
}

// `normal` is `unmapped_normal` as any normal map bends it.
fn shade(finish: Finish, alpha: f32, view_position: vec3f, unmapped_normal: vec3f, normal: vec3f) -> vec4f {
    var rgb = finish.base;
    if !UNLIT {
        let key_share = key_visibility(view_position, unmapped_normal);
        rgb = tone_map(max(radiance(finish, normal, towards_eye(view_position), key_share), vec3f()) * camera.exposure);
    }
    return written(rgb, alpha);
}

fn written(rgb: vec3f, alpha: f32) -> vec4f {
    if MASKED && alpha < material.cutoff {
        discard;
    }
    return vec4f(srgb_from_linear(rgb), OPACITY * select(1.0, saturate(alpha), BLENDED));
}
