/* Reads a triangle's corners from the caller's arrays, which may hold anything. */
#include "entries.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Surfaces {
    dp_vk_surface at[];
};
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer View {
    dp_vk_view it;
};

struct corners {
    vec3 u, v, alpha;
};

View view_of(Mesh mesh, uint number) {
    return View(offset_by(mesh.it.views, number, DP_VK_VIEW_BYTES));
}

/* `triangle` counts over all meshes. The vertices may be past the mesh's count. */
uvec3 read_vertices(Mesh mesh, uint triangle) {
    const uint t = triangle - mesh.it.first_triangle, size = mesh.it.index_size;
    uvec3 vertices = mesh.it.topology == TRIANGLE_STRIP ? uvec3(t, t + 1 + t % 2, t + 2 - t % 2)
                     : mesh.it.topology == TRIANGLE_FAN ? uvec3(t + 1, t + 2, 0)
                                                        : 3 * t + uvec3(0, 1, 2);
    if (!is_null(mesh.it.indices)) {
        [[unroll]] for (uint c = 0; c < 3; c++)
            vertices[c] = read_bytes(offset_by(mesh.it.indices, vertices[c], size), size);
    }
    return vertices;
}

/* One component at the three corners. */
vec3 read_component(dp_vk_attribute from, uvec3 vertices, uint component) {
    const uint size = from.type == TYPE_FLOAT32 ? 4 : from.type == TYPE_UNORM8 ? 1 : 2;
    const uvec2 data = offset_by(from.data, component, size);
    uvec3 bits;
    [[unroll]] for (uint c = 0; c < 3; c++)
        bits[c] = read_bytes(offset_by(data, vertices[c], from.stride), size);
    if (from.type == TYPE_FLOAT32)
        return uintBitsToFloat(bits);
    if (from.type == TYPE_FLOAT16)
        return vec3(unpackHalf2x16(bits.x).x, unpackHalf2x16(bits.y).x, unpackHalf2x16(bits.z).x);
    const vec3 whole =
        from.type == TYPE_SNORM16 ? vec3(max(bitfieldExtract(ivec3(bits), 0, 16), -32767)) : vec3(bits);
    const float one = from.type == TYPE_UNORM8 ? 255 : from.type == TYPE_UNORM16 ? 65535 : 32767;
    const float step = from.type == TYPE_UNORM8    ? 1.0 / 255
                       : from.type == TYPE_UNORM16 ? 1.0 / 65535
                                                   : 1.0 / 32767;
    return mix(whole * step, vec3(1), equal(whole, vec3(one)));
}

bool all_finite(vec3 values) {
    return is_finite(values.x) && is_finite(values.y) && is_finite(values.z);
}

/* As dp_round_to_grid(), whose additions would depend on the device's rounding mode. Adding 0 makes -0 equal
 * to 0 in a hash. */
vec3 round_to_grid(vec3 uvs, float grid, float per_grid) {
    precise vec3 rounded = roundEven(uvs * per_grid) * grid + 0.0;
    return mix(uvs, rounded, lessThan(abs(uvs), vec3(grid * 3145728)));
}

/* For vertices within the mesh. `finite` is false if a number is not, or an alpha is negative. */
corners read_corners(Mesh mesh, uint number, uvec3 vertices, out bool finite) {
    const dp_vk_surface surface = Surfaces(mesh.it.surfaces).at[number];
    corners read = corners(vec3(0), vec3(0), vec3(1));
    if (!is_null(surface.uvs.data)) {
        read.u = read_component(surface.uvs, vertices, 0);
        read.v = read_component(surface.uvs, vertices, 1);
    }
    if (!is_null(surface.alphas.data))
        read.alpha = read_component(surface.alphas, vertices, 0);
    const vec3 larger = max(abs(read.u), abs(read.v));
    finite = all_finite(read.u) && all_finite(read.v) && all_finite(read.alpha) &&
             all(lessThanEqual(larger, vec3(surface.largest_uv))) && !any(lessThan(read.alpha, vec3(0)));
    read.u = round_to_grid(read.u, surface.grid, surface.per_grid);
    read.v = round_to_grid(read.v, surface.grid, surface.per_grid);
    return read;
}

bool are_in_mesh(Mesh mesh, uvec3 vertices) {
    return all(lessThan(vertices, uvec3(mesh.it.vertex_count)));
}

/* The fixed level, or the triangle's own, or the highest that its footprint may have. */
uint given_level(Mesh mesh, uint triangle) {
    if (is_null(mesh.it.levels))
        return mesh.it.level;
    return min(read_bytes(offset_by(mesh.it.levels, triangle - mesh.it.first_triangle, 1), 1), mesh.it.level);
}
