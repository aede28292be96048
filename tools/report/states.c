/* A material's micro-triangle states, drawn over its alpha texture. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/surface_points.h"
#include "core/mesh/sampler.h"
#include "report/measurements.h"
#include "scene/image/image.h"

/* A pixel's mark is a colour, plus a tint. */
enum {
    COLOR_UNUSED = 0,
    COLOR_TRANSPARENT,
    COLOR_OPAQUE,
    COLOR_UNKNOWN,
    COLOR_COUNT,
    TINT_INVERTED = 1 * COLOR_COUNT, /* every other micro-triangle, so that they can be told apart */
    TINT_OUTLINE = 2 * COLOR_COUNT,
    MARK_COUNT = 3 * COLOR_COUNT,
    SHADES = 16,
    PIXELS_PER_TEXEL = 4, /* micro-triangles are rarely much smaller than a texel */
    RECENT_TRIANGLES = 1 << 12,
    MOST_ROWS = 1 << 22, /* about 0.1 s of drawing */
    /* In pixels across. Below these, tints would be noise. */
    LEAST_TINTED_MICRO_TRIANGLE = 5,
    LEAST_OUTLINED_TRIANGLE = 16
};

#define OVERHANG 0.25 /* how far past the texture's edge the picture follows the UVs */

/* At alpha 0 and at alpha 1. page/report.css has the same hues. */
static const uint8_t colors[COLOR_COUNT][2][3] = {{{17, 20, 26}, {82, 87, 96}},
                                                  {{37, 58, 96}, {112, 142, 196}},
                                                  {{16, 96, 78}, {62, 190, 152}},
                                                  {{176, 96, 22}, {255, 208, 104}}};

typedef struct canvas {
    double low[2], high[2]; /* the UVs in view */
    uint32_t size[2];
    uint8_t *marks;
    uint64_t rows_drawn;
    uint64_t recent[RECENT_TRIANGLES]; /* by hash: instanced cards would be drawn thousands of times */
} canvas;

/* Moved by whole periods, to lie around the texture itself. */
static bool folded_uvs(const dapple_mesh *mesh, uint32_t triangle, double uvs[3][2]) {
    const dapple_sampler *sampler = &mesh->surface.material->sampler;
    if (!dp_triangle_uvs(mesh, triangle, uvs))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        const dapple_wrap wrap = axis ? sampler->wrap_v : sampler->wrap_u;
        const double period = wrap == DAPPLE_WRAP_REPEAT ? 1 : wrap == DAPPLE_WRAP_MIRROR ? 2 : 0;
        const double centre = (uvs[0][axis] + uvs[1][axis] + uvs[2][axis]) / 3;
        for (int corner = 0; period > 0 && corner < 3; corner++)
            uvs[corner][axis] -= floor(centre / period) * period;
    }
    return true;
}

/* What the triangles cover, up to a little past one period of the texture, and a margin. */
static void choose_view(const dapple_mesh *meshes, const dp_material_group *group,
                        const dapple_material *material, uint32_t least_side, uint32_t most_side,
                        canvas *view) {
    const dapple_image *image = dp_tested_image(material);
    double low[2] = {2, 2}, high[2] = {-1, -1}, texels[2], uvs[3][2];
    for (uint32_t m = 0; m < group->mesh_count; m++) {
        const dapple_mesh *mesh = &meshes[m];
        for (uint32_t t = 0; t < mesh->triangle_count; t++)
            for (int i = folded_uvs(mesh, t, uvs) ? 0 : 6; i < 6; i++) {
                low[i % 2] = DP_MIN(low[i % 2], uvs[i / 2][i % 2]);
                high[i % 2] = DP_MAX(high[i % 2], uvs[i / 2][i % 2]);
            }
    }
    for (int axis = 0; axis < 2; axis++) {
        const dapple_wrap wrap = axis ? material->sampler.wrap_v : material->sampler.wrap_u;
        const double least = wrap == DAPPLE_WRAP_MIRROR_ONCE ? -1 : -OVERHANG,
                     most = wrap == DAPPLE_WRAP_MIRROR ? 2 : 1 + OVERHANG;
        low[axis] = DP_MIN(DP_MAX(low[axis], least), most);
        high[axis] = DP_MIN(DP_MAX(high[axis], least), most);
        const double size = axis ? image->height : image->width;
        const double margin = fabs(high[axis] - low[axis]) / 64 + 1 / size;
        view->low[axis] = DP_MIN(low[axis], high[axis]) - margin;
        view->high[axis] = DP_MAX(low[axis], high[axis]) + margin;
        texels[axis] = (view->high[axis] - view->low[axis]) * size;
    }
    const double side = fmin(fmax(PIXELS_PER_TEXEL * fmax(texels[0], texels[1]), least_side), most_side);
    for (int axis = 0; axis < 2; axis++)
        view->size[axis] = (uint32_t)DP_MAX(side * texels[axis] / DP_MAX(texels[0], texels[1]), side / 16.0);
}

/* A triangle in pixels. Barycentric i is edges[i][0] x + edges[i][1] y + edges[i][2]. */
typedef struct raster_triangle {
    double edges[3][3];
    double outline[3]; /* a pixel's width in each barycentric, or 0 */
    int64_t record;
    double cells; /* along a side if micro-triangles are tinted, else 0 */
} raster_triangle;

static uint8_t mark_at(const dapple_set *set, const raster_triangle *triangle, double x, double y) {
    double at[3];
    bool outline = false;
    for (int i = 0; i < 3; i++) {
        at[i] = triangle->edges[i][0] * x + triangle->edges[i][1] * y + triangle->edges[i][2];
        outline = outline || fabs(at[i]) < triangle->outline[i];
    }
    uint32_t state = (uint32_t)(-1 - triangle->record);
    if (triangle->record >= 0) {
        const dapple_record record = set->records[triangle->record];
        state = dapple_record_state(set->states, record,
                                    dapple_curve_index((float)at[1], (float)at[2], record.level));
    }
    const double u = at[1] * triangle->cells, v = at[2] * triangle->cells;
    const bool inverted = u - (int)u + v - (int)v >= 1;
    return (uint8_t)(DP_MIN(COLOR_TRANSPARENT + state, COLOR_UNKNOWN) + (outline    ? TINT_OUTLINE
                                                                         : inverted ? TINT_INVERTED
                                                                                    : 0));
}

/* Where triangles overlap, the first one shows. */
static void draw_row(canvas *view, const dapple_set *set, const raster_triangle *triangle, uint32_t y) {
    double from = 0, to = view->size[0];
    for (int i = 0; i < 3; i++) {
        const double slope = triangle->edges[i][0],
                     rest = triangle->edges[i][1] * (y + 0.5) + triangle->edges[i][2];
        const double crossing = -rest / slope + 0.5;
        from = slope > 0 ? DP_MAX(from, crossing) : from;
        to = slope < 0 ? DP_MIN(to, crossing) : slope == 0 && rest < 0 ? 0 : to;
    }
    if (!(from < to))
        return;
    uint8_t *row = view->marks + (size_t)y * view->size[0], *end = row + (size_t)to;
    for (uint8_t *mark = row + (size_t)from; (mark = memchr(mark, COLOR_UNUSED, (size_t)(end - mark)));)
        for (; mark < end && *mark == COLOR_UNUSED; mark++)
            *mark = mark_at(set, triangle, (double)(mark - row) + 0.5, y + 0.5);
}

static bool is_middle_drawn(const canvas *view, double corners[3][2]) {
    const double x = (corners[0][0] + corners[1][0] + corners[2][0]) / 3,
                 y = (corners[0][1] + corners[1][1] + corners[2][1]) / 3;
    return !(x >= 0 && y >= 0 && x < view->size[0] && y < view->size[1]) ||
           view->marks[(size_t)y * view->size[0] + (size_t)x] != COLOR_UNUSED;
}

/* So many rows mean heavy overlap. From then on, a triangle that lies behind others at its middle is left
 * out. */
static void draw_triangle(canvas *view, const dapple_set *set, int64_t record, double corners[3][2]) {
    for (int i = 0; i < 6; i++)
        corners[i / 2][i % 2] = (corners[i / 2][i % 2] - view->low[i % 2]) /
                                (view->high[i % 2] - view->low[i % 2]) * view->size[i % 2];
    const double area = (corners[1][0] - corners[0][0]) * (corners[2][1] - corners[0][1]) -
                        (corners[2][0] - corners[0][0]) * (corners[1][1] - corners[0][1]);
    if (fabs(area) < 1e-6 || (view->rows_drawn > MOST_ROWS && is_middle_drawn(view, corners)))
        return;
    const double across = sqrt(fabs(area)), cells = record < 0 ? 0 : 1 << set->records[record].level;
    raster_triangle triangle = {.record = record,
                                .cells = across >= cells * LEAST_TINTED_MICRO_TRIANGLE ? cells : 0};
    double top = view->size[1], bottom = 0;
    for (int i = 0; i < 3; i++) {
        const double *a = corners[(i + 1) % 3], *b = corners[(i + 2) % 3];
        triangle.edges[i][0] = (a[1] - b[1]) / area;
        triangle.edges[i][1] = (b[0] - a[0]) / area;
        triangle.edges[i][2] = (a[0] * b[1] - a[1] * b[0]) / area;
        if (across >= LEAST_OUTLINED_TRIANGLE)
            triangle.outline[i] = hypot(triangle.edges[i][0], triangle.edges[i][1]);
        top = DP_MIN(top, DP_MAX(a[1], 0));
        bottom = DP_MAX(bottom, DP_MIN(a[1], view->size[1]));
    }
    for (uint32_t y = (uint32_t)top; y < bottom; y++, view->rows_drawn++)
        draw_row(view, set, &triangle, y);
}

static void draw_mesh(canvas *view, const dapple_mesh *mesh, const dapple_set *set, uint32_t number) {
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        double uvs[3][2];
        if (!folded_uvs(mesh, t, uvs))
            continue;
        const uint64_t hash = XXH3_64bits(uvs, sizeof uvs);
        if (view->recent[hash % RECENT_TRIANGLES] != hash)
            draw_triangle(view, set, dapple_triangle_record(&set->meshes[number], t), uvs);
        view->recent[hash % RECENT_TRIANGLES] = hash;
    }
}

static void paint(const canvas *view, const dapple_material *material, uint8_t *rgb) {
    uint8_t palette[MARK_COUNT][SHADES][3];
    for (int mark = 0; mark < MARK_COUNT; mark++)
        for (int i = 0; i < SHADES * 3; i++) {
            const int shade = i / 3, color = mark % COLOR_COUNT;
            const double value =
                dp_blend(colors[color][0][i % 3], colors[color][1][i % 3], shade / (SHADES - 1.0));
            palette[mark][shade][i % 3] = (uint8_t)(mark >= TINT_OUTLINE    ? dp_blend(value, 255, 0.3)
                                                    : mark >= TINT_INVERTED ? value * 0.92
                                                                            : value);
        }
    const uint8_t *mark = view->marks;
    for (uint32_t y = 0; y < view->size[1]; y++)
        for (uint32_t x = 0; x < view->size[0]; x++, rgb += 3) {
            const double alpha =
                dp_sample_alpha(dp_tested_image(material), &material->sampler,
                                dp_blend(view->low[0], view->high[0], (x + 0.5) / view->size[0]),
                                dp_blend(view->low[1], view->high[1], (y + 0.5) / view->size[1]));
            memcpy(rgb, palette[*mark++][alpha > 0 ? (int)(DP_MIN(alpha, 1) * (SHADES - 1) + 0.5) : 0], 3);
        }
}

dapple_status dp_draw_states(const dapple_mesh *meshes, const dp_material_group *group, const dapple_set *set,
                             uint32_t least_side, uint32_t most_side, const dapple_host *host, dp_png *png,
                             dapple_error *error) {
    const dapple_material *material = meshes[0].surface.material;
    *png = (dp_png){0};
    if (!material->texture)
        return DAPPLE_OK;
    canvas view = {0};
    choose_view(meshes, group, material, least_side, most_side, &view);
    const size_t pixels = (size_t)view.size[0] * view.size[1];
    view.marks = dp_alloc_zero(host, pixels, 1 + 3);
    if (!view.marks)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < group->mesh_count; m++)
        draw_mesh(&view, &meshes[m], set, group->meshes[m]);
    paint(&view, material, view.marks + pixels);
    const dapple_status status = dp_png_encode(view.marks + pixels, view.size[0], view.size[1], 3, host,
                                               &png->bytes, &png->size, error);
    dp_free(host, view.marks);
    return status;
}
