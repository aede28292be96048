#ifndef TEST_DRACO_ENCODER_H
#define TEST_DRACO_ENCODER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A unit square of `side` by `side` cells. Attribute 0 is its positions, and 1 its UVs, which equal them, as
 * bytes from 0 to 255. `side` divides 255. Returns the size, or 0 if it exceeds `room`. */
size_t encode_draco_grid(int side, void *stream, size_t room);

#ifdef __cplusplus
}
#endif
#endif
