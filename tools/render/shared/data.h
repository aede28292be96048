/* What the tracer reads and writes. Stored structures have the same layout in C, std430 and std140. */
#ifndef DP_RENDER_DATA_H
#define DP_RENDER_DATA_H

#include "language.h"

#define NOTHING 0xffffffffu

STRUCT(Vertex) {
    vec4 position; /* and the colour texture's u, transformed */
    vec4 normal;   /* zero for a flat face; and that v */
    vec4 color;    /* times the material's */
};

STRUCT(Instance) {
    vec4 rows[3];
};

/* A hit passes if its alpha reaches `cutoff` and a random share of `blend`. */
STRUCT(AlphaTest) {
    uint texture_slot; /* or NOTHING */
    uint extras;
    float factor, cutoff;
    float blend;
    float mip_span;        /* levels past the first that the test may read */
    float texels_per_unit; /* of that first level, in world space */
    uint unused;
};
#define EXTRA_VERTEX_ALPHA 1u
#define EXTRA_HALF_UVS 2u
#define EXTRA_BLEND 4u
#define EXTRA_MIPS 8u
#define EXTRA_UNCOUNTED 16u

/* One geometry of a BLAS: a primitive, or some of its triangles. */
STRUCT(Part) {
    DappleMesh micromap; /* for the shader lookup */
    uint mesh;           /* in the set, where the tracer looks up states itself; else NOTHING */
    uint first_triangle; /* in the accel's order */
    uint opaque;         /* the geometry's flag */
    uint color_slot;     /* or NOTHING */
    AlphaTest alpha;
};

STRUCT(Pixel) {
    uint color; /* red in the low byte */
    uint hits;
    uint rays, candidates, alpha_tests;
};

/* The opacity rules for one sort of ray, worked out by the host. */
STRUCT(Rules) {
    uint driver_flags;
    uint actions; /* two bits for each micromap state, then for these two classes */
    uint unused_0, unused_1;
};
#define CLASS_NOT_OPAQUE 4u
#define CLASS_OPAQUE 5u

/* As in dapple_hit_action, dp_render_view and dp_ray_kind. */
#define ACTION_IGNORE 0u
#define ACTION_ACCEPT 1u
#define ACTION_ASK 2u
#define VIEW_STATES 1u
#define VIEW_SHADOWS 2u
#define RAY_CAMERA 0u
#define RAY_SHADOW 1u
#define RAY_OCCLUSION 2u

ARRAY_OF(Vertex, Vertices, 16);
ARRAY_OF(Instance, Instances, 16);
ARRAY_OF(Part, Parts, 16);
ARRAY_OF(uint, Numbers, 4);
ARRAY_OF(vec2, Uvs, 8);
ARRAY_OF(float, Alphas, 4);

STRUCT(Frame) {
    vec4 eye, forward;
    vec4 right, up; /* to the picture's edges, one unit ahead */
    vec4 sun;
    Rules rules[6]; /* two passes for each kind of ray */
    Rules tie_rules;
    uint width, height, samples, occlusion_rays;
    uint view, passes, orthographic;
    float ground, radius;      /* the ground's height, and the scene's size */
    float pixel_size;          /* one unit ahead */
    uint first_row, row_count; /* of the band being drawn */
    Vertices vertices;
    Instances instances;
    Parts parts;
    Numbers indices, triangle_numbers;
    Uvs alpha_uvs; /* transformed */
    Alphas vertex_alphas;
};

/* A mesh whose states the filter check tries, and the thresholds that they must respect. */
STRUCT(CheckedPart) {
    uint part, triangle_count;
    float transparent_below, opaque_from;
};

/* What one invocation of the filter check found. */
STRUCT(Finding) {
    uint known, wrong;
    float excess; /* of the worst point, which the rest describes */
    uint checked, triangle, state;
    float u, v, alpha;
};

    /* ---- Between the host and the shaders ---- */

#define BINDING_SCENE 0u
#define BINDING_FRAME 1u
#define BINDING_TEXTURES 2u
#define GROUP_SIDE 8u
#define CHECKED_POINTS 1024u /* by one invocation of the filter check */

/* ---- Not stored ---- */

STRUCT(Ray) {
    vec3 origin, direction;
    float near, far;
};

/* What a ray carries to each of its candidates. */
STRUCT(RayState) {
    uint actions;
    uint seed;
    float width, spread; /* of its cone */
};

STRUCT(Hit) {
    float t, u, v;
    uint instance;
    uint part;     /* NOTHING for a miss */
    uint triangle; /* within the part */
};

STRUCT(Found) {
    Hit hit;
    uint candidates, alpha_tests;
};

/* The kinds of ray query. */
#define FIND_CLOSEST 0
#define FIND_TIES 1 /* the first in a fixed order, among the given hit and all others in the ray's range */
#define FIND_ANY 2  /* only hit.part need be set */

#endif
