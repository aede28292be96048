#version 460
// Tries known states against the device's sampler, where they are likeliest to be wrong: on the corners and
// edges of micro-triangles, and ever closer to the border with another state.
#extension GL_GOOGLE_include_directive : require
#include "bindings.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;

ARRAY_OF(CheckedPart, CheckedParts, 16);
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer FindingsOut {
    Finding at[];
};
layout(push_constant) uniform Job {
    FindingsOut findings;
    CheckedParts checked_parts;
    uint checked_count, first_seed;
};

const uint POINTS_PER_TRIANGLE = 32u;

uint seed;

uint random_bits() {
    seed = seed * 747796405u + 2891336453u;
    return hash_bits(seed);
}

float random_fraction() {
    return float(random_bits() >> 8) / 16777216.0;
}

// On a corner of the grid, on one of its three kinds of edge, or anywhere.
vec2 random_point(uint level) {
    float cells = float(1u << level);
    vec2 point = vec2(random_fraction(), random_fraction());
    point = (point.x + point.y > 1.0 ? 1.0 - point : point) * cells;
    uint kind = random_bits() % 6u;
    if (kind <= 2u)
        point.x = floor(point.x + 0.5);
    if (kind <= 1u || kind == 3u)
        point.y = floor(point.y + 0.5);
    if (kind == 4u)
        point.y = ceil(point.x + point.y) - point.x;
    return vec2(point.x, min(point.y, cells - point.x)) / cells;
}

void try_point(inout Finding finding, uint number, CheckedPart checked, Hit hit, uint state) {
    AlphaTest test = frame.parts.at[hit.part].alpha;
    float mip = random_fraction() * test.mip_span;
    float alpha = alpha_at(tracer, test, hit, (random_bits() & 1u) != 0u ? mip : floor(mip + 0.5));
    finding.known++;
    if (state == DAPPLE_OPAQUE ? alpha >= checked.opaque_from : alpha < checked.transparent_below)
        return;
    float excess = state == DAPPLE_OPAQUE ? checked.opaque_from - alpha : alpha - checked.transparent_below;
    if (finding.wrong++ == 0u || excess > finding.excess)
        finding = Finding(finding.known, finding.wrong, excess, number, hit.triangle, state, hit.u, hit.v, alpha);
}

void try_triangle(inout Finding finding) {
    uint number = random_bits() % checked_count;
    CheckedPart checked = checked_parts.at[number];
    Hit hit = Hit(0.0, 0.0, 0.0, 0u, checked.part, random_bits() % checked.triangle_count);
    uint level_and_format = DappleTriangles(frame.parts.at[hit.part].micromap.triangles).records[hit.triangle].y;
    bool two_states = level_and_format >> 16 == 1u, collapsed = corner_of(tracer, hit, 0u) == 0u;
    if (two_states || collapsed)
        return;
    // Once there is a known point and one in another state, halve the way between them.
    vec2 inside = vec2(-1.0), outside = vec2(-1.0);
    uint inside_state = 0u;
    for (uint i = 0u; i < POINTS_PER_TRIANGLE; i++) {
        vec2 point = min(inside.x, outside.x) < 0.0 ? random_point(level_and_format & 0xffffu) : (inside + outside) * 0.5;
        hit.u = point.x;
        hit.v = point.y;
        uint state = micromap_state(tracer, hit);
        if (state <= DAPPLE_OPAQUE)
            try_point(finding, number, checked, hit, state);
        if (state <= DAPPLE_OPAQUE && (inside.x < 0.0 || state == inside_state)) {
            inside = point;
            inside_state = state;
        } else {
            outside = point;
        }
    }
}

void main() {
    seed = hash_bits(first_seed + gl_GlobalInvocationID.x);
    Finding finding = Finding(0u, 0u, 0.0, 0u, 0u, 0u, 0.0, 0.0, 0.0);
    for (uint i = 0u; i < CHECKED_POINTS / POINTS_PER_TRIANGLE; i++)
        try_triangle(finding);
    findings.at[gl_GlobalInvocationID.x] = finding;
}
