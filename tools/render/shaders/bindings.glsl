// What every shader of the renderer starts with: its resources, and the hooks of the shared tracer.
#extension GL_EXT_nonuniform_qualifier : require

#include "dapple/lookup.glsl"
#include "render/shared/data.h"

layout(binding = BINDING_FRAME, std140) uniform FrameBlock {
    Frame frame;
};
layout(binding = BINDING_TEXTURES) uniform sampler2D textures[];

#define FRAME frame
#define Tracer uint
const Tracer tracer = 0u;

uint micromap_state(Tracer, Hit hit) {
    return dapple_lookup(frame.parts.at[hit.part].micromap, hit.triangle, vec2(hit.u, hit.v));
}

// An alpha image has one channel, and its view starts at the sampler's first mip.
float texture_alpha(Tracer, uint slot, vec2 uv, float mip) {
    return textureLod(textures[nonuniformEXT(slot)], uv, mip).r;
}

vec3 texture_color(Tracer, uint slot, vec2 uv) {
    return textureLod(textures[nonuniformEXT(slot)], uv, 0.0).rgb;
}

#include "render/shared/candidate.h"
