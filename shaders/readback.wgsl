// Writes deformed vertices to a buffer, for tests and `pose --vertices gpu`. Follows deform.wgsl.

// The vertex buffer itself, as `render::mesh::Vertex` lays it out.
struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    color: vec2u,
    joints: vec2u,
    weights: vec4f,
    runs: vec4u,
}

struct Output {
    position: vec4f,
    normal: vec4f,
}

@group(1) @binding(0) var<storage, read> vertices: array<Vertex>;
@group(1) @binding(1) var<storage, read_write> outputs: array<Output>;

@compute @workgroup_size(64)
fn read_back(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&outputs) {
        return;
    }
    let vertex = vertices[id.x];
    let joints = (vertex.joints.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    let deformed = deform(vertex.position, vertex.normal, Group(joints, vertex.weights), vertex.runs);
    outputs[id.x] = Output(vec4f(deformed.position, 1.0), vec4f(deformed.normal, 0.0));
}
