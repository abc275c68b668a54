// Morphs and skins one vertex. Every pass that needs a deformed vertex calls `deform`; `anim::deform` is its CPU twin.

const RIGID: u32 = 0u;
const LINEAR: u32 = 1u;
const DUAL_QUATERNION: u32 = 2u;

// Pipeline variants, so that an ordinary mesh pays for none of what it lacks.
override SKINNING: u32 = LINEAR;
override HAS_MORPHS: bool = false;
override HAS_MORE_INFLUENCES: bool = false;

struct Pose {
    max_influences: u32,
    // Where the dual transforms start among an instance's rows.
    first_dual_row: u32,
    // What each instance takes up in `palette` and in `morph_weights`.
    row_stride: u32,
    morph_stride: u32,
}

struct Part {
    // Palette slots: the first joint of the part's skin, and the part's own node.
    first_joint: u32,
    own_slot: u32,
    first_morph_weight: u32,
}

// Four influences, heaviest first.
struct Group {
    joints: vec4u,
    weights: vec4f,
}

struct MorphDelta {
    position: vec3f,
    morph: u32,
    normal: vec3f,
}

@group(0) @binding(0) var<uniform> pose: Pose;
@group(0) @binding(1) var<uniform> part: Part;
// For each instance: three rows of `model_from_mesh` for each slot. Then, for dual quaternions, five more for each: three
// rows of stretch, the real part and the dual part.
@group(0) @binding(2) var<storage, read> palette: array<vec4f>;
@group(0) @binding(3) var<storage, read> morph_weights: array<f32>;
@group(0) @binding(4) var<storage, read> more_groups: array<Group>;
@group(0) @binding(5) var<storage, read> morph_deltas: array<MorphDelta>;
@group(0) @binding(6) var<storage, read> all_runs: array<vec4u>;

// The vertex buffers as `render::mesh::Vertex` and `ShadedVertex` lay them out, and the pose to draw them in.
struct VertexInput {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) runs_at: u32,
    @location(2) joints: vec4u,
    @location(3) weights: vec4f,
    @location(4) normal: vec3f,
    @location(5) uv: vec2f,
    @location(6) color: vec4f,
}

// Set by `deform_limited`: where the instance starts in `palette`, and how many influences count.
var<private> first_row: u32;
var<private> influence_limit: u32;

struct Deformed {
    position: vec3f,
    // Outward and of unit length, or zero if the mesh has none or has collapsed.
    normal: vec3f,
    // -1 under a mirror, which reverses the winding of the triangles; else 1.
    handedness: f32,
    // Takes a tangent to model space, but for its length.
    axes: mat3x3f,
}

// A weighted sum of palette entries. The columns of `rows` are the rows of an affine matrix.
struct Sum {
    rows: mat3x4f,
    real: vec4f,
    dual: vec4f,
    weight: f32,
}

fn rows_at(row: u32) -> mat3x4f {
    return mat3x4f(palette[row], palette[row + 1u], palette[row + 2u]);
}

fn add_slot(sum: ptr<function, Sum>, slot: u32, weight: f32, heaviest: vec4f) {
    if SKINNING == DUAL_QUATERNION {
        let row = first_row + pose.first_dual_row + 5u * slot;
        let real = palette[row + 3u];
        let signed_weight = select(weight, -weight, dot(real, heaviest) < 0.0);
        (*sum).rows += rows_at(row) * weight;
        (*sum).real += real * signed_weight;
        (*sum).dual += palette[row + 4u] * signed_weight;
    } else {
        (*sum).rows += rows_at(first_row + 3u * slot) * weight;
    }
    (*sum).weight += weight;
}

// `before` counts the influences in the vertex's earlier groups.
fn within_limit(weights: vec4f, before: u32, limit: u32) -> vec4f {
    return select(vec4f(), weights, before + vec4u(0u, 1u, 2u, 3u) < vec4u(limit));
}

fn add_group(sum: ptr<function, Sum>, slots: vec4u, all_weights: vec4f, before: u32, heaviest: vec4f) {
    let weights = within_limit(all_weights, before, influence_limit);
    add_slot(sum, slots.x, weights.x, heaviest);
    add_slot(sum, slots.y, weights.y, heaviest);
    add_slot(sum, slots.z, weights.z, heaviest);
    add_slot(sum, slots.w, weights.w, heaviest);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// The columns of the vertex's `model_from_mesh`.
fn skin(first: Group, more_start: u32, more_count: u32) -> mat4x3f {
    if SKINNING == RIGID {
        return transpose(rows_at(first_row + 3u * part.own_slot));
    }
    var slots = first.joints + part.first_joint;
    var weights = first.weights;
    if weights.x == 0.0 {
        // An unweighted vertex stays with its mesh.
        slots = vec4u(part.own_slot);
        weights.x = 1.0;
    }
    var heaviest = vec4f();
    if SKINNING == DUAL_QUATERNION {
        heaviest = palette[first_row + pose.first_dual_row + 5u * slots.x + 3u];
    }
    var sum = Sum();
    add_group(&sum, slots, weights, 0u, heaviest);
    if HAS_MORE_INFLUENCES {
        for (var index = 0u; index < more_count; index++) {
            let group = more_groups[more_start + index];
            add_group(&sum, group.joints + part.first_joint, group.weights, 4u + 4u * index, heaviest);
        }
    }
    let linear = transpose(sum.rows * (1.0 / sum.weight));
    if SKINNING == LINEAR {
        return linear;
    }
    let scale = 1.0 / max(length(sum.real), 1e-20);
    let real = sum.real * scale;
    let dual = sum.dual * scale;
    let shift = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
    return mat4x3f(
        rotate(real, linear[0]),
        rotate(real, linear[1]),
        rotate(real, linear[2]),
        rotate(real, linear[3]) + shift,
    );
}

// The start and count of a vertex's morph deltas, then those of its further groups.
fn runs_of(runs_at: u32) -> vec4u {
    if HAS_MORPHS || HAS_MORE_INFLUENCES {
        return all_runs[runs_at];
    }
    return vec4u();
}

fn deform(instance: u32, bound_position: vec3f, bound_normal: vec3f, first: Group, runs: vec4u) -> Deformed {
    return deform_limited(instance, pose.max_influences, bound_position, bound_normal, first, runs);
}

fn deform_limited(
    instance: u32,
    max_influences: u32,
    bound_position: vec3f,
    bound_normal: vec3f,
    first: Group,
    runs: vec4u,
) -> Deformed {
    first_row = instance * pose.row_stride;
    influence_limit = max_influences;
    var position = bound_position;
    var normal = bound_normal;
    if HAS_MORPHS {
        for (var index = runs.x; index < runs.x + runs.y; index++) {
            let delta = morph_deltas[index];
            let weight = morph_weights[instance * pose.morph_stride + part.first_morph_weight + delta.morph];
            position += delta.position * weight;
            normal += delta.normal * weight;
        }
    }
    let model_from_mesh = skin(first, runs.z, runs.w);

    // The cofactor matrix needs no inverse, so it survives a zero scale. The axes are brought to about 1 first, since
    // their products would underflow on a very small model.
    let extent = max(abs(model_from_mesh[0]), max(abs(model_from_mesh[1]), abs(model_from_mesh[2])));
    let scale = 1.0 / max(max(extent.x, extent.y), max(extent.z, 1e-30));
    let x = model_from_mesh[0] * scale;
    let y = model_from_mesh[1] * scale;
    let z = model_from_mesh[2] * scale;
    let cofactor = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let turned = cofactor * normal;
    let length_squared = dot(turned, turned);

    var out: Deformed;
    out.position = model_from_mesh * vec4f(position, 1.0);
    out.axes = mat3x3f(x, y, z);
    out.handedness = select(1.0, -1.0, dot(x, cofactor[0]) < 0.0);
    out.normal = turned * select(out.handedness * inverseSqrt(max(length_squared, 1e-20)), 0.0, length_squared < 1e-20);
    return out;
}

fn deform_input(in: VertexInput) -> Deformed {
    return deform(in.instance, in.position, in.normal, Group(in.joints, in.weights), runs_of(in.runs_at));
}
