/* A scene laid out in the flat arrays that the tracer reads. */
#ifndef DP_RENDER_MODEL_H
#define DP_RENDER_MODEL_H

#include "render/render.h"
#include "render/shared/data.h"
#include "scene/image/image.h"

/* A triangle that is not finite collapses to this vertex: it keeps its number, and no ray meets it. Vulkan's
 * own way, a NaN, makes lavapipe 26.2 lose other triangles. */
#define DP_NULL_VERTEX 0u

/* A decoded image: an alpha texture or a colour one. */
typedef struct dp_model_image {
    const dapple_texture *texture;
    const dapple_encoded_image *encoded;
    bool open;                          /* the texture */
    dapple_image mips[DAPPLE_MAX_MIPS]; /* a colour image's one mip describes its red channel */
    uint32_t mip_count;
    uint8_t *pixels;    /* what mips[0] points to, unless the texture is open */
    double area;        /* of the primitives that read it */
    size_t most_texels; /* it is shrunk to these; 0 to keep it whole */
    char *failure;
} dp_model_image;

/* An image and how it is read. The sampler's mips are within the image's. */
typedef struct dp_slot {
    const dp_model_image *image;
    dapple_sampler sampler;
} dp_slot;

typedef struct dp_model_primitive {
    Part part; /* as drawn with no micromap */
    uint32_t triangle_count;
    uint32_t mesh; /* in the scene's set, or DAPPLE_NONE */
    float low[3], high[3];
    double area; /* in its own space, as is its box */
} dp_model_primitive;

/* A glTF mesh that some instance shows: one bottom-level structure. */
typedef struct dp_model_blas {
    uint32_t first_primitive, primitive_count;
} dp_model_blas;

struct dp_model {
    dapple_host host;
    const dapple_scene *scene;

    Vertex *vertices;
    vec2 *alpha_uvs;
    float *vertex_alphas;
    uint32_t vertex_count;
    uint32_t *indices;
    uint32_t triangle_count;

    dp_model_primitive *primitives; /* one for each of the scene's */
    dp_model_blas *blases;
    uint32_t blas_count;
    Instance *instances;
    uint32_t *instance_blases;
    uint32_t instance_count;
    float low[3], high[3];
    float shrinking; /* the most that a ray grows on its way into an instance's space */

    dp_model_image *images;
    uint32_t image_count;
    dp_slot *slots;
    uint32_t slot_count;
    bool bounded;
    uint32_t shrunk_alpha_textures;
    char warning[sizeof(dapple_error) + 128];
};

vec3 dp_instance_point(const Instance *instance, vec3 point);

/* The mean over the three axes. */
float dp_instance_scale(const Instance *instance);

static inline float dp_model_triangle_area(const dp_model *model, const uint32_t corners[3]) {
    const vec3 origin = model->vertices[corners[0]].position;
    return length(cross(model->vertices[corners[1]].position - origin,
                        model->vertices[corners[2]].position - origin)) /
           2;
}

/* World-space points that enclose the model, or its alpha-tested primitives: the vertices of each BLAS's
 * first instance, and for speed only the boxes of its others. */
void dp_model_visit_outline(const dp_model *model, bool tested_only, void (*visit)(void *context, vec3 point),
                            void *context);

/* Decodes the images of the primitives that have triangles, and sets their parts' slots. */
dapple_status dp_model_load_images(dp_model *model, const dapple_geometry *geometry, dapple_error *error);
void dp_model_free_images(dp_model *model);

#endif
