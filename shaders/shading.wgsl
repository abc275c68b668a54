// Colours a surface by what its rig does to it. Colours are sRGB throughout. Follows camera.wgsl and deform.wgsl.

// `scene::ShadingMode`.
const WEIGHTS: u32 = 1u;
const JOINTS: u32 = 2u;
const INFLUENCES: u32 = 3u;
const STRETCH: u32 = 4u;
const LIMIT_ERROR: u32 = 5u;
const NORMALS: u32 = 6u;
const CHECKER: u32 = 7u;
const DISTANCE: u32 = 8u;

override MODE: u32 = WEIGHTS;
override OPACITY: f32 = 1.0;

const CHECKS: f32 = 16.0;

struct Settings {
    // A colour and its value, rising. The last is repeated to fill the array.
    stops: array<vec4f, 9>,
    // The colour of exactly 0, and whether there is one.
    zero: vec4f,
    model_size: f32,
    // The instance that holds the bind pose, in the stretch mode.
    bind_pose: f32,
}

@group(1) @binding(0) var<uniform> camera: Camera;
// For each palette slot, its joint's colour, and 1 if that joint is selected. In the distance mode, each
// vertex's distance instead, four to a row.
@group(2) @binding(0) var<storage, read> slots: array<vec4f>;
@group(3) @binding(0) var<uniform> settings: Settings;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) view_position: vec3f,
    @location(1) view_normal: vec3f,
    // By mode: a quantity in x, a colour, the position in the bind pose, the position for a facet's normal, or a UV.
    @location(2) value: vec3f,
    // In model space, and the handedness.
    @location(3) normal: vec4f,
}

fn ramp(value: f32) -> vec3f {
    var color = settings.stops[0].rgb;
    for (var index = 1u; index < 9u; index++) {
        let low = settings.stops[index - 1u].w;
        let high = settings.stops[index];
        color = mix(color, high.rgb, saturate((value - low) / max(high.w - low, 1e-9)));
    }
    return select(color, settings.zero.rgb, settings.zero.w > 0.0 && value == 0.0);
}

fn group_at(first: Group, runs: vec4u, index: u32) -> Group {
    if index == 0u {
        return first;
    }
    return more_groups[runs.z + index - 1u];
}

// The vertex's `slots`, mixed by the weights that skin it.
fn mix_slots(first: Group, runs: vec4u) -> vec4f {
    if SKINNING == RIGID || first.weights.x == 0.0 {
        return slots[part.own_slot];
    }
    var sum = vec4f();
    var total = 0.0;
    for (var index = 0u; index <= runs.w; index++) {
        let group = group_at(first, runs, index);
        let at = group.joints + part.first_joint;
        let weights = within_limit(group.weights, 4u * index, pose.max_influences);
        sum += mat4x4f(slots[at.x], slots[at.y], slots[at.z], slots[at.w]) * weights;
        total += dot(weights, vec4f(1.0));
    }
    return sum / total;
}

fn influence_count(first: Group, runs: vec4u) -> f32 {
    if SKINNING == RIGID {
        return 1.0;
    }
    return 4.0 * f32(runs.w) + dot(vec4f(group_at(first, runs, runs.w).weights > vec4f()), vec4f(1.0));
}

@vertex
fn vertex(in: VertexInput, @builtin(vertex_index) index: u32) -> Varyings {
    let first = Group(in.joints, in.weights);
    let runs = runs_of(in.runs_at);
    let deformed = deform_input(in);
    let turn = view_from_model_turn(camera);
    var out: Varyings;
    out.clip = camera.clip_from_model * vec4f(deformed.position, 1.0);
    out.view_position = (camera.view_from_model * vec4f(deformed.position, 1.0)).xyz;
    out.view_normal = turn * deformed.normal;
    out.normal = vec4f(deformed.normal, deformed.handedness);
    if MODE == WEIGHTS {
        out.value = mix_slots(first, runs).www;
    } else if MODE == JOINTS {
        out.value = mix_slots(first, runs).rgb;
    } else if MODE == INFLUENCES {
        out.value = ramp(influence_count(first, runs));
    } else if MODE == STRETCH {
        let bound = deform(u32(settings.bind_pose), in.position, vec3f(), first, runs).position;
        out.value = (camera.view_from_model * vec4f(bound, 1.0)).xyz;
    } else if MODE == LIMIT_ERROR {
        if HAS_MORE_INFLUENCES && runs.w > 0u {
            let whole = deform_limited(in.instance, 0xffffffffu, in.position, vec3f(), first, runs).position;
            let cut = deform_limited(in.instance, 4u, in.position, vec3f(), first, runs).position;
            // Less than this is rounding.
            out.value.x = max(length((whole - cut) / settings.model_size) - 1e-6, 0.0);
        }
    } else if MODE == DISTANCE {
        out.value.x = slots[index / 4u][index % 4u];
    } else if MODE == NORMALS {
        out.value = out.view_position * turn;
    } else {
        out.value = vec3f(in.uv, 0.0);
    }
    return out;
}

// The factor by which a triangle's length has changed, in the direction where it has changed most. The arguments are
// the same two steps across it, now and in the bind pose.
fn stretch(now_x: vec3f, now_y: vec3f, bound_x: vec3f, bound_y: vec3f) -> f32 {
    // Recombine the steps so that they are of unit length and at right angles in the bind pose.
    let length_x = length(bound_x);
    let along = dot(bound_x, bound_y) / (length_x * length_x);
    let length_y = length(bound_y - along * bound_x);
    if !(length_x > 1e-12 && length_y > 1e-12) {
        return 1.0;
    }
    let x = now_x / length_x;
    let y = (now_y - along * now_x) / length_y;
    let mean = 0.5 * (dot(x, x) + dot(y, y));
    let spread = length(vec2f(0.5 * (dot(x, x) - dot(y, y)), dot(x, y)));
    let most = sqrt(mean + spread);
    let least = sqrt(max(mean - spread, 0.0));
    return select(least, most, most * least >= 1.0);
}

// Red rises with U and green with V, so that flips and seams show. Checks fade out before they shimmer.
fn checker(uv: vec2f, uv_per_px: vec2f) -> vec3f {
    let wave = 1.0 - 4.0 * abs(fract(0.5 * CHECKS * uv + 0.25) - 0.5);
    let width = max(2.0 * CHECKS * uv_per_px, vec2f(1e-6));
    let side = clamp(2.0 * wave / width, vec2f(-1.0), vec2f(1.0)) * saturate(2.0 - 0.5 * width);
    return vec3f(0.4 + 0.6 * fract(uv), 0.8) * (0.75 + 0.25 * side.x * side.y);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let position_x = dpdx(in.view_position) * 1e3;
    let position_y = dpdy(in.view_position) * 1e3;
    let value_x = dpdx(in.value);
    let value_y = dpdy(in.value);
    var light = headlight(in.view_normal, cross(position_y, position_x));
    var color = in.value;
    if MODE == WEIGHTS || MODE == LIMIT_ERROR {
        color = ramp(in.value.x);
    } else if MODE == DISTANCE {
        // Below the first stop is rounding.
        color = ramp(select(0.0, in.value.x, in.value.x >= settings.stops[0].w));
    } else if MODE == STRETCH {
        color = ramp(stretch(position_x, position_y, value_x * 1e3, value_y * 1e3));
    } else if MODE == NORMALS {
        let across = cross(value_y * 1e3, value_x * 1e3);
        let seen = select(across, -across, dot(across, in.value) > 0.0);
        let facet = select(-seen, seen, front == (in.normal.w > 0.0));
        let given = in.normal.xyz;
        color = 0.5 + 0.5 * normalize(select(given, facet, dot(given, given) < 1e-8) + vec3f(0.0, 0.0, 1e-12));
        light = 1.0;
    } else if MODE == CHECKER {
        color = checker(in.value.xy, abs(value_x.xy) + abs(value_y.xy));
    }
    return vec4f(color * light, OPACITY);
}
