/* Goes through the surfaces texture by texture, so that only a few textures are open at once. */
#include <dapple/verify.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/mesh/complete.h"
#include "core/verify/queue.h"
#include <dapple/check.h>

#include <inttypes.h>
#include <stdlib.h>

#define MOST_OPEN_TEXTURES 4

/* One surface of one mesh. */
typedef struct surface_ref {
    const dapple_surface *surface;
    uint32_t mesh, surface_number;
    size_t order, group; /* its place among all surfaces, and that of the first with the same texture */
    size_t first_triangle;
} surface_ref;

/* A texture and the run of surfaces that use it. */
typedef struct open_texture {
    const surface_ref *first, *end;
    bool open;
    dapple_image images[DAPPLE_MAX_MIPS];
    dp_range_pyramid mips[DAPPLE_MAX_MIPS];
} open_texture;

typedef struct verifier {
    const dapple_set *set;
    const dapple_mesh *meshes;
    dp_workers workers;
    dp_verify_queue queue;
    surface_ref *surfaces;
    size_t surface_count;
    uint64_t claims, claims_done;
    float *wrong_shares; /* per triangle of all meshes */
    open_texture *textures;
} verifier;

static const dapple_texture *texture_of(const surface_ref *of) {
    return of->surface->material->texture;
}

static int compare_sizes(uintmax_t a, uintmax_t b) {
    return (a > b) - (a < b);
}

static int by_texture(const void *left, const void *right) {
    const surface_ref *a = left, *b = right;
    const int order = compare_sizes((uintptr_t)texture_of(a), (uintptr_t)texture_of(b));
    return order ? order : compare_sizes(a->order, b->order);
}

static int by_group(const void *left, const void *right) {
    const surface_ref *a = left, *b = right;
    return a->group != b->group ? compare_sizes(a->group, b->group) : compare_sizes(a->order, b->order);
}

/* Textures come in the order of their first use, which unlike their addresses is repeatable. */
static void group_surfaces(surface_ref *surfaces, size_t count) {
    qsort(surfaces, count, sizeof *surfaces, by_texture);
    for (size_t i = 0; i < count; i++)
        surfaces[i].group = i > 0 && texture_of(&surfaces[i]) == texture_of(&surfaces[i - 1])
                                ? surfaces[i - 1].group
                                : surfaces[i].order;
    qsort(surfaces, count, sizeof *surfaces, by_group);
}

static dapple_status list_surfaces(verifier *self, dapple_error *error) {
    size_t most = 0, triangles = 0;
    for (uint32_t m = 0; m < self->set->mesh_count; m++)
        most += (size_t)self->meshes[m].variant_count + 1;
    self->surfaces = dp_alloc(&self->workers.host, most, sizeof *self->surfaces);
    if (!self->surfaces)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < self->set->mesh_count; m++) {
        const dapple_mesh *mesh = &self->meshes[m];
        const bool claims_any = mesh->triangle_count && self->set->meshes[m].index_size;
        for (uint32_t s = 0; claims_any && s <= mesh->variant_count; s++, self->surface_count++) {
            self->surfaces[self->surface_count] =
                (surface_ref){dp_mesh_surface(mesh, s), m, s, self->surface_count, 0, triangles};
            self->claims += mesh->triangle_count;
        }
        triangles += mesh->triangle_count;
    }
    group_surfaces(self->surfaces, self->surface_count);
    self->wrong_shares = dp_alloc_zero(&self->workers.host, triangles, sizeof *self->wrong_shares);
    self->textures = dp_alloc(&self->workers.host, MOST_OPEN_TEXTURES, sizeof *self->textures);
    return self->wrong_shares && self->textures ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

static dapple_status open_one(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    const verifier *self = context;
    open_texture *texture = &self->textures[item];
    if (!texture_of(texture->first)) {
        static const uint8_t opaque = UINT8_MAX;
        const dapple_image image = {&opaque, 1, 1, DAPPLE_UNORM8, 1, 1};
        return dp_range_pyramid_build(&texture->mips[0], &image, &self->workers.host, error);
    }
    const dapple_status status =
        dapple_texture_open(texture_of(texture->first), &self->workers.host, texture->images, error);
    if (status != DAPPLE_OK) {
        dp_error_prefix(error, "meshes[%" PRIu32 "]", texture->first->mesh);
        return status;
    }
    texture->open = true;
    for (const surface_ref *user = texture->first; user < texture->end; user++) {
        const dapple_sampler *sampler = &user->surface->material->sampler;
        for (uint32_t mip = sampler->first_mip; mip <= sampler->last_mip; mip++)
            if (!texture->mips[mip].blocks)
                DP_TRY(dp_range_pyramid_build(&texture->mips[mip], &texture->images[mip], &self->workers.host,
                                              error));
    }
    return DAPPLE_OK;
}

static void close_one(const verifier *self, open_texture *texture) {
    for (int mip = 0; mip < DAPPLE_MAX_MIPS; mip++)
        dp_free(&self->workers.host, texture->mips[mip].blocks);
    if (texture->open)
        dapple_texture_close(texture_of(texture->first), &self->workers.host, texture->images);
}

static dapple_status run_queue(verifier *self, dapple_error *error) {
    self->claims_done += self->queue.entry_count;
    dp_workers_progress_to(&self->workers, (float)((double)self->claims_done / (double)self->claims));
    return dp_verify_queue_run(&self->queue, error);
}

static dapple_status queue_surface(verifier *self, const surface_ref *next, const dp_range_pyramid *mips,
                                   dapple_error *error) {
    const dapple_mesh *mesh = &self->meshes[next->mesh];
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        if (dp_verify_queue_is_full(&self->queue))
            DP_TRY(run_queue(self, error));
        const int64_t record = dapple_triangle_record(&self->set->meshes[next->mesh], t);
        const dp_claim claim = dp_claim_read(self->set, mesh, next->surface, t, record);
        const dp_triangle_ref triangle = {next->mesh, next->surface_number, t,
                                          &self->wrong_shares[next->first_triangle + t]};
        dp_verify_queue_add(&self->queue, triangle, &claim, next->surface->material, mips);
    }
    return DAPPLE_OK;
}

static dapple_status check_textures(verifier *self, size_t count, dapple_error *error) {
    DP_TRY(dp_parallel_for(&self->workers, count, open_one, self, error));
    for (const open_texture *texture = self->textures; texture < self->textures + count; texture++)
        for (const surface_ref *next = texture->first; next < texture->end; next++)
            DP_TRY(queue_surface(self, next, texture->mips, error));
    DP_TRY(run_queue(self, error));
    dp_verify_queue_forget(&self->queue);
    return DAPPLE_OK;
}

static dapple_status check_all(verifier *self, dapple_error *error) {
    DP_TRY(list_surfaces(self, error));
    DP_TRY(dp_verify_queue_init(&self->queue, self->claims, error));
    const surface_ref *next = self->surfaces, *end = self->surfaces + self->surface_count;
    while (next < end) {
        size_t count = 0;
        for (; next < end && count < DP_MIN(self->workers.count, MOST_OPEN_TEXTURES); count++) {
            const surface_ref *first = next;
            while (next < end && next->group == first->group)
                next++;
            self->textures[count] = (open_texture){.first = first, .end = next};
        }
        const dapple_status status = check_textures(self, count, error);
        for (size_t i = 0; i < count; i++)
            close_one(self, &self->textures[i]);
        DP_TRY(status);
    }
    return DAPPLE_OK;
}

static dapple_findings sum_mesh(const verifier *self, uint32_t number, const float *wrong_shares) {
    const dapple_mesh *mesh = &self->meshes[number];
    const dapple_mesh_map *map = &self->set->meshes[number];
    dapple_findings sum = {0};
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const double area = mesh->weights ? mesh->weights[t] : 1;
        sum.area += area;
        if (map->index_size && dp_is_two_state(self->set, mesh, dapple_triangle_record(map, t))) {
            sum.two_state_area += area;
            sum.two_state_error += area * wrong_shares[t];
        } else if (wrong_shares[t] > 0) {
            sum.wrong_triangles++;
            sum.wrong_area += area * wrong_shares[t];
        }
    }
    return sum;
}

static void sum_findings(const verifier *self, dapple_findings *total, dapple_findings *per_mesh) {
    const float *wrong_shares = self->wrong_shares;
    for (uint32_t m = 0; m < self->set->mesh_count; m++) {
        const dapple_findings sum = sum_mesh(self, m, wrong_shares);
        wrong_shares += self->meshes[m].triangle_count;
        total->wrong_triangles += sum.wrong_triangles;
        total->area += sum.area;
        total->wrong_area += sum.wrong_area;
        total->two_state_area += sum.two_state_area;
        total->two_state_error += sum.two_state_error;
        if (per_mesh)
            per_mesh[m] = sum;
    }
}

static dapple_status check_arguments(const dapple_set *set, const dapple_mesh *meshes, uint32_t mesh_count,
                                     dapple_error *error) {
    DP_TRY(dapple_check_set(set, error));
    DP_TRY(dapple_check_meshes(meshes, mesh_count, error));
    if (set->mesh_count != mesh_count)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "the set has %" PRIu32 " meshes, but mesh_count is %" PRIu32
                       "; bake these meshes again",
                       set->mesh_count, mesh_count);
    for (uint32_t m = 0; m < mesh_count; m++)
        if (set->meshes[m].index_size && set->meshes[m].triangle_count != meshes[m].triangle_count)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "meshes[%" PRIu32 "] has %" PRIu32 " triangles, but was baked with %" PRIu32
                           "; bake it again",
                           m, meshes[m].triangle_count, set->meshes[m].triangle_count);
    return DAPPLE_OK;
}

dapple_status dapple_verify(const dapple_set *set, const dapple_mesh *meshes, uint32_t mesh_count,
                            const dapple_host *host, dapple_verdict *verdict, dapple_findings *per_mesh,
                            dapple_error *error) {
    if (!set || !verdict)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s is NULL", set ? "verdict" : "set");
    DP_TRY(check_arguments(set, meshes, mesh_count, error));
    *verdict = (dapple_verdict){0};
    verifier self = {.set = set, .meshes = meshes, .queue = {.set = set, .verdict = verdict}};
    self.queue.workers = &self.workers;
    dp_workers_init(&self.workers, host);
    void *completed = NULL;
    dapple_status status =
        dp_complete_meshes(&self.meshes, mesh_count, true, &self.workers, &completed, error);
    if (status == DAPPLE_OK)
        status = check_all(&self, error);
    if (status == DAPPLE_OK)
        sum_findings(&self, &verdict->total, per_mesh);
    dp_verify_queue_destroy(&self.queue);
    dp_free(host, completed);
    dp_free(host, self.surfaces);
    dp_free(host, self.wrong_shares);
    dp_free(host, self.textures);
    dp_workers_destroy(&self.workers);
    return status;
}
