// The studio that lights materials, and the tone curve. It is in view space, so it turns with the camera.

// Three round soft boxes: a key, a fill and a rim. The columns are their directions, and then what each adds to a white
// surface that faces it. `scene::KeyShadow` has the key's direction too.
const LAMPS = mat3x3f(-0.48, 0.6, 0.64, 0.8, 0.0, 0.6, 0.48, 0.6, -0.64);
const LAMP_COLORS = mat3x3f(0.84, 0.81, 0.77, 0.15, 0.17, 0.20, 0.46, 0.48, 0.53);
// The squares of their angular radii.
const LAMP_SIZES = vec3f(0.05, 0.14, 0.08);
// The radiance of the room below and above the horizon.
const FLOOR = 0.09;
const CEILING = 0.35;

struct Finish {
    base: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
}

// `reaching` is the share of each lamp that is not in shadow.
fn diffuse_light(normal: vec3f, reaching: vec3f) -> vec3f {
    return mix(FLOOR, CEILING, 0.5 + 0.5 * normal.y) + LAMP_COLORS * (reaching * max(normal * LAMPS, vec3f()));
}

// The studio as blurred by a GGX lobe of width `alpha`. A lamp keeps its energy however far it is spread.
fn specular_light(direction: vec3f, alpha: f32, reaching: vec3f) -> vec3f {
    let height = clamp(direction.y / (0.06 + alpha), -1.0, 1.0);
    let width = LAMP_SIZES + 4.0 * alpha * alpha / (1.0 + 1.5 * alpha);
    let spread = width + 2.0 - 2.0 * (direction * LAMPS);
    let lamps = reaching * width * (1.0 + 0.25 * width) / (spread * spread);
    return mix(FLOOR, CEILING, 0.5 + 0.5 * height) + LAMP_COLORS * lamps;
}

// The share of light that is mirrored: Karis's fit to the split sum, with the energy of further bounces put back.
fn reflectance(head_on: vec3f, roughness: f32, facing: f32) -> vec3f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y;
    let scale_bias = vec2f(-1.04, 1.04) * grazing + fit.zw;
    return (head_on * scale_bias.x + scale_bias.y) * (1.0 + head_on * (1.0 / (scale_bias.x + scale_bias.y) - 1.0));
}

// glTF's metallic-roughness model. Both directions are of unit length.
fn radiance(finish: Finish, normal: vec3f, to_eye: vec3f, key_share: f32) -> vec3f {
    let reaching = vec3f(key_share, 1.0, 1.0);
    let facing = dot(normal, to_eye);
    let alpha = finish.roughness * finish.roughness;
    let mirrored = reflectance(mix(vec3f(0.04), finish.base, finish.metallic), finish.roughness, saturate(facing));
    // A rough surface gathers its light from nearer its normal.
    let direction = normalize(mix(2.0 * facing * normal - to_eye, normal, 0.8 * alpha) + vec3f(0.0, 0.0, 1e-6));
    let diffuse = finish.base * (1.0 - finish.metallic) * (1.0 - mirrored) * diffuse_light(normal, reaching);
    return (diffuse + mirrored * specular_light(direction, alpha, reaching)) * finish.occlusion + finish.emissive;
}

// Khronos PBR Neutral: colours pass as they are, less the 4% that a dielectric mirrors, until they near white.
fn tone_map(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    // Below the knee, this leaves the colour alone.
    let peak = max(max(color.r, color.g), max(color.b, 0.76));
    let new_peak = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}
