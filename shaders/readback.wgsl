// Writes deformed vertices to a buffer, for tests and `pose --vertices gpu`. Follows deform.wgsl and
// stored_vertex.wgsl.

struct Output {
    position: vec4f,
    normal: vec4f,
}

@group(1) @binding(0) var<storage, read> vertices: array<Vertex>;
// As `render::mesh::ShadedVertex` lays them out, with the normal first.
@group(1) @binding(1) var<storage, read> shaded: array<array<f32, 7>>;
@group(1) @binding(2) var<storage, read_write> outputs: array<Output>;

@compute @workgroup_size(64)
fn read_back(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&outputs) {
        return;
    }
    let deformed = deform_stored(0u, vertices[id.x], vec3f(shaded[id.x][0], shaded[id.x][1], shaded[id.x][2]));
    outputs[id.x] = Output(vec4f(deformed.position, 1.0), vec4f(deformed.normal, 0.0));
}
