// The micromap lookup in HLSL and Slang, for any-hit shaders and ray-query loops on devices with no micromap
// support. It reads a layout for DAPPLE_API_SHADER, or `dapple export --api shader`, from a ByteAddressBuffer.
#ifndef DAPPLE_LOOKUP_HLSL
#define DAPPLE_LOOKUP_HLSL

// Byte offsets into the buffer: the layout's states_offset and the mesh's index_offset, plus wherever the
// upload starts. Set both to 0 for a mesh with no micromap.
struct DappleMesh {
    uint states;
    uint triangles;
};

// The triangles come first in an upload, so its states never start at 0.
bool dapple_has_micromap(DappleMesh mesh) {
    return mesh.states != 0u;
}

#define DAPPLE_CONSTANT static const
#define DAPPLE_FLOAT2 float2
#define DAPPLE_UINT2 uint2
#define DAPPLE_MESH_PARAMETERS ByteAddressBuffer upload, DappleMesh mesh
#define DAPPLE_LOAD_RECORD(primitive) upload.Load2(mesh.triangles + 8u * (primitive))
#define DAPPLE_LOAD_WORD(start, number) upload.Load((start) + 4u * (number))

// uint dapple_lookup(ByteAddressBuffer upload, DappleMesh mesh, uint primitive, float2 barycentrics)
#include "lookup_body.inc"

#endif
