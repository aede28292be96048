#version 460
#extension GL_GOOGLE_include_directive : require
/* Links each triangle to the first that is equal, and gives a special index to each first that its box
 * settles. The rest stay jobs. */
#include "corners.glsl"

const int BOX_ROWS = 8;
#include "piece.glsl"

shared uint jobs[2 * DP_VK_STEPS], group_words;

uint measure(uint triangle, uint level, uint slot) {
    const uint first = first_in(slot, triangle);
    if (first != triangle)
        return make_entry(DP_VK_LINK, first);

    Mesh mesh = mesh_of(triangle);
    const uvec3 vertices = read_vertices(mesh, triangle);
    uint state = 0;
    bool mixed = false;
    float extent = 0;
    for (uint v = 0; v < mesh.it.view_count; v++) {
        View view = view_of(mesh, v);
        corners read;
        if (!reread_corners(mesh, view, vertices, read))
            return make_entry(DP_VK_SPECIAL, UNKNOWN_OPAQUE);
        piece whole;
        const bool in_range = place(view, read, whole);
        recentre(view, whole);
        extent = max(extent, extent_of(whole) + whole.guard.x + whole.guard.y);
        const uint found = judge_box(view, whole, in_range, level, mesh.it.mode);
        mixed = mixed || found == MIXED;
        const uint seen = as_seen(view.it.hides_opaque != 0, found);
        state = v == 0 ? seen : intersect(state, seen);
    }
    if (!mixed)
        return make_entry(DP_VK_SPECIAL, state);

    const uint wanted = level * DP_VK_LEVEL_STEPS + dp_vk_scramble(triangle) % DP_VK_LEVEL_STEPS;
    const bool two_state = mesh.it.mode == MODE_2_STATE;
    atomicAdd(jobs[(two_state ? 0 : DP_VK_STEPS) + wanted], 1);
    atomicAdd(group_words, words_at(level));
    return make_entry(DP_VK_JOB, (two_state ? JOB_2_STATE : 0) | wanted << JOB_WANTED_SHIFT |
                                     uint(findMSB(uint(extent)) + 1) << JOB_LENGTH_SHIFT);
}

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE, read = min(triangle, push.triangle_count - 1);
    const uint entry = ENTRIES[read], slot = FIRSTS[read];
    for (uint i = LANE; i < 2 * DP_VK_STEPS; i += DP_VK_GROUP)
        jobs[i] = 0;
    if (LANE == 0)
        group_words = 0;
    barrier();
    if (triangle < push.triangle_count && kind_of(entry) == DP_VK_JOB)
        ENTRIES[triangle] = measure(triangle, entry & JOB_LEVEL, slot);
    barrier();
    for (uint i = LANE; i < 2 * DP_VK_STEPS; i += DP_VK_GROUP)
        if (jobs[i] != 0)
            atomicAdd(TOTALS.jobs[i], jobs[i]);
    if (LANE == 0 && dp_vk_scan_is_one_to_one(push.triangle_count))
        WORD_SUM(GROUP) = group_words;
}
