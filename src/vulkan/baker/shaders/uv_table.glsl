/* Sharing by UV: triangles are equal if their corners on every surface, material class and level are. */
#include "corners.glsl"

struct key {
    uvec2 mesh;
    uvec3 vertices;
    uint level, hash;
};

/* Returns false if the triangle is broken. */
bool make_key(Mesh mesh, uint triangle, out key made) {
    made = key(uvec2(mesh), read_vertices(mesh, triangle), given_level(mesh, triangle), 0);
    bool whole = are_in_mesh(mesh, made.vertices);
    uint hash = mesh.it.material_class * 16 + made.level;
    for (uint s = 0; whole && s < mesh.it.surface_count; s++) {
        const corners read = read_corners(mesh, s, made.vertices, whole);
        [[unroll]] for (uint c = 0; c < 3; c++) {
            hash = scramble(hash + floatBitsToUint(read.u[c] + 0.0));
            hash = scramble(hash + floatBitsToUint(read.v[c] + 0.0)) + floatBitsToUint(read.alpha[c]);
        }
    }
    made.hash = scramble(hash);
    return whole;
}

uint hash_of(key wanted) {
    return wanted.hash;
}

bool has_key(uint triangle, key wanted) {
    Mesh mesh = mesh_of(triangle), other = Mesh(wanted.mesh);
    const uvec3 vertices = read_vertices(mesh, triangle);
    bool same = mesh.it.material_class == other.it.material_class &&
                given_level(mesh, triangle) == wanted.level && are_in_mesh(mesh, vertices);
    for (uint s = 0; same && s < mesh.it.surface_count; s++) {
        bool finite;
        same = read_corners(mesh, s, vertices, finite) == read_corners(other, s, wanted.vertices, finite);
    }
    return same;
}

#include "table.glsl"
