/* What the host and the shaders both read. It compiles as C and as GLSL, where std430 gives the same layout.
 *
 * A bake numbers the triangles of all its meshes in one run. A triangle that needs classifying is a job, and
 * has words of 16 two-bit states in the work area, in the order of the triangles. */
#ifndef DP_VK_TABLES_H
#define DP_VK_TABLES_H

#include "shared/guard_band.h"

#ifdef VULKAN
#define uint32_t uint
#define dp_vk_address uvec2 /* so that shaders need no 64-bit integers */
#else
typedef uint64_t dp_vk_address;
#endif

/* Invocations in a workgroup: the most that every device has. */
#define DP_VK_GROUP 128

/* Texels along the side of a block, whose range of values is the finest that a mip keeps. */
#define DP_VK_BLOCK 8

/* One workgroup prepares a square tile of texels, and the ranges of this many levels. */
#define DP_VK_TILE 64
#define DP_VK_TILE_LEVELS 4

/* A box of texels is looked up at the level where it spans at most this many ranges each way. */
#define DP_VK_RANGE_SPAN 4

/* Under a byte cap, the triangles of one level are lowered in this many lots. */
#define DP_VK_LEVEL_STEPS 8
#define DP_VK_LEVELS 13
#define DP_VK_STEPS (DP_VK_LEVELS * DP_VK_LEVEL_STEPS)

/* Bytes that one workgroup copies or clears. */
#define DP_VK_COPY_BYTES (DP_VK_GROUP * 16)

/* The most records that 16-bit indices reach in every API, as some take them to be signed. */
#define DP_VK_SHORT_RECORDS 32768

/* Each triangle has an entry, whose top two bits give its kind. */
#define DP_VK_KIND_SHIFT 30
#define DP_VK_SPECIAL 0 /* the rest is the state of the whole triangle */
#define DP_VK_LINK 1    /* the rest is the triangle whose result it shares */
#define DP_VK_JOB 2     /* see entries.glsl */
#define DP_VK_RECORD 3  /* it owns one; see entries.glsl */

/* The baker's copy of one channel of one mip. A texel of alpha 1 is 255, 65535 or 1.0, by `shift`. */
DP_STRUCT(dp_vk_mip) {
    dp_vk_address texels;
    /* For one pair of thresholds: a word for each side, with a bit for each of 32 texels that is not on it.
     * These pairs lie column by column, so that the rows of a small box share cache lines. */
    dp_vk_address planes;
    dp_vk_address ranges; /* see dp_vk_range_start() */
    uint32_t width, height;
    uint32_t shift; /* a texel has 1 << shift bytes */
    uint32_t top_level;
};

/* In texels. Rows are whole words. */
DP_INLINE uint32_t dp_vk_pitch(uint32_t width) {
    return (width + 3) & ~3u;
}

/* A column of the planes repeats its first rows at its end, so that reads of a few rows need no wrapping.
 * Some more are spare, as rows are read several at a time. */
#define DP_VK_REPEATED_ROWS 32

DP_INLINE uint32_t dp_vk_column_rows(uint32_t height) {
    return height + DP_VK_REPEATED_ROWS + 8;
}

/* Ranges along an axis of `texels`, at a level. Each level halves the one before. */
DP_INLINE uint32_t dp_vk_range_count(uint32_t texels, uint32_t level) {
    return ((texels - 1) / DP_VK_BLOCK >> level) + 1;
}

/* Where a level starts in a mip's array of ranges. This closed form leaves each level enough room, and spares
 * the shaders a table. */
DP_INLINE uint32_t dp_vk_range_start(uint32_t width, uint32_t height, uint32_t level) {
    const uint32_t across = dp_vk_range_count(width, 0), down = dp_vk_range_count(height, 0);
    const uint32_t all = across * down + across * down / 3 + 1;
    return all - (all >> 2 * level) + level * (across + down + 2);
}

/* The finaliser of MurmurHash3. */
DP_INLINE uint32_t dp_vk_scramble(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}

/* A job's hash is the sum of these over its words, so they can be added in any order. Far into a large job,
 * words of one known state add nothing, which spares most workgroups an atomic addition. */
DP_INLINE uint32_t dp_vk_word_hash(uint32_t word, uint32_t place) {
    if (place >= 256 && (word == 0 || word == 0x55555555u))
        return 0;
    return dp_vk_scramble(word + dp_vk_scramble(place));
}

/* An array of one number, or two, for each vertex. */
DP_STRUCT(dp_vk_attribute) {
    dp_vk_address data; /* 0 if absent */
    uint32_t stride, type;
};

DP_STRUCT(dp_vk_surface) {
    dp_vk_attribute uvs, alphas;
    float grid, per_grid; /* UVs are rounded to multiples of `grid`, unless it is 0 */
    float largest_uv;     /* that the renderer holds as a finite number */
    float to_texels[4];   /* from differences of UVs to those of the first mip's texels, row by row */
    uint32_t unused;
};

/* One mip as one surface of a mesh reads it. A state is known if it holds in all of the mesh's views. */
DP_STRUCT(dp_vk_view) {
    dp_vk_mip mip;
    /* Of the dp_uv_mapping. With an array of arrays in a buffer, glslang 12 writes invalid SPIR-V. */
    float transform[6], fraction, uv_error;
    dp_alpha_test test;
    dp_thresholds plain; /* with no vertex alpha */
    float one, border;   /* raw values */
    uint32_t wrap_u, wrap_v;
    uint32_t reach; /* 1 under the linear filter, where a cell reads one texel further; else 0 */
    uint32_t surface, hides_opaque;
    uint32_t has_planes;    /* those of the mip are for the plain thresholds */
    float scaled_tolerance; /* if `test` has its tolerance in the cutoffs: how much more vertex alpha past 1
                               needs */
};

DP_STRUCT(dp_vk_mesh) {
    dp_vk_address indices, levels; /* 0 if absent */
    dp_vk_address surfaces, views;
    uint32_t first_triangle, vertex_count, index_size, topology;
    uint32_t surface_count, view_count;
    uint32_t material_class; /* equal for meshes in which equal corners give equal records */
    uint32_t mode;           /* a dapple_job_mode */
    uint32_t level;          /* the highest */
    float per_texel;         /* 1 / texels_per_edge^2, or 0 unless levels go by footprint */
};

/* GLSL has no sizeof. */
#define DP_VK_VIEW_BYTES 136
#define DP_VK_MESH_BYTES 72
#define DP_VK_COUNTS_WORDS 36
#define DP_VK_COUNTS_START (16 + 8 * DP_VK_STEPS)

/* What the host reads back. After it come DP_VK_LEVELS counts of triangles for each mesh. */
DP_STRUCT(dp_vk_counts) {
    uint32_t words;        /* of all jobs */
    uint32_t long_words;   /* of jobs whose micro-triangles are long enough to need a limit on their search */
    uint32_t wanted_bytes; /* of the jobs' records, before the cap and before sharing by content */
    uint32_t lowered_steps;
    uint32_t broken_triangles, first_broken; /* the latter is inverted, so that 0 is none */
    uint32_t repeats;                        /* not 0 if two jobs of several words may be equal */
    uint32_t record_count, state_bytes;
    uint32_t records[2 * DP_VK_LEVELS]; /* by format - 1, and then by level */
    uint32_t unused;
};

/* The start of a bake's scratch memory. The counts come last, as the meshes' own follow them. */
DP_STRUCT(dp_vk_totals) {
    dp_vk_address read_back;               /* where the last pass leaves the counts */
    uint32_t words_per_group, start_shift; /* for classifying */
    uint32_t jobs[2 * DP_VK_STEPS];        /* by format - 1, and then by level in steps */
    dp_vk_counts counts;
};

#define DP_VK_SHARE_UVS 1u
#define DP_VK_LOOKUP 2u
#define DP_VK_MIN_LEVEL_SHIFT 4 /* the rest of the flags */

/* Where the lookup table starts, in words from the indices. */
DP_INLINE uint32_t dp_vk_lookup_start(uint32_t triangle_count) {
    return (triangle_count + 63) & ~63u;
}

/* The push constants of the passes over triangles and words. */
DP_STRUCT(dp_vk_bake_constants) {
    uint32_t first_group, argument; /* set for each dispatch */
    dp_vk_address meshes, totals;
    dp_vk_address sums;    /* see entries.glsl */
    dp_vk_address entries; /* for each triangle */
    dp_vk_address firsts;  /* each triangle's first word, and then the total */
    dp_vk_address hashes;  /* of each job's words, or its lone word; in the end, its record's offset */
    dp_vk_address work;    /* it lies within the states, `wave_words` from their start */
    dp_vk_address states;
    dp_vk_address records; /* until they are written, a hash table of two slots for each triangle */
    dp_vk_address indices; /* until they are written, each job's slot in that table */
    uint32_t mesh_count, triangle_count;
    uint32_t max_bytes, max_words;
    uint32_t wave_words;
    uint32_t scan_groups, word_groups, classify_groups;
    uint32_t flags;
    uint32_t two; /* see classify.comp */
};

/* A scan has at most this many workgroups, as each adds up the totals of the others. Until then a lane takes
 * one triangle. */
#define DP_VK_MOST_SCAN_GROUPS 1024

DP_INLINE bool dp_vk_scan_is_one_to_one(uint32_t triangle_count) {
    return triangle_count <= DP_VK_MOST_SCAN_GROUPS * DP_VK_GROUP;
}

/* There is room for 2 to this power starts. */
DP_INLINE uint32_t dp_vk_start_bits(uint32_t triangle_count) {
    return dp_vk_scan_is_one_to_one(triangle_count) ? 12 : triangle_count < 1u << 21 ? 16 : 20;
}

/* Where a wave of packing ends, of `words` in all. The last takes all that are left, as no record reaches
 * them.
 */
DP_INLINE uint32_t dp_vk_wave_end(dp_vk_bake_constants c, uint32_t wave, uint32_t words) {
    const uint32_t end = (wave + 1) * c.wave_words;
    return end < (c.max_bytes + 3) / 4 ? DP_MIN(end, words) : words;
}

/* How many of a wave's workgroups write indices. */
DP_INLINE uint32_t dp_vk_index_groups(dp_vk_bake_constants c, uint32_t wave) {
    return dp_vk_wave_end(c, wave, c.max_words) < c.max_words ? 0 : (c.triangle_count - 1) / DP_VK_GROUP + 1;
}

/* How many words each of `groups` workgroups moves or compares. */
DP_INLINE uint32_t dp_vk_words_to_move(uint32_t words, uint32_t groups) {
    return (words + groups * DP_VK_GROUP - 1) / (groups * DP_VK_GROUP) * DP_VK_GROUP;
}

/* The 16 states of this many words fill a workgroup that classifies. */
#define DP_VK_CLASSIFY_GRAIN (DP_VK_GROUP / 16)

/* A few more workgroups than a large GPU runs at once. */
#define DP_VK_BUSY_GROUPS (163840 / DP_VK_GROUP)

/* How many words each of `groups` workgroups classifies. The host dispatches for the most words that the cap
 * allows. Fewer are spread over all groups, as a few along the contour can be most of the work, but below
 * DP_VK_EVEN_WORDS each only over as many as run at once. */
#define DP_VK_EVEN_WORDS (DP_VK_GROUP / 4)

DP_INLINE uint32_t dp_vk_words_to_classify(uint32_t words, uint32_t groups) {
    const uint32_t over_all = (words + groups - 1) / groups,
                   at_once = (words + DP_VK_BUSY_GROUPS - 1) / DP_VK_BUSY_GROUPS;
    const uint32_t least = DP_MIN(at_once, DP_VK_EVEN_WORDS);
    return (DP_MAX(over_all, least) + DP_VK_CLASSIFY_GRAIN - 1) / DP_VK_CLASSIFY_GRAIN * DP_VK_CLASSIFY_GRAIN;
}

DP_STRUCT(dp_vk_copy) {
    dp_vk_address to, from; /* `from` is 0 to clear */
    uint32_t bytes, first_group;
};

/* One dispatch makes all the copies that a bake starts with. */
#define DP_VK_COPIES 3

DP_STRUCT(dp_vk_copy_constants) {
    uint32_t first_group, argument; /* the latter is how many copies there are */
    dp_vk_copy copies[DP_VK_COPIES];
};

DP_STRUCT(dp_vk_prepare_constants) {
    uint32_t first_group, argument;
    dp_vk_mip mip;
    dp_vk_address from;   /* texels in the copy's own layout, for a texture that is no image */
    dp_vk_address is_bad; /* a word to set if the image is not as described */
    float transparent_below, opaque_from; /* raw values, for the planes */
    uint32_t image_level, channel;
    float rounding; /* raw: how far the copy may be from the image */
    uint32_t unused;
};

#endif
