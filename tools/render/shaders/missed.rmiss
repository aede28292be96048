#version 460
#extension GL_EXT_ray_tracing : require

// A search that finds nothing keeps the hit that it came with.
void main() {}
