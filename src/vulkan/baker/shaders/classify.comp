#version 460
#extension GL_GOOGLE_include_directive : require
/* Classifies some words in view number `argument` of their meshes, and intersects that with the earlier
 * views.
 *
 * The work is dealt out to the lanes again and again, so that it follows the contour and they stay busy:
 *   1. by word. Most are settled by their box, and the rest are open;
 *   2. by quarter of an open word, to sample its vertices;
 *   3. by part whose corners are on one side, to list the cells that could still spoil that;
 *   4. by such pair of a part and a cell, for the exact test.
 * A part is a micro-triangle. In small words, steps 3 and 4 first try whole quarters, which saves most of the
 * micro-triangles there. */
#include "corners.glsl"

#include "piece.glsl"

#include "cell.glsl"
#include "vote.glsl"

struct open_word {
    int corner_x, corner_y;
    float origin_x, origin_y, edges[4], guard_x, guard_y;
    uint view; /* in bytes from the meshes, which lie before the views */
};

/* An open word's shape is its lane, and these: a bit for each quarter that failed as a whole, and one for
 * each vertex that leans opaque. */
const uint LAYOUT_SHIFT = 8, MODE_SHIFT = 10, FAILED_SHIFT = 12, LEANS_SHIFT = 16;

/* Open words go through the later steps this many at a time, which is a lane for each quarter. */
const uint BATCH = DP_VK_GROUP / 4;

/* A word of up to this many texels has its quarters tried first. On an H200 there is little to choose from 7
 * to 20. */
const float SMALL_WORD = 16;

/* A part is an open word's place and an index: that of a micro-triangle, or 16 more than that of a quarter. A
 * pair adds a cell, from the first of the part's box. */
const uint PARTS = 20, INDEX_SHIFT = 7, COLUMN_SHIFT = 12, ROW_SHIFT = 22;
const uint PAIR_ROOM = 384;
const int FARTHEST_LISTED = 1023;

/* The less of this there is, the more workgroups run at once. */
shared open_word open_words[DP_VK_GROUP];
shared vec4 open_alphas[IS_PLAIN ? 1 : DP_VK_GROUP];
shared uint open_shapes[DP_VK_GROUP];
shared uint vertex_sides[BATCH]; /* 16 bits for those that are transparent, and 16 for opaque */
shared uint parts[16 * BATCH];
shared uint pairs[PAIR_ROOM];
shared uint words[DP_VK_GROUP];
shared uint open_count, part_count, pairs_wanted, pairs_refused_from, was_cut_short;

uint pair_owner; /* the low bits of the pairs that this lane lists */

/* Lists some cells of a row, from `cell` on, or returns false if there is no room for them all. */
bool list_cells(ivec2 cell, uint cells) {
    uint place = atomicAdd(pairs_wanted, bitCount(cells));
    if (place + bitCount(cells) > PAIR_ROOM) {
        atomicMin(pairs_refused_from, place);
        return false;
    }
    const uint first = pair_owner | cell.x << COLUMN_SHIFT | cell.y << ROW_SHIFT;
    do {
        pairs[place++] = first + (findLSB(cells) << COLUMN_SHIFT);
        cells &= cells - 1;
    } while (cells != 0);
    return true;
}

#include "search.glsl"

piece open_piece(uint place) {
    const open_word w = open_words[place];
    const vec4 alpha = IS_PLAIN ? vec4(1, 0, 0, -1) : open_alphas[place];
    return piece(ivec2(w.corner_x, w.corner_y), vec2(w.origin_x, w.origin_y), vec2(w.edges[0], w.edges[1]),
                 vec2(w.edges[2], w.edges[3]), vec2(w.guard_x, w.guard_y), alpha.xyz, alpha.w);
}

View open_view(uint place) {
    return View(offset_by(push.meshes, open_words[place].view, 1));
}

/* For each layout and part of a word: the bits of its three vertices, and above them in fields of 4 bits
 * its corner 0 and its scale, in quarters of the word's edges. The layouts are two levels, those mirrored,
 * one level and none. One that a layout lacks has no vertices. */
shared uint layouts[4 * PARTS];

/* The 15 vertices lie in rows of 5, 4, 3, 2 and 1. */
uint vertex_bit(ivec2 quarters) {
    return 1u << (quarters.y * (11 - quarters.y) / 2 + quarters.x);
}

void fill_layouts(uint i) {
    const uint number = i / PARTS, index = i % PARTS, levels = index >= 16 ? 1 : number < 2 ? 2 : 3 - number;
    const location where = locate(index % 16, levels, number == 1);
    const ivec3 at = ivec3(vec3(where.at, where.scale) * 4);
    const uint vertices =
        vertex_bit(at.xy) | vertex_bit(at.xy + ivec2(at.z, 0)) | vertex_bit(at.xy + ivec2(0, at.z));
    layouts[i] = index % 16 < 1u << 2 * levels ? vertices | at.x << 20 | at.y << 24 | at.z << 28 : 0;
}

uint layout_of(uint shape, uint index) {
    return layouts[(shape >> LAYOUT_SHIFT & 3) * PARTS + index];
}

piece part_piece(uint place, uint layout_bits) {
    const int at = int(layout_bits);
    return piece_at(open_piece(place),
                    location(vec2(at >> 20 & 15, at >> 24 & 15) / 4, float(at >> 28) / 4, false));
}

/* Samples a quarter of a word's vertices. The sixteenth is spare. */
void sample_vertices(uint place, uint quarter) {
    /* Four bits for each vertex. */
    const uint columns = (quarter < 2 ? 0x21043210u : 0x00102103u) >> 16 * (quarter % 2),
               rows = (quarter < 2 ? 0x11100000u : 0x04332221u) >> 16 * (quarter % 2);
    View view = open_view(place);
    const source from = source_of(view, false);
    const piece p = open_piece(place);
    const dp_thresholds thresholds = sample_thresholds(view, p);
    uint sides = 0, leans = 0;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        const float value = sample_at(from, p, vec2(columns >> 4 * i & 15, rows >> 4 * i & 15) / 4);
        const bool transparent = value < thresholds.transparent_below,
                   opaque = value >= thresholds.opaque_from;
        sides |= (opaque ? 0x10000u : transparent ? 1 : 0) << i;
        leans |= uint(opaque || (!transparent && value >= thresholds.middle)) << i;
    }
    atomicOr(vertex_sides[place % BATCH], sides << 4 * quarter);
    atomicOr(open_shapes[place], leans << (LEANS_SHIFT + 4 * quarter));
}

/* Gives a quarter of a word's micro-triangles the side of their corners, or else unknown, and returns those.
 */
uint judge_corners(uint place, uint quarter) {
    const uint shape = open_shapes[place], sides = vertex_sides[place % BATCH];
    uint states = 0;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        const uint vertices = layout_of(shape, 4 * quarter + i) & 0x7fff;
        const bool lean = bitCount(shape >> LEANS_SHIFT & vertices) >= 2;
        states |=
            ((vertices != 0 && (sides >> (lean ? 16 : 0) & vertices) == vertices ? 0 : UNKNOWN) | uint(lean))
            << 2 * i;
    }
    atomicOr(words[shape % DP_VK_GROUP], states << 8 * quarter);
    return states;
}

uint mode_of(uint shape) {
    return IS_PLAIN ? MODE_4_STATE : shape >> MODE_SHIFT & 3;
}

uint state_of(uint shape, uint index) {
    return words[shape % DP_VK_GROUP] >> (index < 16 ? 2 * index : 8 * (index - 16)) & 3;
}

void fail(uint place, uint index) {
    if (index < 16)
        atomicOr(words[open_shapes[place] % DP_VK_GROUP], UNKNOWN << 2 * index);
    else
        atomicOr(open_shapes[place], 1u << (FAILED_SHIFT + index - 16));
}

/* A part keeps the side of its corners unless its search fails, or a cell that it lists. Returns false if it
 * has more to list. */
bool classify(uint part, inout cursor c) {
    const uint place = part % DP_VK_GROUP, index = part >> INDEX_SHIFT;
    const uint shape = open_shapes[place], state = state_of(shape, index);
    View view = open_view(place);
    const piece p = part_piece(place, layout_of(shape, index));
    if (mode_of(shape) != MODE_4_STATE) {
        /* Marks only guide the choice of a level, so they need no proof. */
        const uint voted =
            (mode_of(shape) == MODE_2_STATE ? 0 : state & UNKNOWN) | uint(vote(view, p, (state & 1) != 0));
        atomicXor(words[shape % DP_VK_GROUP], (state ^ voted) << 2 * index);
        return true;
    }
    if (state >= UNKNOWN) /* a cell that it listed earlier has failed */
        return true;
    pair_owner = part;
    const side wanted = side_of(thresholds_over(view, p), state == OPAQUE);
    const uint found = search(view, source_of(view, !has_vertex_alpha(p)), p, wanted, c);
    if (found == SEARCH_FAILS)
        fail(place, index);
    return found != SEARCH_STOPPED;
}

void test_pair(uint pair) {
    const uint place = pair % DP_VK_GROUP, index = pair >> INDEX_SHIFT & 31, shape = open_shapes[place];
    View view = open_view(place);
    const piece p = part_piece(place, layout_of(shape, index));
    const side wanted = side_of(thresholds_over(view, p), (state_of(shape, index) & 1) != 0);
    ivec2 first, last;
    find_cells(p, first, last);
    if (!cell_holds(source_of(view, false), p, wanted,
                    first + ivec2(pair >> COLUMN_SHIFT & FARTHEST_LISTED, pair >> ROW_SHIFT)))
        fail(place, index);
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
    open_words[place] = open_word(p.corner.x, p.corner.y, p.origin.x, p.origin.y,
                                  float[4](p.edge_u.x, p.edge_u.y, p.edge_v.x, p.edge_v.y), p.guard.x,
                                  p.guard.y, uvec2(view).x - push.meshes.x);
    open_shapes[place] =
        LANE | (levels == 2 ? uint(where.mirrored) : 3 - levels) << LAYOUT_SHIFT | mesh.it.mode << MODE_SHIFT;
    if (!IS_PLAIN)
        open_alphas[place] = vec4(p.alpha, p.alpha_slack);
}

/* Short micro-triangles never need more than the least. Long ones share 2^31 steps, however many there are.
 */
int step_limit() {
    return int(clamp((1u << 27) / max(COUNTS.long_words, 1), 256, 32768));
}

/* Older versions of lavapipe end every loop after one turn, once an invocation has made 65,535 turns. */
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

/* Takes the listed parts through their searches and tests, and empties the list. */
void classify_parts(int limit) {
    const uint count = part_count;
    cursor c = cursor(ivec2(0), -1, 0, limit);
    uint next = LANE;
    for (bool has_more = true; has_more;) {
        for (; next < count && classify(parts[next], c); next += DP_VK_GROUP)
            c = cursor(ivec2(0), -1, 0, limit);
        barrier();
        const uint pair_count = min(pairs_wanted, pairs_refused_from);
        has_more = pair_count != pairs_wanted;
        for (uint i = LANE; i < pair_count; i += DP_VK_GROUP)
            test_pair(pairs[i]);
        barrier();
        if (LANE == 0) {
            part_count = pairs_wanted = 0;
            pairs_refused_from = ~0u;
        }
        barrier();
    }
}

/* Lists a quarter's micro-triangles that have their corners on one side, or for two states all. */
void list_micro_triangles(uint place, uint quarter, uint states) {
    const uint shape = open_shapes[place], number = shape >> LAYOUT_SHIFT & 3;
    const uint present = number < 2 ? 0x55 : quarter > 0 ? 0 : number == 2 ? 0x55 : 1;
    uint listed = present & (mode_of(shape) == MODE_4_STATE ? ~states >> 1 : ~0u);
    for (uint at = listed != 0 ? atomicAdd(part_count, bitCount(listed)) : 0; listed != 0;
         listed &= listed - 1)
        parts[at++] = place | (4 * quarter + findLSB(listed) / 2) << INDEX_SHIFT;
}

void classify_batch(uint first_place, int limit) {
    const uint place = first_place + LANE / 4, quarter = LANE % 4;
    const bool is_open = place < open_count;
    if (is_open)
        sample_vertices(place, quarter);
    barrier();
    const uint states = is_open ? judge_corners(place, quarter) : ~0u;
    /* Where one turn of the lanes takes all micro-triangles, trying quarters would only add a turn. */
    const bool as_whole = open_count > DP_VK_CLASSIFY_GRAIN && (states & ~LOW_BITS) == 0 &&
                          (open_shapes[place] >> LAYOUT_SHIFT & 3) < 2 &&
                          mode_of(open_shapes[place]) == MODE_4_STATE &&
                          extent_of(open_piece(place)) <= SMALL_WORD;
    /* Quarters go beside the other micro-triangles, and those of the quarters that fail go after. */
    if (as_whole)
        parts[atomicAdd(part_count, 1)] = place | (16 + quarter) << INDEX_SHIFT;
    for (uint turn = 0; turn < 2; turn++) {
        if (is_open && (turn == 0 ? !as_whole : (open_shapes[place] >> (FAILED_SHIFT + quarter) & 1) != 0))
            list_micro_triangles(place, quarter, states);
        barrier();
        if (LANE < BATCH)
            vertex_sides[LANE] = 0;
        if (part_count == 0)
            break;
        classify_parts(limit);
    }
    barrier();
}

/* These are done with by then. */
#define group_hashes parts
#define group_states pairs

void main() {
    const uint total = COUNTS.words;
    const uint count = dp_vk_words_per_group(total, push.classify_groups, DP_VK_CLASSIFY_GRAIN);
    const int limit = step_limit();
    if (GROUP * count >= total)
        return;
    if (LANE == 0) {
        open_count = part_count = pairs_wanted = was_cut_short = 0;
        pairs_refused_from = ~0u;
    }
    words[LANE] = vertex_sides[LANE % BATCH] = 0;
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
    if (LANE >= DP_VK_GROUP - 4 * PARTS)
        fill_layouts(DP_VK_GROUP - 1 - LANE);
    barrier();
    for (uint place = 0; place < open_count; place += BATCH)
        classify_batch(place, limit);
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
            atomicAdd(group_hashes[first_lane], level <= 2 ? states : dp_vk_word_hash(states, place_in_job));
            atomicOr(group_states[first_lane], states_in(states, word_mask(level)));
        }
    }
    barrier();
    if (views_left == 1 && LANE == first_lane) {
        atomicAdd(HASHES[triangle], group_hashes[LANE]);
        atomicOr(ENTRIES[triangle], group_states[LANE] << JOB_SEEN_SHIFT);
    }
}
