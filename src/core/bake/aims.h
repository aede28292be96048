/* Where on the curve of bytes against unknown area a bake stops. */
#ifndef DP_AIMS_H
#define DP_AIMS_H

#include "core/bake/baker.h"

/* The options' budget and aim. With neither, there are only the limits of the format. */
dp_aims dp_asked_aims(const dapple_bake_options *options);

/* The stops that the defaults give this scene, whose groups have been measured and weighed. */
dapple_status dp_default_aims(const dapple_baker *baker, dp_aims *aims, dapple_error *error);

#endif
