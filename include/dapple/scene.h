/* glTF scenes in and out: the library dapple_scene. It finds the alpha-tested primitives, hands them to
 * the core as meshes, and reads and writes EXT_mesh_opacity_micromap.
 *
 *     dapple_scene_load("tree.gltf", NULL, NULL, &scene, &error);
 *     dapple_scene_bake(scene, NULL, NULL, &set, &error);
 *     dapple_scene_write(scene, set, "tree.glb", NULL, &error);
 *
 * Files are read whole. Paths are UTF-8. Names and messages hold the file's own text, so escape them for
 * wherever they go. All that a scene hands out lives until it is destroyed, but for the sets, which are the
 * caller's, and the array of warnings. Make one call on a scene at a time; any number of threads may bake or
 * verify its meshes at once. */
#ifndef DAPPLE_SCENE_H
#define DAPPLE_SCENE_H

#include "bake.h"
#include "coverage.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Past these, or DAPPLE_MAX_TRIANGLES or DAPPLE_MAX_IMAGE_SIZE, loading fails with DAPPLE_ERROR_LIMIT. */
#define DAPPLE_MAX_INSTANCES (1u << 26)
#define DAPPLE_MAX_NODE_DEPTH 10000
#define DAPPLE_MAX_DECODED_BYTES (UINT64_C(8) << 30) /* geometry that is decompressed or converted */

#define DAPPLE_NONE UINT32_MAX /* in place of a number that refers to something */

struct dapple_settings; /* settings.h */

typedef enum dapple_scene_purpose {
    DAPPLE_SCENE_TO_BAKE = 0, /* micromaps already in the file are ignored */
    /* To verify or draw. Settings recorded in the file replace the given ones, unless overridden, and every
     * primitive that has a micromap is among the meshes. An unbaked file loads as for baking. */
    DAPPLE_SCENE_AS_BAKED,
    /* To get at the micromaps alone. No image or geometry is read, and the meshes, which are the
     * primitives that have a micromap, hold nothing but their triangle counts. */
    DAPPLE_SCENE_MICROMAPS_ONLY
} dapple_scene_purpose;

/* All zero, or a NULL pointer, loads for a bake at default settings. */
typedef struct dapple_scene_options {
    dapple_scene_purpose purpose;
    const struct dapple_settings *settings; /* needed only during the call */
    /* Optional: dapple_scene.recipe of an earlier bake, as a pack kept it. It replaces the settings. */
    const void *recipe;
    size_t recipe_size;
    bool copy_outside_files; /* let dapple_scene_write() embed files from outside the scene's folder */
    /* Its images will show in an output, so refuse those from outside its folder, unless the above is set. */
    bool for_pictures;
    bool override_stored_settings;    /* use `settings` even where the file or `recipe` has its own */
    const char *outside_files_option; /* optional: what messages call `copy_outside_files`, such as a flag */
    /* Keep decoded textures in memory, up to this many bytes, so that later calls need not decode them. */
    size_t keep_decoded_bytes;
    bool weigh_skipped; /* give skipped primitives their `area` too, which takes decoding them */
} dapple_scene_options;

typedef enum dapple_alpha_mode {
    DAPPLE_ALPHA_OPAQUE = 0,
    DAPPLE_ALPHA_MASK,
    DAPPLE_ALPHA_BLEND
} dapple_alpha_mode;

typedef struct dapple_scene_material {
    const char *name;            /* "material 3" if the file gives none */
    dapple_alpha_mode file_mode; /* as the file has it */
    dapple_alpha_mode mode;      /* as baked and written: settings can turn it into a mask */
    float cutoff;                /* of a mask, at rest */
    float base_color[4];         /* linear; its alpha as baked and written */
    bool double_sided;
    bool transmissive;
    const char *alpha_image;  /* the name of the image that feeds the alpha test, or NULL */
    bool image_without_alpha; /* that image has no alpha channel, and so counts as opaque */
    const char *transcodes;   /* for a Basis image, the formats that states hold for: "RGBA8, BC7"; or NULL */
    float file_alpha_factor;  /* base_color[3] as the file has it */
    /* A blend that `blend: auto` would measure: its texture has alpha, and no factor or cutoff moves. */
    bool maskable;
    bool has_vertex_alpha;       /* on a primitive that is baked, whether or not the settings ignore it */
    bool hidden_by_vertex_alpha; /* COLOR_0 makes one of its primitives wholly transparent */
} dapple_scene_material;

typedef struct dapple_scene_primitive {
    uint32_t gltf_mesh, gltf_primitive;
    const char *mesh_name;   /* "mesh 3" if the file gives none */
    uint32_t material;       /* in dapple_scene.materials */
    uint32_t triangle_count; /* 0 for points and lines */
    uint32_t instance_count; /* over all of the file's nodes */
    uint32_t mesh;           /* its place in dapple_scene.meshes and in their set, or DAPPLE_NONE */
    const char *skipped;     /* why it has an alpha test and yet no mesh; else NULL */
    double area;             /* its triangles' total weight, if it has a mesh; see also `weigh_skipped` */
} dapple_scene_primitive;

/* An image that a bake's states hold for, and one way in which they take it to be sampled. */
typedef struct dapple_scene_texture {
    const char *image;
    const char *format;     /* "PNG", "DDS" and so on */
    const char *transcodes; /* as in dapple_scene_material */
    bool from_settings;     /* it is an `alpha-image` */
    bool stored_mips;       /* its mips are the file's; otherwise Dapple makes them with a box filter */
    uint32_t first_mip, last_mip;
    dapple_filter filter;
} dapple_scene_texture;

/* Read-only. */
typedef struct dapple_scene {
    /* The alpha-tested primitives, ready for dapple_bake() and dapple_verify(). A triangle's weight is its
     * world-space area over all instances. Textures are decoded only while a call has them loaded. Each
     * is hashed at its first load, so comparing fingerprints after a bake or a verify decodes nothing. */
    const dapple_mesh *meshes;
    const uint32_t *mesh_primitives; /* for each mesh, its place in `primitives` */
    uint32_t mesh_count;

    const dapple_scene_primitive *primitives; /* all of the file's, in its order */
    uint32_t primitive_count;
    const dapple_scene_material *materials; /* the file's, in its order, and then glTF's default material */
    uint32_t material_count;

    bool has_micromaps; /* the file holds a bake */
    /* Opaque bytes to store beside a bake and pass back in the options: the settings in force, and what
     * loading found out that a later check must know, such as which blends became masks. */
    const void *recipe;
    size_t recipe_size;

    const char *const *files; /* the scene first, then each file that it or its settings refer to */
    uint32_t file_count;
    const char *const *warnings; /* later calls on the scene may add more, and move the array */
    uint32_t warning_count;
    const struct dapple_settings *settings; /* those in force: the caller's, the recipe's or the file's */
    /* For each warning, a short name of its kind, such as "unbaked", by which to sum them up. */
    const char *const *warning_kinds;
    const dapple_scene_texture *textures; /* those of the meshes, each once */
    uint32_t texture_count;
    dapple_bake_notes bake_notes; /* of the last dapple_scene_bake() */
} dapple_scene;

/* The primitive that meshes[mesh] was made from. */
DAPPLE_API const dapple_scene_primitive *dapple_scene_mesh_primitive(const dapple_scene *scene,
                                                                     uint32_t mesh);

/* Reads a .gltf or .glb file. The scene keeps the host's allocator, which serves all of its memory but
 * that of the libraries that parse JSON and YAML and decode Draco and images. */
DAPPLE_API dapple_status dapple_scene_load(const char *path, const dapple_scene_options *options,
                                           const dapple_host *host, dapple_scene **scene,
                                           dapple_error *error);

DAPPLE_API void dapple_scene_destroy(dapple_scene *scene);

/* dapple_bake() of the scene's meshes, with its notes turned into warnings. NULL `options` stands for those
 * of the scene's settings. */
DAPPLE_API dapple_status dapple_scene_bake(dapple_scene *scene, const dapple_bake_options *options,
                                           const dapple_host *host, dapple_set **set, dapple_error *error);

/* dapple_measure_coverage() summed by material, for those that `wanted` marks; all zero for the others and
 * for those without a mesh. Both arrays have `material_count` entries. A blend on a large texture is measured
 * while a bake has that decoded, so after a bake this call is quick. */
DAPPLE_API dapple_status dapple_scene_coverage(dapple_scene *scene, const bool *wanted,
                                               const dapple_host *host, dapple_coverage *per_material,
                                               dapple_error *error);

/* The micromaps that the file holds, from any baker, as one set whose mesh i belongs to meshes[i], with
 * the fingerprints that were recorded. It fails if there are meshes but no bake, or if the scene was
 * loaded to bake. */
DAPPLE_API dapple_status dapple_scene_micromaps(dapple_scene *scene, const dapple_host *host,
                                                dapple_set **set, dapple_error *error);

/* Writes the scene with `set`, a bake of its meshes, in place of any earlier one. A .glb takes in the
 * buffers and images of the scene's folder. A .gltf refers to them where they are, and has its new data
 * beside it in NAME.omm.bin. Baked strips and fans become lists. A failure leaves all files as they were,
 * and no file that the scene reads is ever overwritten. */
DAPPLE_API dapple_status dapple_scene_write(dapple_scene *scene, const dapple_set *set, const char *path,
                                            const dapple_host *host, dapple_error *error);

/* ---- Drawing a scene ---- */

/* An image file's bytes, still encoded. */
typedef struct dapple_encoded_image {
    const char *name;
    const void *bytes;
    size_t size;
} dapple_encoded_image;

/* A material's colour texture. It multiplies dapple_scene_material.base_color and the vertex colour. */
typedef struct dapple_color_texture {
    uint32_t image; /* in dapple_geometry.images; DAPPLE_NONE if there is none, or it is missing */
    dapple_sampler sampler;
    float uv_transform[2][3];
} dapple_color_texture;

/* A primitive as a triangle list in packed arrays, with triangles and corners in the order of its bake. */
typedef struct dapple_drawable {
    uint32_t triangle_count; /* 0 if there is nothing to draw */
    uint32_t vertex_count;
    const uint32_t *indices;
    const float *positions; /* x, y, z */
    const float *normals;   /* x, y, z; or NULL */
    const float *uvs;       /* u, v of the set that the colour texture reads, before its transform; or NULL */
    const float *colors;    /* r, g, b, a; or NULL */
    /* The alpha test, over the same vertices, also where the bake skips it. No material means opaque. */
    dapple_surface alpha;
} dapple_drawable;

/* One placing of a glTF mesh, which is a run of primitives. */
typedef struct dapple_instance {
    float transform[3][4]; /* to world space, by rows, as in VkTransformMatrixKHR */
    uint32_t gltf_mesh;
    uint32_t first_primitive, primitive_count;
} dapple_instance;

/* It looks along its -z axis, with y up. */
typedef struct dapple_scene_camera {
    const char *name;
    float transform[3][4];
    bool orthographic;
    float y_fov;       /* radians, if not orthographic */
    float half_height; /* if orthographic */
} dapple_scene_camera;

/* The default scene at rest: no animation, morphing or bending of skins. */
typedef struct dapple_geometry {
    const dapple_drawable *drawables;     /* one for each of dapple_scene.primitives */
    const dapple_color_texture *textures; /* one for each of dapple_scene.materials */
    const dapple_encoded_image *images;
    uint32_t image_count;
    const dapple_instance *instances;
    uint32_t instance_count;
    const dapple_scene_camera *cameras;
    uint32_t camera_count;
} dapple_geometry;

/* Decodes all geometry, opaque too, on the first call. */
DAPPLE_API dapple_status dapple_scene_geometry(dapple_scene *scene, const dapple_host *host,
                                               const dapple_geometry **geometry, dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
