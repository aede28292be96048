/* Classifies a batch of open words: those that their box does not settle.
 *
 * The work is dealt out to the lanes again and again, so that it follows the contour and they stay busy:
 *   1. by quarter of a word, to sample its vertices;
 *   2. by part whose corners are on one side, to list the cells that could still spoil that;
 *   3. by such pair of a part and a cell, for the exact test.
 * A part is a micro-triangle. In small words, steps 2 and 3 first try whole quarters, which saves most of the
 * micro-triangles there. */
#include "cell.glsl"
#include "vote.glsl"

/* As vectors, which are read at once. The edges are those of a micro-triangle. */
struct open_word {
    vec4 origin_and_guard, edges;
    ivec2 corner;
    uint view; /* in bytes from the meshes, which lie before the views */
    uint shape;
};

/* A shape is the word's lane, and these. */
const uint LEVELS_SHIFT = 8, MODE_SHIFT = 10, MIRRORED = 1u << 12;

const uint BATCH = DP_VK_GROUP / 4;

/* A quarter of up to this many texels is tried as a whole first. On an H100 there is little to choose from 6
 * to 16. */
const float SMALL_QUARTER = 8;

/* A part is its word's place in the batch, MIRRORED, and these. It lies at X and Y, in edges of a
 * micro-triangle, and has the signed SCALE. INDEX is that of its first micro-triangle. */
const uint INDEX_SHIFT = 8, IS_OPAQUE = 1u << 13, FAILED = 1u << 14, X_SHIFT = 20, Y_SHIFT = 24,
           SCALE_SHIFT = 28;

/* A pair is a part's place in the list, and a cell from that of the part's corner 0, with signs. */
const uint COLUMN_SHIFT = 10, ROW_SHIFT = 21;
const uint PAIR_ROOM = 4 * DP_VK_GROUP;
const int FARTHEST_LISTED = 1023;

/* The less of this there is, the more workgroups run at once. */
shared uint words[DP_VK_GROUP];
shared open_word open_words[BATCH];
shared vec4 open_alphas[IS_PLAIN ? 1 : BATCH];
shared uint parts[20 * BATCH];
shared uint pairs[PAIR_ROOM];
shared uint part_count, pairs_wanted, pairs_refused_from;

/* Rows of cells that a search takes at a time, so that their reads overlap. */
const int ROWS = 2;

uint pair_owner; /* the place of the part whose cells this lane lists */

/* Lists `count` cells of some rows, from `cell` on, or returns false if there is no room for them all. */
bool list_cells(ivec2 cell, uint rows[ROWS], int count) {
    uint place = atomicAdd(pairs_wanted, count);
    if (place + count > PAIR_ROOM) {
        atomicMin(pairs_refused_from, place);
        return false;
    }
    cell += FARTHEST_LISTED;
    const uint first = pair_owner + (cell.x << COLUMN_SHIFT) + (cell.y << ROW_SHIFT);
    [[unroll]] for (uint row = 0; row < ROWS; row++) {
        [[dont_unroll]] for (uint cells = rows[row]; cells != 0; cells &= cells - 1)
            pairs[place++] = first + (row << ROW_SHIFT) + (findLSB(cells) << COLUMN_SHIFT);
    }
    return true;
}

/* Short micro-triangles never need more steps than the least. Long ones share 2^31, however many there are.
 */
bool may_go_on(int steps) {
    return steps < 256 || steps < min(1 << 26 >> findMSB(COUNTS.long_words | 1), 32768);
}

#include "search.glsl"

View view_of(uint part) {
    return View(offset_by(push.meshes, open_words[part % BATCH].view, 1));
}

uint shape_of(uint part) {
    return open_words[part % BATCH].shape;
}

uint mode_of(uint part) {
    return IS_PLAIN ? MODE_4_STATE : shape_of(part) >> MODE_SHIFT & 3;
}

int scale_of(uint part) {
    return int(part) >> SCALE_SHIFT;
}

/* One of the four parts that a part is cut into, by its place along the curve. */
uint child_of(uint part, uint child) {
    const int scale = scale_of(part) >> 1;
    const uint across = child == 1 || child == ((part & MIRRORED) != 0 ? 0 : 2) ? 1u << X_SHIFT : 0;
    const uint moved = across + ((child & 1) << Y_SHIFT) + ((child == 1 ? -3 : -1) << SCALE_SHIFT);
    return (part ^ (child & 1) * MIRRORED) + scale * moved + (child * scale * scale << INDEX_SHIFT);
}

piece piece_of(uint part) {
    const open_word w = open_words[part % BATCH];
    const vec4 alpha = IS_PLAIN ? vec4(1, 0, 0, -1) : open_alphas[part % BATCH];
    return piece_at(piece(w.corner, w.origin_and_guard.xy, w.edges.xy, w.edges.zw, w.origin_and_guard.zw,
                          alpha.xyz, alpha.w),
                    location(vec2(part >> X_SHIFT & 15, part >> Y_SHIFT & 15), scale_of(part), false));
}

/* Of the part's first state in its word. */
uint shift_of(uint part) {
    return 2 * (part >> INDEX_SHIFT & 15);
}

side wanted_by(uint part, piece p) {
    return side_of(thresholds_over(view_of(part), p), (part & IS_OPAQUE) != 0);
}

/* A part keeps the side of its corners unless its search fails, or a cell that it lists. */
uint classify(uint place, inout cursor c) {
    const uint part = parts[place];
    View view = view_of(part);
    const piece p = piece_of(part);
    if (mode_of(part) != MODE_4_STATE) {
        /* Marks only guide the choice of a level, so they need no proof. */
        const uint state = words[shape_of(part) % DP_VK_GROUP] >> shift_of(part) & 3;
        const uint voted = vote(view, p, state) & (mode_of(part) == MODE_2_STATE ? 1 : 3);
        atomicXor(words[shape_of(part) % DP_VK_GROUP], (state ^ voted) << shift_of(part));
        return SEARCH_DONE;
    }
    if ((part & FAILED) != 0) /* by a cell that it listed earlier */
        return SEARCH_FAILS;
    pair_owner = place;
    const uint found = search(view, source_of(view, !has_vertex_alpha(p)), p, wanted_by(part, p), c);
    if (found == SEARCH_FAILS)
        parts[place] = part | FAILED;
    return found;
}

/* Lanes that fail one part at once all write the same. */
void test_pair(uint pair) {
    const uint place = pair % (1u << COLUMN_SHIFT), part = parts[place];
    const piece p = piece_of(part);
    const ivec2 cell = ivec2(pair % (1u << ROW_SHIFT) >> COLUMN_SHIFT, pair >> ROW_SHIFT) - FARTHEST_LISTED;
    if (!cell_holds(source_of(view_of(part), false), p, wanted_by(part, p), ivec2(floor(p.origin)) + cell))
        parts[place] = part | FAILED;
}

/* Lists those of a quarter's micro-triangles whose state has its low bit in `listed`. */
void list_children(uint quarter, uint listed) {
    uint place = atomicAdd(part_count, bitCount(listed));
    [[unroll]] for (uint i = 0; i < 4; i++)
        if ((listed >> 2 * i & 1) != 0)
            parts[place++] = child_of(quarter, i);
}

uint part_of_word(uint place) {
    return place | (shape_of(place) & MIRRORED) | 4u << SCALE_SHIFT;
}

uint levels_of(uint part) {
    return shape_of(part) >> LEVELS_SHIFT & 3;
}

/* For each of three kinds, and each lane: bit x + 5 y for each of its vertices that is of that kind. The
 * pairs are not yet in use. */
#define vertex_bits(kind, lane) pairs[(kind)*DP_VK_GROUP + (lane)]

/* A lane takes 4 of its word's 15 vertices. */
void sample_vertices() {
    const uint place = LANE / 4;
    View view = view_of(place);
    const source from = source_of(view, false);
    const piece p = piece_of(place | 1u << SCALE_SHIFT);
    const dp_thresholds thresholds = sample_thresholds(view, p);
    /* A byte for each, of y and then x. */
    const uint vertices =
        LANE % 4 < 2 ? (LANE % 2 == 0 ? 0x11100100 : 0x13120302) : (LANE % 2 == 0 ? 0x31302120 : 0x22400404);
    uint transparent = 0, opaque = 0, leaning = 0;
    [[dont_unroll]] for (uint i = 0; i < 4; i++) {
        const uvec2 at = uvec2(vertices >> 8 * i, vertices >> 8 * i + 4) & 7;
        const float value = sample_at(from, p, min(at, 1u << levels_of(place)));
        const uint bit = 1u << at.x + 5 * at.y;
        transparent |= value < thresholds.transparent_below ? bit : 0;
        opaque |= value >= thresholds.opaque_from ? bit : 0;
        leaning |= value >= thresholds.middle ? bit : 0;
    }
    vertex_bits(0, LANE) = transparent;
    vertex_bits(1, LANE) = opaque;
    vertex_bits(2, LANE) = opaque | (leaning & ~transparent);
}

/* Gives the four micro-triangles of this lane's quarter the side of their corners, or else unknown. */
uint judge_corners(uint quarter) {
    uint bits[3] = uint[3](0, 0, 0), states = 0;
    [[unroll]] for (uint i = 0; i < 12; i++)
        bits[i / 4] |= vertex_bits(i / 4, LANE / 4 * 4 + i % 4);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        const uint child = child_of(quarter, i),
                   first = (child >> X_SHIFT & 15) + 5 * (child >> Y_SHIFT & 15);
        const uint corners = (scale_of(child) > 0 ? 0x460 : 0x31) << first >> 5;
        const bool lean = bitCount(bits[2] & corners) >= 2;
        states |= (((lean ? bits[1] : bits[0]) & corners) == corners ? 0 : UNKNOWN << 2 * i) | uint(lean)
                                                                                                   << 2 * i;
    }
    return states;
}

/* Lists the micro-triangles that have their corners on one side, or for two states all. Any two of a quarter
 * share a corner, so those have one side. */
void list_quarter(bool tries_quarters) {
    const uint place = LANE / 4, number = LANE % 4, levels = levels_of(place);
    if (number > 0 && levels < 2)
        return;
    uint quarter = child_of(part_of_word(place), number);
    const uint states = judge_corners(quarter);
    atomicOr(words[shape_of(place) % DP_VK_GROUP], states << 8 * number);
    const uint listed = (levels > 0 ? 0x55 : 1) & (mode_of(quarter) == MODE_4_STATE ? ~states >> 1 : ~0u);
    quarter |= (states & listed) != 0 ? IS_OPAQUE : 0;
    if (tries_quarters && listed == 0x55 && mode_of(quarter) == MODE_4_STATE &&
        extent_of(piece_of(quarter)) <= SMALL_QUARTER)
        parts[atomicAdd(part_count, 1)] = quarter;
    else
        list_children(quarter, listed);
}

void give_up(uint part) {
    if ((scale_of(part) & 1) != 0)
        atomicOr(words[shape_of(part) % DP_VK_GROUP], UNKNOWN << shift_of(part));
    else
        list_children(part - FAILED, 0x55);
}

/* Takes the listed parts through their searches and tests, and then the children of the quarters that fail.
 */
void classify_parts() {
    cursor c = NEW_CURSOR;
    for (uint first = 0, end = part_count, next = LANE; first < end;) {
        while (next < end) {
            const uint found = classify(next, c);
            if (found == SEARCH_STOPPED)
                break;
            if (found != SEARCH_GOES_ON) {
                next += DP_VK_GROUP;
                c = NEW_CURSOR;
            }
        }
        barrier();
        const uint pair_count = min(pairs_wanted, pairs_refused_from);
        const bool all_listed = pair_count == pairs_wanted;
        for (uint i = LANE; i < pair_count; i += DP_VK_GROUP)
            test_pair(pairs[i]);
        barrier();
        if (LANE == 0) {
            pairs_wanted = 0;
            pairs_refused_from = ~0u;
        }
        [[dont_unroll]] for (uint i = first + LANE; all_listed && i < end; i += DP_VK_GROUP)
            if ((parts[i] & FAILED) != 0)
                give_up(parts[i]);
        barrier();
        if (all_listed) {
            first = end;
            end = part_count;
            next = first + LANE;
        }
    }
}
