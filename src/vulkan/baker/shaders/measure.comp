#version 460
#extension GL_GOOGLE_include_directive : require
/* Gives each triangle its entry: a link to an equal triangle, a special index if it is broken or its box
 * settles it, or else a job with the level that it wants. */
#include "uv_table.glsl"

#include "piece.glsl"
#include "shared/footprint.h"

shared uint jobs[2 * DP_VK_STEPS];

/* On the first mip of each surface, as the CPU's baker has it. */
uint level_by_footprint(Mesh mesh, uvec3 vertices) {
    float footprint = 0;
    for (uint v = 0, surface = ~0u; v < mesh.it.view_count; v++) {
        View view = view_of(mesh, v);
        if (view.it.surface == surface)
            continue;
        surface = view.it.surface;
        bool finite;
        const corners read = read_corners(mesh, surface, vertices, finite);
        const vec3 u = read.u.yzx - read.u, w = read.v.yzx - read.v;
        const vec3 rows[2] = {transform_row(view, 0), transform_row(view, 1)};
        const vec3 x = (rows[0][0] * u + rows[0][1] * w) * view.it.mip.width,
                   y = (rows[1][0] * u + rows[1][1] * w) * view.it.mip.height;
        footprint = max(footprint, dp_footprint(x[0], y[0], x[1], y[1], x[2], y[2]));
        footprint = max(footprint, max(dp_fade_footprint(read.alpha.y - read.alpha.x),
                                       dp_fade_footprint(read.alpha.z - read.alpha.x)));
    }
    return clamp(DP_FOOTPRINT_LEVEL(floatBitsToInt(footprint * mesh.it.per_texel)), 0, int(mesh.it.level));
}

uint measure(uint triangle) {
    Mesh mesh = mesh_of(triangle);
    key own;
    if (!make_key(mesh, triangle, own)) {
        atomicAdd(COUNTS.broken_triangles, 1);
        atomicMax(COUNTS.first_broken, ~triangle);
        return make_entry(DP_VK_SPECIAL, UNKNOWN_OPAQUE);
    }
    const uint first = (push.flags & DP_VK_SHARE_UVS) != 0 ? find_first(triangle, own) : triangle;
    if (first != triangle)
        return make_entry(DP_VK_LINK, first);

    const uint level = mesh.it.per_texel > 0 ? level_by_footprint(mesh, own.vertices) : own.level;
    uint state = 0;
    bool mixed = false;
    float extent = 0;
    for (uint v = 0; v < mesh.it.view_count; v++) {
        View view = view_of(mesh, v);
        const source from = source_of(view);
        bool finite;
        piece whole;
        const bool in_range = place(view, from, read_corners(mesh, view.it.surface, own.vertices, finite), whole);
        if (copy_error(view) >= DP_HUGE_TEXEL)
            COUNTS.bad_mips = 1;
        extent = max(extent, extent_of(whole) + whole.guard.x + whole.guard.y);
        const uint found = judge_box(view, from, whole, in_range, level, mesh.it.mode);
        mixed = mixed || found == MIXED;
        state = v == 0 ? as_seen(view, found) : intersect(state, as_seen(view, found));
    }
    if (!mixed)
        return make_entry(DP_VK_SPECIAL, state);

    const uint step = scramble(triangle) % DP_VK_LEVEL_STEPS;
    const bool two_state = mesh.it.mode == MODE_2_STATE;
    atomicAdd(jobs[(two_state ? 0 : DP_VK_STEPS) + level * DP_VK_LEVEL_STEPS + step], 1);
    return make_entry(DP_VK_JOB, level | (two_state ? JOB_2_STATE : 0) | step << JOB_STEP_SHIFT |
                                     uint(findMSB(uint(extent)) + 1) << JOB_LENGTH_SHIFT);
}

void main() {
    for (uint i = LANE; i < 2 * DP_VK_STEPS; i += DP_VK_GROUP)
        jobs[i] = 0;
    barrier();
    const uint triangle = GROUP * DP_VK_GROUP + LANE;
    if (triangle < push.triangle_count)
        ENTRIES[triangle] = measure(triangle);
    barrier();
    for (uint i = LANE; i < 2 * DP_VK_STEPS; i += DP_VK_GROUP)
        if (jobs[i] != 0)
            atomicAdd(Totals(push.totals).it.jobs[i / DP_VK_STEPS][i % DP_VK_STEPS], jobs[i]);
}
