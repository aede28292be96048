/* Basis Universal (ETC1S and UASTC), through libktx. Such an image has no texels of its own: a renderer
 * transcodes it to a format that its GPU has, and each format gives slightly different values. */
#ifndef DP_IMAGE_BASIS_H
#define DP_IMAGE_BASIS_H

#include "scene/image/gpu_image.h"

#if DP_HAVE_KTX

/* Turns a Basis image into one of the target's format. Its mips last until dp_basis_free(*memory), which is
 * due after a failure too. */
dapple_status dp_basis_transcode(dp_encoded file, dapple_transcode target, dp_gpu_image *image, void **memory,
                                 dapple_error *error);
void dp_basis_free(void *memory);

#else

/* No image is accepted as Basis in this build. */
#define dp_basis_transcode(file, target, image, memory, error) ((void)(target), DAPPLE_ERROR_UNSUPPORTED)
#define dp_basis_free(memory) (void)(memory)

#endif
#endif
