// The vertex buffer read as storage, for passes that fetch their own vertices. Follows deform.wgsl.

// As `render::mesh::Vertex` lays it out.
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

fn deform_stored(instance: u32, vertex: Vertex) -> Deformed {
    let joints = (vertex.joints.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    return deform(instance, vertex.position, vertex.normal, Group(joints, vertex.weights), vertex.runs);
}
