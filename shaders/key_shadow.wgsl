// How much of the key light reaches a point, from the map that key_cast.wgsl draws. Follows surface.wgsl.

@group(3) @binding(0) var key_map: texture_depth_2d;
@group(3) @binding(1) var key_sampler: sampler_comparison;

// In texels: the spacing of the samples, and how far the point is lifted off its own surface. The lift covers the
// samples' reach, so that a slope never shades itself.
const KEY_SPACING = 1.4;
const KEY_LIFT = 4.5;

fn key_visibility(view_position: vec3f, normal: vec3f) -> f32 {
    let to_light = camera.light_from_view;
    let texels = f32(textureDimensions(key_map).x);
    // The map's X runs from -1 to 1.
    let texel = 2.0 / (texels * length(vec3f(to_light[0].x, to_light[1].x, to_light[2].x)));
    let facing = saturate(dot(normal, LAMPS[0]));
    let lift = normal * KEY_LIFT * sqrt(1.0 - facing * facing) + LAMPS[0] * 2.0;
    let at = (to_light * vec4f(view_position + lift * texel, 1.0)).xyz;
    let middle = vec2f(0.5, -0.5) * at.xy + 0.5;
    var lit = 0.0;
    for (var index = 0; index < 16; index++) {
        let offset = (vec2f(f32(index % 4), f32(index / 4)) - 1.5) * KEY_SPACING / texels;
        lit += textureSampleCompareLevel(key_map, key_sampler, middle + offset, at.z);
    }
    return lit / 16.0;
}
