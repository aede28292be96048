#include <dapple/base.h>

const char *dapple_version(void) {
    return DAPPLE_VERSION;
}
