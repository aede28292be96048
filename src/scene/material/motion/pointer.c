#include "scene/material/motion/pointer.h"

#include "base/memory.h"
#include "scene/material/sampling.h"

#include <string.h>

#define METALLIC "/pbrMetallicRoughness/"
#define SPECULAR "/extensions/" DP_SPECULAR_GLOSSINESS "/"

/* A path that ends in '*' stands for all that start so. */
static const struct {
    const char *path;
    dp_material_property property;
} properties[] = {
    {"/alphaCutoff", DP_PROPERTY_CUTOFF},
    {METALLIC "baseColorFactor", DP_PROPERTY_COLOR},
    {METALLIC "baseColorFactor/3", DP_PROPERTY_ALPHA},
    {METALLIC "baseColorTexture*", DP_PROPERTY_UVS},
    {SPECULAR "diffuseFactor", DP_PROPERTY_COLOR},
    {SPECULAR "diffuseFactor/3", DP_PROPERTY_ALPHA},
    {SPECULAR "diffuseTexture*", DP_PROPERTY_UVS},
    {"/extensions/VRMC_materials_mtoon/uvAnimation*", DP_PROPERTY_UVS},
    {"/extensions/KHR_materials_transmission/transmissionFactor", DP_PROPERTY_TRANSMISSION},
    {"/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionFactor", DP_PROPERTY_TRANSMISSION},
};

dp_material_pointer dp_parse_material_pointer(const char *pointer) {
    static const char start[] = "/materials/";
    if (strncmp(pointer, start, strlen(start)) != 0)
        return (dp_material_pointer){DP_PROPERTY_OTHER, "", 0};
    dp_material_pointer parsed = {.material = pointer + strlen(start)};
    parsed.material_length = strcspn(parsed.material, "/");
    for (size_t i = 0; i < DP_COUNT(properties); i++) {
        const size_t length = strcspn(properties[i].path, "*");
        const char *rest = parsed.material + parsed.material_length;
        if (strncmp(rest, properties[i].path, length) == 0 && (properties[i].path[length] || !rest[length]))
            parsed.property = properties[i].property;
    }
    return parsed;
}
