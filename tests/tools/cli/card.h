/* The smallest useful scene: a square of two triangles with a disc cut out of its texture. */
#ifndef TEST_CARD_H
#define TEST_CARD_H

#include "support/command.h"

/* All zero is a mask at 0.5, named "leaf", with its image in leaf.png. */
typedef struct card {
    const char *material;
    const char *mode;
    double cutoff;
    const char *image;
    double radius; /* as a share of the side; 0.4 if 0 */
    double haze;   /* the alpha outside the disc */
} card;

/* Writes the .gltf at `path` with card.bin and the image beside it, and returns `path`. */
const char *write_card(const char *path, card spec);

/* Sets the value at `key` of the object at `place`, such as "materials.0", in a .gltf. Takes `value` over. */
void edit_gltf(const char *path, const char *place, const char *key, json_t *value);

#endif
