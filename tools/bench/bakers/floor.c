/* No exact baker can be faster than one read of the texels under its triangles. */
#include "bench/bakers/common_input.h"

#include "core/mesh/sampler.h"

typedef uint64_t cache_line __attribute__((vector_size(BENCH_CACHE_LINE), may_alias));

typedef struct line_run {
    const cache_line *first, *end;
} line_run;

typedef struct reading {
    line_run *runs;
    size_t count, capacity;
    volatile uint64_t sum; /* keeps the reads */
} reading;

static void mark_texels(uint8_t *marks, size_t first, size_t last) {
    memset(marks + first / BENCH_CACHE_LINE, 1, last / BENCH_CACHE_LINE - first / BENCH_CACHE_LINE + 1);
}

static void mark_row(uint8_t *marks, const dapple_image *image, int64_t y, double left, double right) {
    const size_t width = image->width,
                 row = (size_t)dp_wrap_tap(y, image->height, DAPPLE_WRAP_REPEAT) * width;
    const size_t first = (size_t)dp_wrap_tap((int64_t)floor(left), image->width, DAPPLE_WRAP_REPEAT);
    const size_t last = first + (size_t)fmin(floor(right) - floor(left), (double)width - 1);
    mark_texels(marks, row + first, row + DP_MIN(last, width - 1));
    if (last >= width)
        mark_texels(marks, row, row + last - width);
}

/* Each row counts where the line through its middle cuts the triangle, which errs towards a lower floor. */
static void mark_triangle(uint8_t *marks, const dapple_image *image, const double x[3], const double y[3]) {
    const double top = fmin(y[0], fmin(y[1], y[2])), bottom = fmax(y[0], fmax(y[1], y[2]));
    const int64_t first = (int64_t)floor(top), last = (int64_t)fmin(floor(bottom), top + 4.0 * image->height);
    for (int64_t row = first; row <= last; row++) {
        const double middle = fmin(fmax((double)row + 0.5, top), bottom);
        double left = INFINITY, right = -INFINITY;
        for (int a = 0, b = 2; a < 3; b = a++)
            if ((y[a] - middle) * (y[b] - middle) <= 0) {
                const double cut =
                    y[a] == y[b] ? x[a] : x[a] + (x[b] - x[a]) * (middle - y[a]) / (y[b] - y[a]);
                left = fmin(left, cut);
                right = fmax(right, cut);
            }
        mark_row(marks, image, row, left, right);
    }
}

static void mark_mesh(uint8_t *marks, const dapple_image *image, const dapple_mesh *mesh) {
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t corners[3];
        double x[3], y[3], distance = 0;
        dp_read_corners(mesh, t, corners);
        for (int i = 0; i < 3; i++) {
            float uv[2];
            dp_read_uv(&mesh->surface.uvs, corners[i], uv);
            x[i] = (double)uv[0] * image->width;
            y[i] = (double)uv[1] * image->height;
            distance += fabs(x[i]) + fabs(y[i]);
        }
        if (distance < DP_FARTHEST_TEXEL)
            mark_triangle(marks, image, x, y);
    }
}

static bool list_runs(reading *list, const dapple_mesh *mesh) {
    const dapple_image *image = mesh->surface.material->texture->mips;
    const cache_line *lines = image->pixels;
    const size_t count = (size_t)image->width * image->height / BENCH_CACHE_LINE + 1;
    uint8_t *marks = dp_alloc_zero(NULL, count, 1);
    bool listed = marks != NULL;
    if (listed)
        mark_mesh(marks, image, mesh);
    for (size_t i = 0; listed && i < count; i++) {
        if (marks[i] && i > 0 && marks[i - 1])
            list->runs[list->count - 1].end++;
        else if (marks[i] && (listed = dp_reserve(NULL, &list->runs, &list->capacity, list->count + 1,
                                                  sizeof *list->runs)))
            list->runs[list->count++] = (line_run){&lines[i], &lines[i + 1]};
    }
    dp_free(NULL, marks);
    return listed;
}

/* The floor has to be as low as this processor allows. */
#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
read_runs(const line_run *runs, size_t count) {
    cache_line all = {0};
    for (size_t i = 0; i < count; i++)
        for (const cache_line *line = runs[i].first; line < runs[i].end; line++)
            all |= *line;
    return all[0] | all[1] | all[2] | all[3] | all[4] | all[5] | all[6] | all[7];
}

static dapple_status read_once(void *context, dapple_error *error) {
    (void)error;
    reading *list = context;
    list->sum = read_runs(list->runs, list->count);
    return DAPPLE_OK;
}

dapple_status bench_time_floor(const bench_common_input *input, double *milliseconds, dapple_error *error) {
    reading list = {0};
    bool listed = true;
    for (uint32_t m = 0; listed && m < input->mesh_count; m++)
        listed = list_runs(&list, &input->meshes[m]);
    dapple_status status = listed ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (listed)
        status = bench_time(&(bench_task){.work = read_once, .context = &list}, milliseconds, error);
    dp_free(NULL, list.runs);
    return status;
}
