// What the ray-generation shader and the ray-query shader share. Each then defines trace().
layout(binding = BINDING_SCENE) uniform accelerationStructureEXT scene;

layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer PixelsOut {
    Pixel at[];
};
layout(push_constant) uniform Output {
    PixelsOut pixels;
};

#ifdef MICROMAP_EXTENSION
#include "dapple/force_2_state.glsl"
#define RAY_FLAGS(flags) dapple_allow_force_2_state(flags)
#else
#define RAY_FLAGS(flags) (flags)
#endif

Found trace(Tracer, uint query_kind, Ray ray, uint driver_flags, RayState ray_state, Found found);

#include "render/shared/pixel.h"

void draw(uvec2 place) {
    if (place.x < frame.width && place.y < frame.row_count)
        pixels.at[place.y * frame.width + place.x] = draw_pixel(tracer, place.x, frame.first_row + place.y);
}
