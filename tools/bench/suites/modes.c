/* What each way of baking costs beside the plain one: 8-bit, bilinear, repeating, 4-state, at one level. */
#include "bench/bakers/compare.h"

#include "console/options.h"
#include "scene/io/text.h"

#include <dapple/mips.h>

#include <math.h>
#include <string.h>

#define MIPS 3

typedef enum mode {
    PLAIN,
    TWO_STATE,
    NEAREST,
    MIRROR,
    CLAMP,
    BORDER,
    RGBA,
    UNORM16,
    FLOAT,
    VERTEX_ALPHA,
    TWO_THRESHOLDS,
    BLEND,
    MIP_RANGE,
    HALF_UVS,
    FOUR_BIT_FRACTIONS,
    TOLERANCE,
    FINGERPRINTS,
    PREPARED,
    BY_VALUE,
    BUDGET,
    MAX_UNKNOWN,
    FIT,
    MODES
} mode;

static const char *const mode_names[MODES] = {
    "plain",    "2-state",  "nearest",         "mirror",       "clamp",          "border",
    "rgba",     "16-bit",   "float",           "vertex-alpha", "two-thresholds", "blend",
    "per-mip",  "half-uvs", "4-bit-fractions", "tolerance",    "fingerprints",   "prepared",
    "by-value", "budget",   "max-unknown",     "fit"};

/* What one altered mesh points to. */
typedef struct altered {
    dapple_material material;
    dapple_texture texture;
    dapple_image mips[MIPS];
    dapple_prepared *prepared;
    void *memory;
} altered;

static dapple_status widen_texels(altered *own, dapple_type type, size_t stride, dapple_error *error) {
    dapple_image *image = own->mips;
    const uint8_t *texels = image->pixels;
    const size_t count = (size_t)image->width * image->height;
    uint8_t *wide = own->memory = dp_alloc(NULL, count, stride);
    if (!wide)
        return DP_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const float real = (float)texels[i] / 255;
        if (type == DAPPLE_FLOAT32)
            memcpy(wide + i * stride, &real, sizeof real);
        else
            memset(wide + i * stride, texels[i], stride);
    }
    *image =
        (dapple_image){wide + (type == DAPPLE_UNORM8 ? 3 : 0), image->width, image->height, type, stride, 0};
    return DAPPLE_OK;
}

/* It differs at every corner, which is the hard case. */
static dapple_status add_vertex_alpha(altered *own, dapple_mesh *mesh, dapple_error *error) {
    uint8_t *alpha = own->memory = dp_alloc(NULL, mesh->vertex_count, 1);
    if (!alpha)
        return DP_OUT_OF_MEMORY(error);
    const float *uvs = mesh->surface.uvs.data;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        alpha[i] = (uint8_t)(215 + 40 * fmaxf(sinf(5 * uvs[2 * i] + 9 * uvs[2 * i + 1]), -1));
    mesh->surface.vertex_alpha = (dapple_attribute){alpha, 0, DAPPLE_UNORM8};
    return DAPPLE_OK;
}

static dapple_status add_mips(altered *own, dapple_error *error) {
    own->texture.mip_count = DP_MIN(MIPS, dapple_mip_count(own->mips->width, own->mips->height));
    own->material.sampler.last_mip = own->texture.mip_count - 1;
    own->memory = dp_alloc(NULL, dapple_mip_bytes(own->mips, own->texture.mip_count), 1);
    if (!own->memory)
        return DP_OUT_OF_MEMORY(error);
    return dapple_generate_mips(own->mips, own->texture.mip_count, own->memory, error);
}

static void alter_material(dapple_material *material, mode how) {
    const dapple_wrap wrap = how == MIRROR   ? DAPPLE_WRAP_MIRROR
                             : how == CLAMP  ? DAPPLE_WRAP_CLAMP
                             : how == BORDER ? DAPPLE_WRAP_BORDER
                                             : DAPPLE_WRAP_REPEAT;
    material->sampler =
        (dapple_sampler){.filter = how == NEAREST ? DAPPLE_FILTER_NEAREST : DAPPLE_FILTER_LINEAR,
                         .wrap_u = wrap,
                         .wrap_v = wrap,
                         .fraction_bits = how == FOUR_BIT_FRACTIONS ? 4 : 0,
                         .half_uvs = how == HALF_UVS};
    if (how == TWO_STATE)
        material->format = DAPPLE_FORMAT_2_STATE;
    if (how == TWO_THRESHOLDS || how == BLEND) {
        material->transparent_below = how == BLEND ? dapple_blend_material(NULL).transparent_below : 0.3f;
        material->opaque_from = how == BLEND ? 1 : 0.7f;
    }
    if (how >= BY_VALUE)
        material->level_rule = DAPPLE_LEVEL_BY_VALUE;
}

static dapple_status alter_mesh(altered *own, dapple_mesh *mesh, mode how, dapple_error *error) {
    own->material = *mesh->surface.material;
    own->mips[0] = own->material.texture->mips[0];
    own->texture =
        (dapple_texture){.mips = own->mips, .mip_count = 1, .tolerance = how == TOLERANCE ? 2.0f / 255 : 0};
    own->material.texture = &own->texture;
    mesh->surface.material = &own->material;
    alter_material(&own->material, how);
    switch (how) {
    case RGBA:
        return widen_texels(own, DAPPLE_UNORM8, 4, error);
    case UNORM16:
        return widen_texels(own, DAPPLE_UNORM16, 2, error);
    case FLOAT:
        return widen_texels(own, DAPPLE_FLOAT32, 4, error);
    case VERTEX_ALPHA:
        return add_vertex_alpha(own, mesh, error);
    case MIP_RANGE:
        return add_mips(own, error);
    case PREPARED:
        DP_TRY(dapple_prepare(&own->material, NULL, &own->prepared, error));
        own->material.prepared = own->prepared;
        return DAPPLE_OK;
    default:
        return DAPPLE_OK;
    }
}

typedef struct trial {
    bench *run;
    const bench_common_input *input;
    uint32_t level;
    double plain_ms;
    bench_quality plain;
    dapple_set *plain_set, *fitted;
} trial;

static void add_row(const trial *self, const char *name, double milliseconds, const dapple_set *set) {
    bench_row(self->run);
    bench_text(self->run, "level", bench_level_name(self->level));
    bench_text(self->run, "mode", name);
    bench_number(self->run, "ms", milliseconds);
    bench_number(self->run, "times_plain", milliseconds / self->plain_ms);
    bench_count(self->run, "bytes", dapple_set_bytes(set));
}

static dapple_status time_altered(trial *self, const dapple_mesh *meshes, mode how, dapple_error *error) {
    const uint32_t count = self->input->mesh_count;
    dapple_bake_options options = bench_plain_options();
    options.fingerprints = how == FINGERPRINTS;
    if (how == BUDGET)
        options.target.max_bytes = self->plain.bytes / 2;
    if (how == MAX_UNKNOWN)
        options.max_unknown = (float)fmin(1.5 * self->plain.unknown_share + 1e-3, 1);
    double milliseconds;
    dapple_set *set;
    DP_TRY(bench_time_bake(self->run, meshes, count, options, &milliseconds, &set, error));
    add_row(self, mode_names[how], milliseconds / (meshes->surface.material->sampler.last_mip + 1), set);
    dapple_verdict verdict = {0};
    const dapple_status status =
        self->run->check ? dapple_verify(set, meshes, count, NULL, &verdict, NULL, error) : DAPPLE_OK;
    if (verdict.total.wrong_triangles) {
        self->run->failed = true;
        bench_remark(self->run, "wrong", "%s, %s", self->run->model->name, mode_names[how]);
    }
    dapple_set_destroy(set);
    return status;
}

static dapple_status time_mode(trial *self, mode how, dapple_error *error) {
    const uint32_t count = self->input->mesh_count;
    dapple_mesh *meshes = dp_alloc(NULL, count, sizeof *meshes);
    altered *own = dp_alloc_zero(NULL, count, sizeof *own);
    dapple_status status = meshes && own ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < count && status == DAPPLE_OK; m++) {
        meshes[m] = self->input->meshes[m];
        status = alter_mesh(&own[m], &meshes[m], how, error);
    }
    if (status == DAPPLE_OK)
        status = time_altered(self, meshes, how, error);
    for (uint32_t m = 0; own && m < count; m++) {
        dapple_prepared_destroy(own[m].prepared);
        dp_free(NULL, own[m].memory);
    }
    dp_free(NULL, own);
    dp_free(NULL, meshes);
    return status;
}

static dapple_status fit_to_half(void *context, dapple_error *error) {
    trial *self = context;
    dapple_target target = dapple_default_target();
    target.max_bytes = self->plain.bytes / 2;
    return dapple_fit(self->plain_set, &target, NULL, &self->run->host, &self->fitted, error);
}

static void discard_fit(void *context) {
    trial *self = context;
    dapple_set_destroy(self->fitted);
    self->fitted = NULL;
}

static bool is_wanted(const bench *run, const char *name) {
    const char *list = dp_option_text(run->call, "modes");
    return !list || bench_list_has(list, name);
}

static dapple_status time_all(trial *self, dapple_error *error) {
    const bench_common_input *input = self->input;
    DP_TRY(bench_time_bake(self->run, input->meshes, input->mesh_count, bench_plain_options(),
                           &self->plain_ms, &self->plain_set, error));
    DP_TRY(bench_measure_quality(&(bench){0}, input, BENCH_DAPPLE, self->plain_set, &self->plain, error));
    add_row(self, mode_names[PLAIN], self->plain_ms, self->plain_set);
    for (mode how = PLAIN + 1; how < FIT; how++)
        if (is_wanted(self->run, mode_names[how]))
            DP_TRY(time_mode(self, how, error));
    if (!is_wanted(self->run, mode_names[FIT]))
        return DAPPLE_OK;
    double milliseconds;
    DP_TRY(bench_time(&(bench_task){fit_to_half, discard_fit, self, self->run->host.threads == 1},
                      &milliseconds, error));
    add_row(self, mode_names[FIT], milliseconds, self->fitted);
    return DAPPLE_OK;
}

static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    trial self = {.run = run, .input = input, .level = level};
    const dapple_status status = time_all(&self, error);
    dapple_set_destroy(self.plain_set);
    dapple_set_destroy(self.fitted);
    return status;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    dp_text names = {0};
    for (mode how = PLAIN; how < MODES; how++)
        dp_text_printf(&names, "%s%s", how ? "," : "", mode_names[how]);
    const dapple_status status = bench_check_list(run->call, "modes", names.failed ? "" : names.data, error);
    dp_free(NULL, names.data);
    DP_TRY(status);
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, bench_levels(run, 1u << 6), measure_level,
                                   error);
}

static void conclude(bench *run) {
    for (mode how = PLAIN + 1; how < MODES; how++) {
        const char *name = mode_names[how];
        const bench_spread spread = bench_spread_of(run, "times_plain", "mode", name);
        if (!isnan(spread.geomean))
            bench_remark(run, "mode_costs", "%-16s %5.2f times plain, at worst %.2f", name, spread.geomean,
                         spread.most);
    }
}

const bench_suite modes_suite = {"modes", "each way of baking against the plain one", measure, conclude};
