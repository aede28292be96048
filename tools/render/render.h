/* The reference ray tracer, which shows and times what micromaps do. A model is a scene made ready to
 * draw, and a renderer is a back end. An accel holds the acceleration structures of one model on one
 * renderer, with micromaps or without:
 *
 *     dp_model_create(scene, geometry, host, &model, &error);
 *     dp_renderer_create(DP_BACKEND_CPU, host, &renderer, &error);
 *     dp_accel_create(renderer, model, set, NULL, &accel, &error);
 *     dp_accel_draw(accel, &options, &picture, &error);
 *
 * Each object must outlive those made from it. The destroy calls take NULL. */
#ifndef DP_RENDER_H
#define DP_RENDER_H

#include <dapple/opacity.h>
#include <dapple/scene.h>

#define DP_MAX_PICTURE_SIZE 8192
#define DP_MAX_RAYS_PER_SAMPLE 256 /* also the most samples per pixel */

/* ---- Models ---- */

typedef struct dp_model dp_model;

/* Decodes the scene's textures and lays out its geometry. */
dapple_status dp_model_create(const dapple_scene *scene, const dapple_geometry *geometry,
                              const dapple_host *host, dp_model **model, dapple_error *error);

/* The same in bounded memory, for pictures of a modest size. Colour textures are shrunk. So are the alpha
 * textures that cover least area, once 64 MiB are in use: their primitives are drawn without micromaps, and
 * count no alpha tests. */
dapple_status dp_model_create_bounded(const dapple_scene *scene, const dapple_geometry *geometry,
                                      const dapple_host *host, dp_model **model, dapple_error *error);
uint32_t dp_model_shrunk_alpha_textures(const dp_model *model);

void dp_model_destroy(dp_model *model);

/* One line on the colour images that could not be decoded, and so are drawn white. Empty if there are none.
 */
const char *dp_model_warning(const dp_model *model);

/* The world-space box around all instances. */
void dp_model_bounds(const dp_model *model, float low[3], float high[3]);

/* ---- Renderers and accels ---- */

typedef enum dp_backend {
    DP_BACKEND_CPU = 0,
    DP_BACKEND_VULKAN_PIPELINE,
    DP_BACKEND_VULKAN_QUERY,
    DP_BACKEND_COUNT
} dp_backend;

/* A build without Embree, as the one for Windows usually is, draws on the GPU. */
#define DP_DEFAULT_BACKEND (DP_HAVE_EMBREE || !DP_HAVE_VULKAN ? DP_BACKEND_CPU : DP_BACKEND_VULKAN_PIPELINE)

/* "cpu", "vulkan-pipeline" or "vulkan-query". */
const char *dp_backend_name(dp_backend backend);

typedef struct dp_renderer dp_renderer;

/* Fails with DAPPLE_ERROR_UNSUPPORTED if this build or this machine cannot run the back end. */
dapple_status dp_renderer_create(dp_backend backend, const dapple_host *host, dp_renderer **renderer,
                                 dapple_error *error);
void dp_renderer_destroy(dp_renderer *renderer);

/* Such as "Embree 4.4.0" or "NVIDIA H200". */
const char *dp_renderer_device(const dp_renderer *renderer);

/* False for Embree, and for a Vulkan driver that runs on the CPU. */
bool dp_renderer_on_gpu(const dp_renderer *renderer);

typedef struct dp_accel_options {
    uint32_t instance_flags; /* dapple_instance_flag bits, for every instance */
    bool shader_lookup;      /* even where the device has an extension; DP_VIEW_STATES needs it */
} dp_accel_options;

typedef struct dp_accel dp_accel;

/* `set` is a bake of the scene's meshes, or NULL for micromaps off. `options` may be NULL. */
dapple_status dp_accel_create(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                              const dp_accel_options *options, dp_accel **accel, dapple_error *error);
void dp_accel_destroy(dp_accel *accel);

/* What finds the states: "none", "filter" (Embree's callback), "shader", "khr" or "ext". */
const char *dp_accel_path(const dp_accel *accel);

/* ---- Drawing ---- */

typedef enum dp_render_view {
    DP_VIEW_SHADED = 0,
    DP_VIEW_STATES, /* green where opaque, amber or red where unknown, grey with no micromap */
    DP_VIEW_SHADOWS /* the ground alone, so that every ray traced is a shadow ray */
} dp_render_view;

typedef enum dp_ray_kind {
    DP_RAY_CAMERA = 0,
    DP_RAY_SHADOW,
    DP_RAY_OCCLUSION,
    DP_RAY_KIND_COUNT
} dp_ray_kind;

/* Start from dp_default_draw_options(). */
typedef struct dp_draw_options {
    uint32_t width, height;
    uint32_t samples;        /* per pixel */
    uint32_t occlusion_rays; /* per sample; 0 for no ambient occlusion */
    dp_render_view view;
    const dapple_scene_camera *camera;     /* NULL to frame the scene */
    float sun[3];                          /* the direction towards it */
    uint32_t ray_flags[DP_RAY_KIND_COUNT]; /* dapple_ray_flag bits */
    bool two_pass;                         /* trace opaque hits and the rest apart, and merge them */
} dp_draw_options;

dp_draw_options dp_default_draw_options(void);

/* A perspective camera with y up. False if the two points are the same. */
bool dp_look_at(const float from[3], const float to[3], float y_fov, dapple_scene_camera *camera);

typedef struct dp_picture {
    uint32_t width, height, samples;
    uint8_t *rgb;          /* packed, top row first */
    uint32_t *pixel_tests; /* alpha tests in each pixel */
    uint32_t *pixel_hits;  /* a hash of what each pixel's rays hit, which sees more than 8-bit colour does */
    uint64_t rays;
    uint64_t candidates;  /* hits that traversal handed to the filter callback or the shader */
    uint64_t alpha_tests; /* texture tests run */
    double seconds;       /* of tracing and shading alone; from timestamps on a Vulkan device */
    dapple_host host;
} dp_picture;

/* On success, free the picture later. */
dapple_status dp_accel_draw(dp_accel *accel, const dp_draw_options *options, dp_picture *picture,
                            dapple_error *error);
void dp_picture_free(dp_picture *picture);

/* Repaints `rgb` as a heat map of alpha tests per sample. The scale is logarithmic and the same for every
 * picture: black for none, through purple, red and orange, to pale yellow at DP_HOTTEST or more. */
#define DP_HOTTEST 32
void dp_picture_paint_heat(dp_picture *picture);

/* Counts the pixels of two pictures of one size that differ in colour or in their hits. `mask`, if not
 * NULL, gets a byte a pixel: 255 where they differ, else 0. */
uint64_t dp_picture_difference(const dp_picture *a, const dp_picture *b, uint8_t *mask);

/* ---- Finding the alpha-tested geometry. `plain` has neither micromaps nor instance flags ---- */

/* A view of the whole model, if enough alpha-tested geometry shows in that. Else a closer one, indoors if
 * need be. */
dapple_status dp_find_camera(dp_accel *plain, const dp_draw_options *options, dapple_scene_camera *camera,
                             dapple_error *error);

/* Whether such geometry, or its shadow, is in the picture. If not, micromaps can make no difference to it. */
dapple_status dp_meets_tested_geometry(dp_accel *plain, const dp_draw_options *options, bool *met,
                                       dapple_error *error);

/* ---- Checking a bake against a device's texture filter ---- */

typedef struct dp_filter_check {
    uint64_t known;          /* points sampled in opaque or transparent micro-triangles */
    uint64_t wrong;          /* those whose filtered alpha disagrees */
    float worst;             /* how far the worst alpha lies on the wrong side */
    uint32_t mesh, triangle; /* one wrong point */
    float u, v, alpha;
    dapple_state state;
} dp_filter_check;

/* Samples at least `points` known points, most on micro-triangles' edges and corners, unless next to none
 * is known. The accel must be a Vulkan one on the path "shader". 2-state records are left out. */
dapple_status dp_accel_check_filter(dp_accel *accel, uint64_t points, dp_filter_check *result,
                                    dapple_error *error);

#endif
