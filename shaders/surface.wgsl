// Draws a deformed surface under lights that move with the camera. Follows camera.wgsl and deform.wgsl.

override TEXTURED: bool = false;
override UNLIT: bool = false;
// Whether fragments below the material's cutoff are dropped, and whether the rest keep their alpha.
override MASKED: bool = false;
override BLENDED: bool = false;
override OPACITY: f32 = 1.0;

struct Material {
    base_color: vec4f,
    // The rows of the texture's transform.
    image_from_uv: mat2x4f,
    cutoff: f32,
}

@group(1) @binding(0) var<uniform> camera: Camera;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_texture: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) view_position: vec3f,
    // On the side from which the deformed triangle winds counter-clockwise.
    @location(1) view_normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

@vertex
fn vertex(
    @builtin(instance_index) instance: u32,
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) color: vec4f,
    @location(3) joints: vec4u,
    @location(4) weights: vec4f,
    @location(5) runs: vec4u,
) -> Varyings {
    let deformed = deform(instance, position_u.xyz, normal_v.xyz, Group(joints, weights), runs);
    var out: Varyings;
    out.clip = camera.clip_from_model * vec4f(deformed.position, 1.0);
    out.view_position = (camera.view_from_model * vec4f(deformed.position, 1.0)).xyz;
    out.view_normal = view_from_model_turn(camera) * deformed.normal * deformed.handedness;
    out.uv = vec4f(position_u.w, normal_v.w, 1.0, 0.0) * material.image_from_uv;
    out.color = color * material.base_color;
    return out;
}

const KEY = vec3f(-0.42, 0.62, 0.663);
const KEY_HALFWAY = vec3f(-0.23, 0.34, 0.912);
const FILL = vec3f(0.78, -0.08, 0.62);

fn light(base: vec3f, normal: vec3f) -> vec3f {
    let sky = mix(0.10, 0.26, normal.y * 0.5 + 0.5);
    let key = max(dot(normal, KEY), 0.0);
    let fill = max(dot(normal, FILL), 0.0);
    // A faint gloss and rim keep the form of dark surfaces readable.
    var gloss = max(dot(normal, KEY_HALFWAY), 0.0);
    gloss *= gloss;
    gloss *= gloss;
    gloss *= gloss;
    gloss *= gloss;
    let edge = 1.0 - abs(normal.z);
    let diffuse = sky + key * vec3f(0.70, 0.68, 0.64) + fill * vec3f(0.19, 0.21, 0.25);
    return base * diffuse + 0.025 * gloss * gloss + 0.02 * edge * edge * edge;
}

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let clamped = saturate(linear);
    return select(1.055 * pow(clamped, vec3f(1.0 / 2.4)) - 0.055, 12.92 * clamped, clamped < vec3f(0.0031308));
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = in.color;
    if TEXTURED {
        color *= textureSample(base_texture, base_sampler, in.uv);
    }
    var rgb = color.rgb;
    if !UNLIT {
        // With no normal, the triangle's own is found from how its position changes across the screen.
        let across = cross(dpdy(in.view_position) * 1e3, dpdx(in.view_position) * 1e3);
        let facet = select(across, -across, dot(across, in.view_position) > 0.0);
        let given = select(-in.view_normal, in.view_normal, front);
        rgb = light(rgb, normalize(select(given, facet, dot(given, given) < 1e-8) + vec3f(0.0, 0.0, 1e-12)));
    }
    if MASKED && color.a < material.cutoff {
        discard;
    }
    return vec4f(srgb_from_linear(rgb), OPACITY * select(1.0, saturate(color.a), BLENDED));
}
