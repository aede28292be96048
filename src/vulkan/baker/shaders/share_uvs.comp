#version 460
#extension GL_GOOGLE_include_directive : require
/* Finds the broken triangles, and gives each other its level and its slot in the table. Triangles share a
 * slot if their material class, their level and their corners on every surface are equal. */
#include "corners.glsl"

#include "shared/footprint.h"

struct key {
    uvec2 mesh;
    uvec3 vertices;
    uint level, hash;
};

uint hash_of(key wanted) {
    return wanted.hash;
}

/* The fixed level, or the triangle's own, or the highest that its footprint may have. */
uint given_level(Mesh mesh, uint triangle) {
    if (is_null(mesh.it.levels))
        return mesh.it.level;
    return min(read_bytes(offset_by(mesh.it.levels, triangle - mesh.it.first_triangle, 1), 1), mesh.it.level);
}

corners first_corners; /* of this invocation's triangle, on the mesh's own surface */

bool has_key(uint triangle, key wanted) {
    Mesh mesh = mesh_of(triangle), other = Mesh(wanted.mesh);
    const uvec3 vertices = read_vertices(mesh, triangle);
    bool same = mesh.it.material_class == other.it.material_class &&
                given_level(mesh, triangle) == wanted.level && are_in_mesh(mesh, vertices);
    for (uint s = 0; same && s < mesh.it.surface_count; s++) {
        bool finite;
        same = read_corners(mesh, s, vertices, finite) ==
               (s == 0 ? first_corners : read_corners(other, s, wanted.vertices, finite));
    }
    return same;
}

#include "table.glsl"

float footprint_of(corners read, dp_vk_surface surface) {
    const vec3 u = read.u.yzx - read.u, v = read.v.yzx - read.v;
    const vec3 x = surface.to_texels[0] * u + surface.to_texels[1] * v,
               y = surface.to_texels[2] * u + surface.to_texels[3] * v;
    return max(
        dp_footprint(x[0], y[0], x[1], y[1], x[2], y[2]),
        max(dp_fade_footprint(read.alpha.y - read.alpha.x), dp_fade_footprint(read.alpha.z - read.alpha.x)));
}

/* -0 must hash as 0 does. */
uint stir(uint hash, float value) {
    const uint bits = floatBitsToUint(value);
    hash = (hash ^ (bits << 1 == 0 ? 0 : bits)) * 0x9e3779b1u;
    return hash ^ hash >> 15;
}

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE;
    if (triangle >= push.triangle_count)
        return;
    Mesh mesh = mesh_of(triangle);
    key own = key(uvec2(mesh), read_vertices(mesh, triangle), given_level(mesh, triangle), 0);
    bool sound = are_in_mesh(mesh, own.vertices);
    uint hash = mesh.it.material_class * 16 + own.level;
    float footprint = 0;
    for (uint s = 0; sound && s < mesh.it.surface_count; s++) {
        const corners read = read_corners(mesh, s, own.vertices, sound);
        if (s == 0)
            first_corners = read;
        footprint = max(footprint, footprint_of(read, Surfaces(mesh.it.surfaces).at[s]));
        [[unroll]] for (uint c = 0; c < 3; c++) {
            hash = stir(stir(hash, read.u[c]), read.v[c]);
            hash = IS_PLAIN ? hash : stir(hash, read.alpha[c]);
        }
    }
    own.hash = dp_vk_scramble(hash);
    if (!sound) {
        atomicAdd(COUNTS.broken_triangles, 1);
        atomicMax(COUNTS.first_broken, ~triangle);
        ENTRIES[triangle] = make_entry(DP_VK_SPECIAL, UNKNOWN_OPAQUE);
        return;
    }
    const int by_footprint = max(DP_FOOTPRINT_LEVEL(floatBitsToInt(footprint * mesh.it.per_texel)),
                                 int(push.flags >> DP_VK_MIN_LEVEL_SHIFT));
    ENTRIES[triangle] =
        make_entry(DP_VK_JOB, mesh.it.per_texel > 0 ? min(by_footprint, own.level) : own.level);
    /* The next pass turns this into the first triangle there. */
    uint repeat;
    FIRSTS[triangle] = (push.flags & DP_VK_SHARE_UVS) != 0 ? insert(triangle, own, repeat) : NO_SLOT;
}
