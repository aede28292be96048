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
    const uint topology = IS_PLAIN ? 0 : mesh.it.topology;
    uvec3 vertices = topology == TRIANGLE_STRIP ? uvec3(t, t + 1 + t % 2, t + 2 - t % 2)
                     : topology == TRIANGLE_FAN ? uvec3(t + 1, t + 2, 0)
                                                : 3 * t + uvec3(0, 1, 2);
    if (is_null(mesh.it.indices))
        return vertices;
    /* An aligned index lies in one word, at an offset that fits 32 bits. */
    const uint skipped = mesh.it.indices.x & 3;
    ReadWords words = ReadWords(mesh.it.indices - uvec2(skipped, 0));
    [[unroll]] for (uint c = 0; c < 3; c++) {
        const uint byte = skipped + vertices[c] * size;
        vertices[c] = IS_PLAIN ? words.at[byte / 4] >> byte % 4 * 8 & ~0u >> (32 - 8 * size)
                               : read_bytes(offset_by(mesh.it.indices, vertices[c], size), size);
    }
    return vertices;
}

float decode_number(uint bits, uint type) {
    if (type <= TYPE_FLOAT16)
        return type == TYPE_FLOAT32 ? uintBitsToFloat(bits) : unpackHalf2x16(bits).x;
    const float whole = type >= TYPE_SNORM16 ? bitfieldExtract(int(bits), 0, 16) : int(bits);
    const float one = type == TYPE_UNORM8 ? 255 : type == TYPE_UNORM16 ? 65535 : 32767;
    const float step = type == TYPE_UNORM8 ? 1.0 / 255 : type == TYPE_UNORM16 ? 1.0 / 65535 : 1.0 / 32767;
    return type == TYPE_SINT16 ? whole : abs(whole) >= one ? sign(whole) : whole * step;
}

/* One component at the three corners. */
vec3 read_component(dp_vk_attribute from, uvec3 vertices, uint component) {
    vec3 read = vec3(0);
    if (IS_PLAIN || (from.type == TYPE_FLOAT32 && (from.data.x | from.stride) % 4 == 0)) {
        [[unroll]] for (uint c = 0; c < 3; c++)
            read[c] =
                uintBitsToFloat(ReadWords(offset_by(from.data, vertices[c], from.stride)).at[component]);
        return read;
    }
    const uint size = from.type == TYPE_FLOAT32 ? 4 : from.type == TYPE_UNORM8 ? 1 : 2;
    [[dont_unroll]] for (uint c = 0; c < 3; c++, vertices = vertices.yzx) {
        const uvec2 at = offset_by(offset_by(from.data, component, size), vertices.x, from.stride);
        read = vec3(read.yz, decode_number(read_bytes(at, size), from.type));
    }
    return read;
}

/* Whether no value is larger than `most`, or is not a number. Shaders may not rely on comparisons of those.
 */
bool are_within(vec3 values, float most) {
    const uvec3 sizes = floatBitsToUint(values) & 0x7fffffffu;
    return max(max(sizes.x, sizes.y), sizes.z) <= floatBitsToUint(most);
}

/* As dp_round_to_grid(), whose additions would depend on the device's rounding mode. */
vec3 round_to_grid(vec3 uvs, float grid, float per_grid) {
    const vec3 rounded = roundEven(uvs * per_grid) * grid;
    return mix(uvs, rounded, lessThan(abs(uvs), vec3(grid * 3145728)));
}

/* For vertices within the mesh. `finite` is false if a number is not, or an alpha is negative. */
corners read_corners(Mesh mesh, uint number, uvec3 vertices, out bool finite) {
    const dp_vk_surface surface = Surfaces(mesh.it.surfaces).at[number];
    corners read = corners(vec3(0), vec3(0), vec3(1));
    if (IS_PLAIN || !is_null(surface.uvs.data)) {
        read.u = read_component(surface.uvs, vertices, 0);
        read.v = read_component(surface.uvs, vertices, 1);
    }
    if (!IS_PLAIN && !is_null(surface.alphas.data))
        read.alpha = read_component(surface.alphas, vertices, 0);
    finite = are_within(read.u, surface.largest_uv) && are_within(read.v, surface.largest_uv) &&
             are_within(read.alpha, FLT_MAX) && !any(lessThan(read.alpha, vec3(0)));
    read.u = round_to_grid(read.u, surface.grid, surface.per_grid);
    read.v = round_to_grid(read.v, surface.grid, surface.per_grid);
    return read;
}

bool are_in_mesh(Mesh mesh, uvec3 vertices) {
    return all(lessThan(vertices, uvec3(mesh.it.vertex_count)));
}

/* For the passes after the first, which found the arrays sound. The caller may have overwritten them since.
 */
bool reread_corners(Mesh mesh, View view, uvec3 vertices, out corners read) {
    bool sound = are_in_mesh(mesh, vertices);
    if (sound)
        read = read_corners(mesh, view.it.surface, vertices, sound);
    return sound;
}
