// The vertex buffer read as storage, for passes that fetch their own vertices. Follows deform.wgsl.

// As `render::mesh::Vertex` lays it out.
struct Vertex {
    position: vec3f,
    runs_at: u32,
    joints: vec2u,
    weights: vec2u,
}

fn deform_stored(instance: u32, vertex: Vertex, normal: vec3f) -> Deformed {
    let joints = (vertex.joints.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    let weights = vec4f(unpack2x16unorm(vertex.weights.x), unpack2x16unorm(vertex.weights.y));
    return deform(instance, vertex.position, normal, Group(joints, weights), runs_of(vertex.runs_at));
}
