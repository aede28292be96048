#version 460
// Writes each texel of an image as the device's sampler gives it.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) writeonly buffer Texels {
    vec4 texels[];
};

void main() {
    const ivec2 size = textureSize(image, 0), at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, size)))
        texels[at.y * size.x + at.x] = textureLod(image, (vec2(at) + 0.5) / vec2(size), 0);
}
