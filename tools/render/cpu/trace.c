/* The shared tracer on Embree, with the lookup in its filter callback. */
#include "render/cpu/embree.h"

#include "base/memory.h"
#include "base/platform/system.h"
#include "base/workers.h"
#include "render/cpu/texture.h"

#define TILE 16u

typedef struct band {
    Frame frame;
    const dp_accel *accel;
    const dapple_set *set;
    const dp_slot *slots;
    Pixel *pixels;
} band;

typedef const band *Tracer;
#define FRAME (tracer->frame)

FUNCTION uint micromap_state(Tracer tracer, Hit hit) {
    return dapple_lookup(tracer->set, FRAME.parts.at[hit.part].mesh, hit.triangle, hit.u, hit.v);
}

FUNCTION float texture_alpha(Tracer tracer, uint slot, vec2 uv, float mip) {
    return dp_slot_alpha(&tracer->slots[slot], uv, mip);
}

FUNCTION vec3 texture_color(Tracer tracer, uint slot, vec2 uv) {
    return dp_slot_color(&tracer->slots[slot], uv);
}

static Found trace(Tracer tracer, uint query_kind, Ray ray, uint driver_flags, RayState ray_state,
                   Found found);

#include "render/shared/pixel.h"

/* Embree passes its context to the filters. As it comes first here, they reach the other fields through it.
 */
typedef struct query {
#if DP_EMBREE_MAJOR >= 4
    struct RTCRayQueryContext context;
#else
    struct RTCIntersectContext context;
#endif
    Tracer tracer;
    uint query_kind;
    RayState ray_state;
    Found found;
} query;

/* Rays go one at a time, so Embree's packets have the layout of single rays and hits. */
__attribute__((flatten)) void dp_embree_filter(const struct RTCFilterFunctionNArguments *arguments) {
    query *asked = (query *)arguments->context;
    Tracer tracer = asked->tracer;
    const struct RTCHit *met = (const struct RTCHit *)arguments->hit;
    const Hit hit = {.t = ((const struct RTCRay *)arguments->ray)->tfar,
                     .u = met->u,
                     .v = met->v,
                     .instance = met->instID[0],
                     .part = (uint)((const Part *)arguments->geometryUserPtr - FRAME.parts.at),
                     .triangle = met->primID};
    if (asked->query_kind == FIND_TIES) {
        asked->found = break_tie(tracer, asked->ray_state, asked->found, hit);
        *arguments->valid = 0;
        return;
    }
    const HitResult result = resolve_candidate(tracer, asked->ray_state, hit);
    asked->found.candidates++;
    asked->found.alpha_tests += result.alpha_tests;
    *arguments->valid = result.passes ? -1 : 0;
}

/* Runs for every geometry, but only on rays whose flags make opaque hits matter. */
static void filter_opaque(const struct RTCFilterFunctionNArguments *arguments) {
    if (((const Part *)arguments->geometryUserPtr)->opaque)
        dp_embree_filter(arguments);
}

static void run_query(query *asked, bool sees_opaque, struct RTCRayHit *ray) {
    RTCScene scene = asked->tracer->accel->own;
    const RTCFilterFunctionN filter = sees_opaque ? filter_opaque : NULL;
#if DP_EMBREE_MAJOR >= 4
    const enum RTCRayQueryFlags flags =
        sees_opaque ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : RTC_RAY_QUERY_FLAG_INCOHERENT;
    rtcInitRayQueryContext(&asked->context);
    if (asked->query_kind == FIND_ANY)
        rtcOccluded1(scene, &ray->ray,
                     &(struct RTCOccludedArguments){.flags = flags,
                                                    .feature_mask = RTC_FEATURE_FLAG_ALL,
                                                    .context = &asked->context,
                                                    .filter = filter});
    else
        rtcIntersect1(scene, ray,
                      &(struct RTCIntersectArguments){.flags = flags,
                                                      .feature_mask = RTC_FEATURE_FLAG_ALL,
                                                      .context = &asked->context,
                                                      .filter = filter});
#else
    rtcInitIntersectContext(&asked->context);
    asked->context.filter = filter;
    if (asked->query_kind == FIND_ANY)
        rtcOccluded1(scene, &asked->context, &ray->ray);
    else
        rtcIntersect1(scene, &asked->context, ray);
#endif
}

static Found trace(Tracer tracer, uint query_kind, Ray ray, uint driver_flags, RayState ray_state,
                   Found found) {
    query asked = {.tracer = tracer, .query_kind = query_kind, .ray_state = ray_state, .found = found};
    struct RTCRayHit traced = {.ray = {.org_x = ray.origin[0],
                                       .org_y = ray.origin[1],
                                       .org_z = ray.origin[2],
                                       .tnear = ray.near,
                                       .dir_x = ray.direction[0],
                                       .dir_y = ray.direction[1],
                                       .dir_z = ray.direction[2],
                                       .tfar = ray.far,
                                       .mask = UINT32_MAX},
                               .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    run_query(&asked, driver_flags != 0, &traced);
    const struct RTCHit *hit = &traced.hit;
    if (query_kind == FIND_ANY && traced.ray.tfar < 0) {
        asked.found.hit.part = 0;
    } else if (hit->geomID != RTC_INVALID_GEOMETRY_ID) {
        const uint32_t blas = tracer->accel->model->instance_blases[hit->instID[0]];
        const uint32_t part = tracer->accel->first_parts[blas] + hit->geomID;
        asked.found.hit = (Hit){traced.ray.tfar, hit->u, hit->v, hit->instID[0], part, hit->primID};
    }
    return asked.found;
}

static uint32_t tiles_along(uint32_t pixels) {
    return (pixels + TILE - 1) / TILE;
}

__attribute__((flatten)) static dapple_status draw_tile(void *context, size_t tile, uint32_t worker,
                                                        dapple_error *error) {
    (void)worker;
    (void)error;
    Tracer tracer = context;
    const uint32_t left = (uint32_t)tile % tiles_along(FRAME.width) * TILE;
    const uint32_t top = (uint32_t)tile / tiles_along(FRAME.width) * TILE;
    for (uint32_t y = top; y < DP_MIN(top + TILE, FRAME.row_count); y++)
        for (uint32_t x = left; x < DP_MIN(left + TILE, FRAME.width); x++)
            tracer->pixels[(size_t)y * FRAME.width + x] = draw_pixel(tracer, x, FRAME.first_row + y);
    return DAPPLE_OK;
}

dapple_status dp_embree_draw(dp_accel *accel, Frame *frame, Pixel *pixels, double *seconds,
                             dapple_error *error) {
    const dp_model *model = accel->model;
    frame->vertices.at = model->vertices;
    frame->instances.at = model->instances;
    frame->parts.at = accel->parts;
    frame->indices.at = accel->indices;
    frame->triangle_numbers.at = accel->triangle_numbers;
    frame->alpha_uvs.at = model->alpha_uvs;
    frame->vertex_alphas.at = model->vertex_alphas;
    band drawn = {*frame, accel, accel->sorted_set, model->slots, pixels};

    dp_workers workers;
    dp_workers_init(&workers, &accel->renderer->host);
    const double start = dp_now();
    const dapple_status status =
        dp_parallel_for(&workers, (size_t)tiles_along(frame->width) * tiles_along(frame->row_count),
                        draw_tile, &drawn, error);
    *seconds += dp_now() - start;
    dp_workers_destroy(&workers);
    return status;
}
