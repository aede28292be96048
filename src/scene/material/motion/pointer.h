/* JSON pointers into a material, as KHR_animation_pointer and KHR_interactivity write them. */
#ifndef DP_SCENE_MOTION_POINTER_H
#define DP_SCENE_MOTION_POINTER_H

#include <stddef.h>

typedef enum dp_material_property {
    DP_PROPERTY_OTHER,
    DP_PROPERTY_CUTOFF,
    DP_PROPERTY_COLOR, /* all four numbers of a colour factor */
    DP_PROPERTY_ALPHA, /* its last number alone */
    DP_PROPERTY_UVS,
    DP_PROPERTY_TRANSMISSION
} dp_material_property;

typedef struct dp_material_pointer {
    dp_material_property property;
    const char *material; /* the part that selects it: a number, or a template's parameter */
    size_t material_length;
} dp_material_pointer;

/* Any other pointer gives DP_PROPERTY_OTHER. */
dp_material_pointer dp_parse_material_pointer(const char *pointer);

#endif
