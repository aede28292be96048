#version 460
#extension GL_GOOGLE_include_directive : require
/* Classifies some words in view number `argument` of their meshes, and intersects that with the earlier views.
 *
 * Work is regrouped twice, so that it follows the contour and lanes stay busy. First a lane takes a word, and
 * most are settled by their box. Then a lane takes a micro-triangle of a word that is left, and lists the cells
 * in doubt. Last, a lane takes one such cell through the exact test. */
#include "corners.glsl"

#include "piece.glsl"

#include "cell.glsl"

/* A word that its box did not settle. */
struct open_word {
    piece whole;
    uvec2 view;
    uint lane_and_shape; /* see below */
};

const uint LEVELS_SHIFT = 8, MODE_SHIFT = 10, MIRRORED = 1u << 12;

/* A micro-triangle whose cells wait for their test. */
struct waiting {
    vec2 origin;
    float scale, threshold;
};

/* A pair is a lane, its side, and a cell from its word's corner in two biased fields. */
const uint PAIR_ROOM = 640, PAIR_OPAQUE = 128;
const int CELL_BITS = 12, CELL_BIAS = 1 << (CELL_BITS - 1);

/* Together these are under 16 KiB, which every device has. */
shared open_word open_words[DP_VK_GROUP];
shared waiting waiting_lanes[DP_VK_GROUP];
shared uint pairs[PAIR_ROOM];
shared uint words[DP_VK_GROUP];
shared uint open_count, pair_counts[2], was_cut_short;

uint round_number;

/* Lists a cell, or if there is no room tests it at once. Returns false if that fails. */
bool submit_cell(source from, piece p, side wanted, ivec2 cell) {
    const uvec2 biased = uvec2(cell + CELL_BIAS);
    const uint place = (biased.x | biased.y) >> CELL_BITS == 0 ? atomicAdd(pair_counts[round_number % 2], 1) : ~0u;
    if (place >= PAIR_ROOM)
        return cell_holds(from, p, wanted, cell);
    pairs[place] = LANE | (wanted.opaque ? PAIR_OPAQUE : 0) | biased.x << 8 | biased.y << (8 + CELL_BITS);
    return true;
}

#include "search.glsl"

/* Whether alpha leans opaque at a point of a piece, where the texture has `value`. */
bool leans_opaque(View view, piece p, dp_thresholds thresholds, vec2 at, float value) {
    if (p.alpha.yz == vec2(0))
        return value >= thresholds.middle;
    return value * max(p.alpha.x + dot(at, p.alpha.yz), 0) >= view.it.plain.middle;
}

float value_at(source from, piece p, vec2 at) {
    return filter_at(from, p.corner, p.origin + at.x * p.edge_u + at.y * p.edge_v);
}

/* For two states: the side that covers more, by the centres of the pieces two to four levels down. The more
 * texels there are to miss, the more pieces. */
bool vote(View view, source from, piece p, dp_thresholds thresholds, bool corners_lean) {
    const float extent = extent_of(p);
    const uint levels = extent < 6 ? 2 : extent < 24 ? 3 : 4;
    int lead = 0;
    for (uint i = 0; i < 1u << 2 * levels; i++) {
        const location where = locate(i, levels, false);
        const vec2 at = where.at + where.scale / 3;
        lead += leans_opaque(view, p, thresholds, at, value_at(from, p, at)) ? 1 : -1;
    }
    return lead == 0 ? corners_lean : lead > 0;
}

/* Gives a micro-triangle's state, which stands unless one of the cells that it lists fails. */
uint classify(open_word parent, uint index) {
    View view = View(parent.view);
    const source from = source_of(view);
    const uint mode = parent.lane_and_shape >> MODE_SHIFT & 3;
    const location where =
        locate(index, parent.lane_and_shape >> LEVELS_SHIFT & 3, (parent.lane_and_shape & MIRRORED) != 0);
    const piece p = piece_at(parent.whole, where);
    const dp_thresholds thresholds = thresholds_over(view, p);

    vec2 range = EMPTY_RANGE;
    uint leaning = 0;
    [[unroll]] for (uint c = 0; c < 3; c++) {
        const vec2 at = vec2(c == 1, c == 2);
        const float value = value_at(from, p, at);
        range = join(range, vec2(value));
        leaning += uint(leans_opaque(view, p, thresholds, at, value));
    }
    const side wanted = side_of(thresholds, range.x >= thresholds.opaque_from);
    const bool agree = is_all_on(wanted, range);
    bool lean = agree ? wanted.opaque : leaning >= 2;
    /* Under half a texel, nothing that the corners miss can cover most of a micro-triangle. */
    if (mode != MODE_4_STATE && !(agree && extent_of(p) <= 0.5))
        lean = vote(view, from, p, thresholds, lean);
    if (mode == MODE_2_STATE)
        return uint(lean);
    /* Marks only guide the choice of a level, so they need no proof. */
    waiting_lanes[LANE] = waiting(p.origin, where.scale, wanted.threshold);
    return agree && (mode == MODE_2_STATE_MARKED || search(view, from, p, wanted)) ? uint(lean) : UNKNOWN | uint(lean);
}

void test_pair(uint pair) {
    const uint lane = pair % DP_VK_GROUP;
    const open_word parent = open_words[round_number * DP_VK_CLASSIFY_GRAIN + lane / 16];
    const waiting own = waiting_lanes[lane];
    piece p = parent.whole;
    p.origin = own.origin;
    p.edge_u *= own.scale;
    p.edge_v *= own.scale;
    const ivec2 cell = ivec2(bitfieldExtract(pair, 8, CELL_BITS), pair >> (8 + CELL_BITS)) - CELL_BIAS;
    const uint owner = parent.lane_and_shape % DP_VK_GROUP, unknown = UNKNOWN << 2 * (lane % 16);
    if (!cell_holds(source_of(View(parent.view)), p, side((pair & PAIR_OPAQUE) != 0, own.threshold), cell))
        atomicOr(words[owner], unknown);
}

/* Settles a word by its box, or lists it. */
void open(Mesh mesh, View view, uint triangle, uint level, uint place_in_job) {
    const uvec3 vertices = read_vertices(mesh, triangle);
    /* The arrays were sound when measured, but the caller may have overwritten them since. */
    bool sound = are_in_mesh(mesh, vertices);
    corners read;
    if (sound)
        read = read_corners(mesh, view.it.surface, vertices, sound);
    if (!sound) {
        words[LANE] = ~0u;
        return;
    }
    const source from = source_of(view);
    piece p;
    const bool in_range = place(view, from, read, p);
    const uint levels = min(level, 2);
    const location where = locate(place_in_job, level - levels, false);
    p = piece_at(p, where);
    recentre(from, p);
    const uint state = judge_box(view, from, p, in_range, levels, mesh.it.mode);
    if (state != MIXED)
        words[LANE] = state * LOW_BITS;
    else
        open_words[atomicAdd(open_count, 1)] = open_word(
            p, uvec2(view),
            LANE | levels << LEVELS_SHIFT | mesh.it.mode << MODE_SHIFT | (where.mirrored ? MIRRORED : 0));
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

void main() {
    const uint total = COUNTS.words;
    const uint count = dp_vk_words_per_group(total, push.classify_groups, DP_VK_CLASSIFY_GRAIN);
    if (GROUP * count >= total)
        return;
    if (LANE == 0)
        open_count = pair_counts[0] = pair_counts[1] = was_cut_short = 0;
    words[LANE] = 0;
    barrier();

    const uint word = GROUP * count + LANE;
    uint triangle, level, place_in_job, views_left = 0;
    uvec2 view;
    if (LANE < count && word < total) {
        triangle = triangle_of(word);
        level = ENTRIES[triangle] & JOB_LEVEL;
        place_in_job = word - FIRSTS[triangle];
        Mesh mesh = mesh_of(triangle);
        views_left = mesh.it.view_count - min(push.argument, mesh.it.view_count);
        view = uvec2(view_of(mesh, push.argument));
        if (views_left > 0)
            open(mesh, View(view), triangle, level, place_in_job);
    }
    barrier();

    const int limit = step_limit();
    for (round_number = 0; round_number * DP_VK_CLASSIFY_GRAIN < open_count; round_number++) {
        const uint place = round_number * DP_VK_CLASSIFY_GRAIN + LANE / 16, index = LANE % 16;
        if (place < open_count) {
            const open_word parent = open_words[place];
            steps_left = limit;
            if (index < 1u << 2 * (parent.lane_and_shape >> LEVELS_SHIFT & 3))
                atomicOr(words[parent.lane_and_shape % DP_VK_GROUP], classify(parent, index) << 2 * index);
        }
        barrier();
        const uint pair_count = min(pair_counts[round_number % 2], PAIR_ROOM);
        if (LANE == 0)
            pair_counts[(round_number + 1) % 2] = 0;
        for (uint i = LANE; i < pair_count; i += DP_VK_GROUP)
            test_pair(pairs[i]);
        barrier();
    }
    if (!loops_still_run())
        was_cut_short = 1;
    pairs[LANE] = pairs[DP_VK_GROUP + LANE] = 0;
    barrier();

    /* The last view sums up each job's hash and states, first within the workgroup. */
    const uint first_lane = LANE - min(place_in_job, LANE);
    if (views_left > 0) {
        uint states = as_seen(View(view), was_cut_short != 0 ? ~0u : words[LANE]);
        if (push.argument > 0)
            states = intersect(WORK[word], states);
        states &= word_mask(level);
        WORK[word] = states;
        if (views_left == 1) {
            atomicAdd(pairs[first_lane], level <= 2 ? states : scramble(states + scramble(place_in_job)));
            atomicOr(pairs[DP_VK_GROUP + first_lane], states_in(states, word_mask(level)));
        }
    }
    barrier();
    if (views_left == 1 && LANE == first_lane) {
        atomicAdd(HASHES[triangle], pairs[LANE]);
        atomicOr(ENTRIES[triangle], pairs[DP_VK_GROUP + LANE] << JOB_SEEN_SHIFT);
    }
}
