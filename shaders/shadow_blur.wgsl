// Blurs the shadow's map along one axis: red a little, and green a lot. Instance 0 goes across, and 1 down.

@group(0) @binding(0) var map: texture_2d<f32>;

// `view::Shadow` leaves a margin for this many texels.
const REACH = 14;
const SIGMAS = vec2f(1.4, 5.0);

struct Varyings {
    @builtin(position) place: vec4f,
    @location(0) @interpolate(flat, either) step: vec2i,
}

// One triangle that covers the target.
@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) axis: u32) -> Varyings {
    let clip = select(vec2f(-1.0), vec2f(3.0), vec2u(corner) == vec2u(1u, 2u));
    return Varyings(vec4f(clip, 0.0, 1.0), vec2i(vec2u(1u - axis, axis)));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(map)) - 1;
    var sum = vec2f();
    // Always REACH. Told so, a software renderer unrolls the loop, and takes far longer to compile it than to run it.
    let reach = REACH * (in.step.x + in.step.y);
    for (var offset = -reach; offset <= reach; offset++) {
        let sigmas = f32(offset) / SIGMAS;
        let texel = textureLoad(map, clamp(vec2i(in.place.xy) + offset * in.step, vec2i(), last), 0);
        sum += texel.rg * exp(-0.5 * sigmas * sigmas);
    }
    return vec4f(sum / (2.5066 * SIGMAS), 0.0, 1.0);
}
