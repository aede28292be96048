#include "scene/gltf/draco_encoder.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

size_t encode_draco_grid(int side, void *stream, size_t room) {
    static const int steps[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{1, 1}, {0, 1}, {0, 0}}};
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2 * side * side);
    builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.AddAttribute(draco::GeometryAttribute::TEX_COORD, 2, draco::DT_UINT8);
    for (int face = 0; face < 2 * side * side; face++) {
        const int cell[2] = {face / 2 % side, face / 2 / side};
        float positions[3][3] = {};
        uint8_t uvs[3][2];
        for (int i = 0; i < 6; i++) {
            const int corner = i / 2, axis = i % 2, at = cell[axis] + steps[face % 2][corner][axis];
            positions[corner][axis] = static_cast<float>(at) / static_cast<float>(side);
            uvs[corner][axis] = static_cast<uint8_t>(at * 255 / side);
        }
        const draco::FaceIndex index(static_cast<uint32_t>(face));
        builder.SetAttributeValuesForFace(0, index, positions[0], positions[1], positions[2]);
        builder.SetAttributeValuesForFace(1, index, uvs[0], uvs[1], uvs[2]);
    }
    draco::EncoderBuffer buffer;
    if (!draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok() || buffer.size() > room)
        return 0;
    memcpy(stream, buffer.data(), buffer.size());
    return buffer.size();
}
