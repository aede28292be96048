#version 460
#extension GL_GOOGLE_include_directive : require
/* Classifies some words in view number `argument` of their meshes, and intersects that with the earlier views.
 *
 * The work is dealt out to the lanes four times, so that it follows the contour and they stay busy:
 *   1. by word. Most are settled by their box, and the rest are open;
 *   2. by vertex of an open word, to sample it;
 *   3. by micro-triangle. One whose corners are on one side lists the cells that could still spoil that;
 *   4. by such pair of a micro-triangle and a cell, for the exact test. */
#include "corners.glsl"

#include "piece.glsl"

#include "cell.glsl"
#include "vote.glsl"

struct open_word {
    ivec2 corner;
    vec2 origin, edge_u, edge_v, guard;
    uvec2 view;
};

/* An open word's shape is its lane, and these. */
const uint LAYOUT_SHIFT = 8, MODE_SHIFT = 10;

/* A pair is a cell from the word's corner. The low bits of its column have the word's place, and those of its row
 * the micro-triangle and its side. */
const uint PAIR_ROOM = 640;
const int PAIR_SHIFT = 7;

/* Together these are under 16 KiB, which every device has. */
shared open_word open_words[DP_VK_GROUP];
shared vec4 open_alphas[IS_PLAIN ? 1 : DP_VK_GROUP];
shared uint open_shapes[DP_VK_GROUP];
shared uint vertex_sides[DP_VK_GROUP]; /* 16 bits for those that are transparent, and 16 for opaque */
shared uint vertex_leans[DP_VK_GROUP];
shared ivec2 pairs[PAIR_ROOM];
shared uint words[DP_VK_GROUP];
shared uint open_count, pairs_wanted, pairs_refused_from, was_cut_short;

ivec2 pair_owner; /* the low bits of the pairs that this lane lists */

/* Lists some cells of a row, from `cell` on, or returns false if there is no room for them all. */
bool list_cells(ivec2 cell, uint cells) {
    uint place = atomicAdd(pairs_wanted, bitCount(cells));
    if (place + bitCount(cells) > PAIR_ROOM) {
        atomicMin(pairs_refused_from, place);
        return false;
    }
    const ivec2 first = cell << PAIR_SHIFT | pair_owner;
    for (; cells != 0; cells &= cells - 1)
        pairs[place++] = first + ivec2(findLSB(cells) << PAIR_SHIFT, 0);
    return true;
}

#include "search.glsl"

piece open_piece(uint place) {
    const open_word word = open_words[place];
    const vec4 alpha = IS_PLAIN ? vec4(1, 0, 0, -1) : open_alphas[place];
    return piece(word.corner, word.origin, word.edge_u, word.edge_v, word.guard, alpha.xyz, alpha.w);
}

/* For each layout and micro-triangle of a word: its corner 0 and its scale, in quarters of the word's edges, as
 * bytes; and the bits of its three vertices. The layouts are two levels, those mirrored, one level and none. */
shared uvec2 layouts[4 * 16];

/* The 15 vertices lie in rows of 5, 4, 3, 2 and 1. */
uint vertex_number(ivec2 quarters) {
    return quarters.y * (11 - quarters.y) / 2 + quarters.x;
}

void fill_layouts(uint i) {
    const location where = locate(i % 16, i < 32 ? 2 : 3 - i / 16, i / 16 == 1);
    const ivec3 at = ivec3(vec3(where.at, where.scale) * 4);
    layouts[i] = uvec2(at.x | at.y << 8 | at.z << 16, 1u << vertex_number(at.xy) | 1u << vertex_number(at.xy + ivec2(at.z, 0)) |
                                                             1u << vertex_number(at.xy + ivec2(0, at.z)));
}

uvec2 layout_of(uint shape, uint index) {
    return layouts[(shape >> LAYOUT_SHIFT & 3) * 16 + index];
}

piece micro_triangle(uint place, uint index) {
    const int at = int(layout_of(open_shapes[place], index).x);
    return piece_at(open_piece(place), location(vec2(at & 255, at >> 8 & 255) / 4, float(at >> 16) / 4, false));
}

void sample_vertex(uint place, uint number) {
    /* Four bits for each vertex. */
    const uint column = (number < 8 ? 0x21043210u : 0x00102103u) >> 4 * (number % 8) & 15,
               row = (number < 8 ? 0x11100000u : 0x04332221u) >> 4 * (number % 8) & 15;
    View view = View(open_words[place].view);
    const piece p = open_piece(place);
    const dp_thresholds thresholds = sample_thresholds(view, p);
    const float value = sample_at(source_of(view, false), p, vec2(column, row) / 4);
    const bool transparent = value < thresholds.transparent_below, opaque = value >= thresholds.opaque_from;
    atomicOr(vertex_sides[place], (opaque ? 0x10000u : transparent ? 1 : 0) << number);
    atomicOr(vertex_leans[place], uint(opaque || (!transparent && value >= thresholds.middle)) << number);
}

/* Adds a micro-triangle's state to its word. That stands unless one of the cells that it lists fails. Returns false
 * if it has more to list. */
bool classify(uint place, uint index, inout cursor c) {
    const uint shape = open_shapes[place], mode = IS_PLAIN ? MODE_4_STATE : shape >> MODE_SHIFT & 3;
    const uint layout_number = shape >> LAYOUT_SHIFT & 3, vertices = layout_of(shape, index).y;
    if (index >= (layout_number < 2 ? 16 : layout_number == 2 ? 4 : 1))
        return true;
    View view = View(open_words[place].view);
    bool lean = bitCount(vertex_leans[place] & vertices) >= 2;
    uint found = (vertex_sides[place] >> (lean ? 16 : 0) & vertices) == vertices ? SEARCH_DONE : SEARCH_FAILS;
    if (mode != MODE_4_STATE) {
        /* Marks only guide the choice of a level, so they need no proof. */
        lean = vote(view, micro_triangle(place, index), lean);
        found = mode == MODE_2_STATE ? SEARCH_DONE : found;
    } else if (found == SEARCH_DONE && (words[shape % DP_VK_GROUP] >> 2 * index & UNKNOWN) == 0) {
        const piece p = micro_triangle(place, index);
        pair_owner = ivec2(place, index << 1 | uint(lean));
        found = search(view, source_of(view, !has_vertex_alpha(p)), p, side_of(thresholds_over(view, p), lean), c);
    }
    atomicOr(words[shape % DP_VK_GROUP], ((found == SEARCH_FAILS ? UNKNOWN : 0) | uint(lean)) << 2 * index);
    return found != SEARCH_STOPPED;
}

void test_pair(ivec2 pair) {
    const uint place = pair.x & (DP_VK_GROUP - 1), index = pair.y >> 1 & 15;
    View view = View(open_words[place].view);
    const piece p = micro_triangle(place, index);
    if (!cell_holds(source_of(view, false), p, side_of(thresholds_over(view, p), (pair.y & 1) != 0), pair >> PAIR_SHIFT))
        atomicOr(words[open_shapes[place] % DP_VK_GROUP], UNKNOWN << 2 * index);
}

/* Settles a word by its box, or lists it. */
void open(Mesh mesh, View view, uint triangle, uint level, uint place_in_job) {
    corners read;
    if (!reread_corners(mesh, view, read_vertices(mesh, triangle), read)) {
        words[LANE] = ~0u;
        return;
    }
    piece p;
    const bool in_range = place(view, read, p);
    const uint levels = min(level, 2);
    const location where = locate(place_in_job, level - levels, false);
    p = piece_at(p, where);
    recentre(view, p);
    const uint state = judge_box(view, p, in_range, levels, mesh.it.mode);
    if (state != MIXED) {
        words[LANE] = state * LOW_BITS;
        return;
    }
    const uint place = atomicAdd(open_count, 1);
    open_words[place] = open_word(p.corner, p.origin, p.edge_u, p.edge_v, p.guard, uvec2(view));
    open_shapes[place] = LANE | (levels == 2 ? uint(where.mirrored) : 3 - levels) << LAYOUT_SHIFT | mesh.it.mode << MODE_SHIFT;
    if (!IS_PLAIN)
        open_alphas[place] = vec4(p.alpha, p.alpha_slack);
}

/* Short micro-triangles never need more than the least. Long ones share 2^31 steps, however many there are. */
int step_limit() {
    return int(clamp((1u << 27) / max(COUNTS.long_words, 1), 256, 32768));
}

/* Lavapipe before Mesa 25.1 ends every loop after one turn, once an invocation has made 65,535 turns. */
bool loops_still_run() {
    uint turns = 0;
    for (uint i = push.two; i != 0; i >>= 1)
        turns++;
    return turns == 2;
}

/* A bit for each state that a word has. */
uint states_in(uint word, uint mask) {
    const uint low = word & LOW_BITS & mask, high = word >> 1 & LOW_BITS & mask;
    return uint((LOW_BITS & mask & ~(low | high)) != 0) | uint((low & ~high) != 0) << 1 |
           uint((high & ~low) != 0) << 2 | uint((low & high) != 0) << 3;
}

void classify_open_words(int limit) {
    for (uint i = LANE; i < 15 * open_count; i += DP_VK_GROUP)
        sample_vertex(i / 15, i % 15);
    cursor c = cursor(ivec2(0), -1, 0, limit);
    uint place = LANE / 16;
    for (bool has_more = true; has_more;) {
        barrier();
        for (; place < open_count && classify(place, LANE % 16, c); place += DP_VK_CLASSIFY_GRAIN)
            c = cursor(ivec2(0), -1, 0, limit);
        barrier();
        const uint count = min(pairs_wanted, pairs_refused_from);
        has_more = count != pairs_wanted;
        for (uint i = LANE; i < count; i += DP_VK_GROUP)
            test_pair(pairs[i]);
        barrier();
        if (LANE == 0) {
            pairs_wanted = 0;
            pairs_refused_from = ~0u;
        }
    }
}

/* The vertices are done with by then. */
#define group_hashes vertex_sides
#define group_states vertex_leans

void main() {
    const uint total = COUNTS.words;
    const uint count = dp_vk_words_per_group(total, push.classify_groups, DP_VK_CLASSIFY_GRAIN);
    const int limit = step_limit();
    if (GROUP * count >= total)
        return;
    if (LANE == 0) {
        open_count = pairs_wanted = was_cut_short = 0;
        pairs_refused_from = ~0u;
    }
    words[LANE] = vertex_sides[LANE] = vertex_leans[LANE] = 0;
    barrier();

    const uint word = GROUP * count + LANE;
    uint triangle, level, place_in_job, views_left = 0;
    bool hides_opaque;
    if (LANE < count && word < total) {
        triangle = triangle_of(word);
        level = ENTRIES[triangle] & JOB_LEVEL;
        place_in_job = word - FIRSTS[triangle];
        Mesh mesh = mesh_of(triangle);
        views_left = mesh.it.view_count - min(push.argument, mesh.it.view_count);
        if (views_left > 0) {
            hides_opaque = view_of(mesh, push.argument).it.hides_opaque != 0;
            open(mesh, view_of(mesh, push.argument), triangle, level, place_in_job);
        }
    }
    if (LANE >= DP_VK_GROUP - 64)
        fill_layouts(LANE % 64);
    barrier();
    if (open_count > 0)
        classify_open_words(limit);
    if (!loops_still_run())
        was_cut_short = 1;

    /* The last view sums up each job's hash and states, first within the workgroup. */
    group_hashes[LANE] = group_states[LANE] = 0;
    barrier();
    const uint first_lane = LANE - min(place_in_job, LANE);
    if (views_left > 0) {
        uint states = as_seen(hides_opaque, was_cut_short != 0 ? ~0u : words[LANE]);
        if (push.argument > 0)
            states = intersect(WORK[word], states);
        states &= word_mask(level);
        WORK[word] = states;
        if (views_left == 1) {
            atomicAdd(group_hashes[first_lane], level <= 2 ? states : scramble(states + scramble(place_in_job)));
            atomicOr(group_states[first_lane], states_in(states, word_mask(level)));
        }
    }
    barrier();
    if (views_left == 1 && LANE == first_lane) {
        atomicAdd(HASHES[triangle], group_hashes[LANE]);
        atomicOr(ENTRIES[triangle], group_states[LANE] << JOB_SEEN_SHIFT);
    }
}
