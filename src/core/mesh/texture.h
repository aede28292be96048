#include <dapple/mesh.h>

#define dp_texture_open dapple_texture_open
#define dp_texture_close dapple_texture_close
