/* Triangles and their alpha test, as plain strided arrays: the input of baking and of verifying.
 * Dapple copies none of it and keeps no pointer after a call returns. */
#ifndef DAPPLE_MESH_H
#define DAPPLE_MESH_H

#include "micromap.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DAPPLE_MAX_IMAGE_SIZE 32768 /* texels along either side */
#define DAPPLE_MAX_MIPS 16
#define DAPPLE_MAX_TRIANGLES (1u << 28) /* in one bake */

/* How one number is stored, in the machine's byte order. It need not be aligned. */
typedef enum dapple_type {
    DAPPLE_FLOAT32 = 0,
    DAPPLE_FLOAT16, /* not for images */
    DAPPLE_UNORM16,
    DAPPLE_UNORM8,
    DAPPLE_SNORM16, /* not for images */
    DAPPLE_SINT16,  /* not for images. A whole number: put its scale in the material's uv_transform */
    /* For images alone: one channel of block-compressed texels, in UNORM. */
    DAPPLE_BC1_RED = 8,
    DAPPLE_BC1_GREEN,
    DAPPLE_BC1_BLUE,
    DAPPLE_BC1_ALPHA,
    DAPPLE_BC2_RED,
    DAPPLE_BC2_GREEN,
    DAPPLE_BC2_BLUE,
    DAPPLE_BC2_ALPHA,
    DAPPLE_BC3_RED,
    DAPPLE_BC3_GREEN,
    DAPPLE_BC3_BLUE,
    DAPPLE_BC3_ALPHA,
    DAPPLE_BC4_RED,
    DAPPLE_BC5_RED = 24,
    DAPPLE_BC5_GREEN,
    DAPPLE_BC7_RED = 28,
    DAPPLE_BC7_GREEN,
    DAPPLE_BC7_BLUE,
    DAPPLE_BC7_ALPHA
} dapple_type;

/* One channel of alpha. Row 0 is at v = 0. For a type of blocks, `pixels` is the first block and the strides
 * are those of blocks and of their rows, while the width and the height still count texels. */
typedef struct dapple_image {
    const void *pixels; /* the first alpha value: for RGBA8, the image's address + 3 */
    uint32_t width, height;
    dapple_type type;
    size_t pixel_stride; /* bytes; 0 if packed */
    size_t row_stride;   /* bytes; 0 for width * pixel_stride */
} dapple_image;

typedef struct dapple_texture {
    const dapple_image *mips; /* largest first */
    uint32_t mip_count;       /* 1 to DAPPLE_MAX_MIPS */
    /* How far a GPU's texel may lie from the one given, as block decoders differ. 0 and 1 are exact, unless
     * some float texel lies beyond them. A type of blocks raises this to what its format allows. */
    float tolerance;
    /* Stands for the texels in fingerprints, which then need not read them. 0 to have them hashed. */
    uint64_t hash;
    /* Optional, to hold only a few textures in memory. `mips` then gives only sizes, and the type if it is
     * one of blocks, and `load` fills in the rest of a copy of it, which stays valid until `unload`. Several
     * textures may load at once, on any working thread, and one may be loaded again after its unload. */
    dapple_status (*load)(void *user, dapple_image *mips, dapple_error *error);
    void (*unload)(void *user, const dapple_image *mips);
    void *user;
    /* Optional, and asked when `hash` is 0: the hash if `load` has worked it out by now, else 0. A bake asks
     * after it has loaded its textures, so none is loaded a second time for its fingerprint. */
    uint64_t (*known_hash)(void *user);
    /* Mips before this one are not in memory, and give their sizes alone. Samplers must start here or later.
     * The hash is that of the others, so it changes with this number. */
    uint32_t first_resident_mip;
} dapple_texture;

/* Gets at a texture's texels, whether the caller holds them or loads them on demand. Fills the resident
 * `mips` with checked images whose strides are never 0. Blocks are decoded to DAPPLE_UNORM8, on this thread
 * and in the host's memory. After a success, close the texture with the same host. */
DAPPLE_API dapple_status dapple_texture_open(const dapple_texture *texture, const dapple_host *host,
                                             dapple_image mips[DAPPLE_MAX_MIPS], dapple_error *error);
DAPPLE_API void dapple_texture_close(const dapple_texture *texture, const dapple_host *host,
                                     const dapple_image mips[DAPPLE_MAX_MIPS]);

typedef enum dapple_filter {
    DAPPLE_FILTER_LINEAR = 0,
    DAPPLE_FILTER_NEAREST
} dapple_filter;

typedef enum dapple_wrap {
    DAPPLE_WRAP_REPEAT = 0,
    DAPPLE_WRAP_MIRROR,
    DAPPLE_WRAP_CLAMP,
    DAPPLE_WRAP_BORDER,
    DAPPLE_WRAP_MIRROR_ONCE
} dapple_wrap;

/* How the renderer reads the texture. All zero is bilinear, repeating, at mip 0. */
typedef struct dapple_sampler {
    dapple_filter filter;
    dapple_wrap wrap_u, wrap_v;
    float border_alpha;
    uint32_t first_mip, last_mip; /* a state is known only if it holds on all of these, and between them */
    uint32_t fraction_bits;       /* the device's subTexelPrecisionBits, 4 to 8; 0 for 8 */
    bool half_uvs;                /* the renderer rounds UVs to half precision */
} dapple_sampler;

typedef enum dapple_level_rule {
    DAPPLE_LEVEL_BY_VALUE = 0, /* where bytes remove the most alpha tests, by content and weight */
    DAPPLE_LEVEL_BY_FOOTPRINT, /* micro-triangles about `texels_per_edge` texels across */
    DAPPLE_LEVEL_FIXED         /* `level` for every record */
} dapple_level_rule;

typedef struct dapple_prepared dapple_prepared;

/* An alpha test and how to bake it. Start from dapple_mask_material() or dapple_blend_material().
 * Alpha is texture * factor * vertex alpha. */
typedef struct dapple_material {
    const dapple_texture *texture; /* NULL for an alpha of 1 */
    dapple_sampler sampler;
    float uv_transform[2][3]; /* u' = m[0][0] u + m[0][1] v + m[0][2]; v' likewise from m[1] */
    float factor;
    /* Transparent where alpha < transparent_below, opaque where alpha >= opaque_from, unknown between.
     * A mask sets both to its cutoff, and a cutoff that animates sets them to its range. */
    float transparent_below, opaque_from;
    /* False keeps visible parts unknown, so that the shader sees their hits. That takes four states. */
    bool allow_opaque;
    dapple_format format;
    dapple_level_rule level_rule;
    uint32_t level;                  /* the fixed level, or the highest that the other rules may choose */
    float texels_per_edge;           /* for DAPPLE_LEVEL_BY_FOOTPRINT */
    const dapple_prepared *prepared; /* optional: see dapple_prepare() */
    uint32_t mark;                   /* set by the maker function; a struct without it is refused */
} dapple_material;

/* Opaque where alpha >= cutoff, else transparent. Four states, levels by value, the zero sampler. */
DAPPLE_API dapple_material dapple_mask_material(const dapple_texture *texture, float cutoff);

/* The same, but transparent only at alpha 0 and opaque only at 1, which cannot change a blended look. */
DAPPLE_API dapple_material dapple_blend_material(const dapple_texture *texture);

typedef struct dapple_attribute {
    const void *data; /* NULL if absent */
    size_t stride;    /* bytes; 0 if packed */
    dapple_type type;
} dapple_attribute;

/* One way to shade a mesh's triangles. */
typedef struct dapple_surface {
    const dapple_material *material;
    dapple_attribute uvs;          /* two numbers a vertex; needed if the material has a texture */
    dapple_attribute vertex_alpha; /* one number a vertex; optional */
} dapple_surface;

/* Corners are numbered as Vulkan and glTF do: strip (i, i+1+i%2, i+2-i%2), fan (i+1, i+2, 0). */
typedef enum dapple_topology {
    DAPPLE_TRIANGLE_LIST = 0,
    DAPPLE_TRIANGLE_STRIP,
    DAPPLE_TRIANGLE_FAN
} dapple_topology;

typedef struct dapple_mesh {
    dapple_surface surface; /* may be all zero if there are no triangles */
    uint32_t triangle_count;
    uint32_t vertex_count;
    const void *indices; /* NULL for vertices in order */
    uint32_t index_size; /* 1, 2 or 4 bytes */
    dapple_topology topology;
    /* Other surfaces that the renderer may use instead. A state is known only if it is right for all.
     * The format, the levels and the record's other settings come from `surface`. */
    const dapple_surface *variants;
    uint32_t variant_count;
    float priority;        /* multiplies `weights`; 0 for 1 */
    const uint8_t *levels; /* optional level per triangle, in place of the material's rule */
    const float *weights;  /* optional importance per triangle, such as world area times instances */
    /* Optional, three numbers a vertex. Without `weights`, a triangle weighs its area by these, or else 1.
     * Put the instances and the square of their scale in `priority`. */
    dapple_attribute positions;
} dapple_mesh;

/* Each triangle's area by the mesh's positions, as a bake weighs it: for dapple_fit() and dapple_set_stats().
 */
DAPPLE_API dapple_status dapple_area_weights(const dapple_mesh *mesh, float *weights, dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
