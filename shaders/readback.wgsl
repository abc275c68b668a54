// Writes deformed vertices to a buffer, for tests and `pose --vertices gpu`. Follows deform.wgsl and
// stored_vertex.wgsl.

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
    let deformed = deform_stored(0u, vertices[id.x]);
    outputs[id.x] = Output(vec4f(deformed.position, 1.0), vec4f(deformed.normal, 0.0));
}
