#version 460
#extension GL_GOOGLE_include_directive : require
/* Classifies some words in view number `argument` of their meshes, and intersects that with the earlier
 * views. A lane takes a word. Most are settled by their box, and the rest are open. */
#include "corners.glsl"

const int BOX_ROWS = 4;
#include "piece.glsl"

#include "open_words.glsl"

shared uint open_count, was_cut_short;

const uint NO_TURN = ~0u;

/* Settles this lane's word by its box, or gives it a turn among the open ones, and lists it if that is in
 * this batch. Returns the turn if it is in a later one. */
uint open(Mesh mesh, View view, uint triangle, uint level, uint place_in_job, uint turn, uint batch_end) {
    corners read;
    if (!reread_corners(mesh, view, read_vertices(mesh, triangle), read)) {
        words[LANE] = ~0u;
        if (turn != NO_TURN) /* the caller has overwritten the arrays */
            was_cut_short = 1;
        return NO_TURN;
    }
    piece p;
    const bool in_range = place(view, read, p);
    const uint levels = min(level, 2);
    const location where = locate(place_in_job, level - levels);
    p = piece_at(p, where);
    recentre(view, p);
    /* Measuring has tried the box of a whole triangle. */
    if (turn == NO_TURN && (level > 2 || mesh.it.view_count > 1 || !in_range)) {
        const uint state = judge_box(view, p, in_range, levels, mesh.it.mode);
        if (state != MIXED) {
            words[LANE] = state * LOW_BITS;
            return NO_TURN;
        }
    }
    if (turn == NO_TURN)
        turn = atomicAdd(open_count, 1);
    if (turn >= batch_end)
        return turn;
    /* A word of fewer levels is the start of a larger one. */
    const float scale = float(4 >> levels) / 4;
    open_words[turn % BATCH] = open_word(
        vec4(p.origin, p.guard), vec4(p.edge_u, p.edge_v) * scale, p.corner, uvec2(view).x - push.meshes.x,
        LANE | levels << LEVELS_SHIFT | mesh.it.mode << MODE_SHIFT | (where.mirrored ? MIRRORED : 0));
    if (!IS_PLAIN)
        open_alphas[turn % BATCH] = vec4(p.alpha.x, p.alpha.yz * scale, p.alpha_slack);
    return NO_TURN;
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

/* These are done with by then. */
#define group_hashes parts
#define group_states pairs

void main() {
    const uint total = COUNTS.words, count = TOTALS.words_per_group;
    if (GROUP * count >= total)
        return;
    if (LANE == 0) {
        open_count = pairs_wanted = was_cut_short = 0;
        pairs_refused_from = ~0u;
    }
    words[LANE] = 0;

    /* Spare lanes look up the first word, which costs no reads of its own. */
    const bool has_word = LANE < count && GROUP * count + LANE < total;
    const uint word = GROUP * count + (has_word ? LANE : 0), triangle = triangle_of(word),
               job = ENTRIES[triangle], place_in_job = word - FIRSTS[triangle];
    uint views_left = 0, turn = NO_TURN;
    bool hides_opaque;
    /* A word whose turn is in a later batch is placed afresh then, which is cheaper than keeping it. */
    for (uint first = 0;; first += BATCH) {
        barrier();
        if (LANE == 0)
            part_count = 0;
        if (first == 0 ? has_word : turn < first + BATCH) {
            Mesh mesh = mesh_of(triangle);
            views_left = mesh.it.view_count - min(push.argument, mesh.it.view_count);
            View view = view_of(mesh, push.argument);
            hides_opaque = views_left > 0 && view.it.hides_opaque != 0;
            if (views_left > 0)
                turn = open(mesh, view, triangle, job & JOB_LEVEL, place_in_job, turn, first + BATCH);
        }
        barrier();
        const uint opened = open_count;
        if (opened == 0)
            break;
        const bool has_quarter = LANE / 4 < opened - first;
        if (has_quarter)
            sample_vertices();
        barrier();
        /* Where one turn of the lanes takes all micro-triangles, trying quarters would only add a turn. */
        if (has_quarter)
            list_quarter(opened > DP_VK_CLASSIFY_GRAIN);
        barrier();
        classify_parts();
        if (first + BATCH >= opened)
            break;
    }
    barrier();
    if (!loops_still_run())
        was_cut_short = 1;

    /* The last view sums up each job's hash and states, first within the workgroup. */
    group_hashes[LANE] = group_states[LANE] = 0;
    barrier();
    const uint first_lane = LANE - min(place_in_job, LANE), level = job & JOB_LEVEL;
    if (views_left > 0) {
        uint states = as_seen(hides_opaque, was_cut_short != 0 ? ~0u : words[LANE]);
        if (push.argument > 0)
            states = intersect(WORK[word], states);
        states &= word_mask(level);
        WORK[word] = states;
        const uint hash = level <= 2 ? states : dp_vk_word_hash(states, place_in_job),
                   unseen = states_in(states, word_mask(level)) << JOB_SEEN_SHIFT & ~job;
        if (views_left == 1 && hash != 0)
            atomicAdd(group_hashes[first_lane], hash);
        if (views_left == 1 && unseen != 0)
            atomicOr(group_states[first_lane], unseen);
    }
    barrier();
    if (group_hashes[LANE] != 0)
        atomicAdd(HASHES[triangle], group_hashes[LANE]);
    if (group_states[LANE] != 0)
        atomicOr(ENTRIES[triangle], group_states[LANE]);
}
