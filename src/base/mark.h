/* A struct whose right defaults are not zero comes from a maker function, which sets its `mark`. One written
 * as a literal is refused, as it would leave such fields 0, and any that a later release adds. */
#ifndef DP_MARK_H
#define DP_MARK_H

#include "base/error.h"

#define DP_MARK 0xda991e5du /* any value will do that memory is unlikely to hold by chance */

/* `name` is the struct as the caller knows it, and `maker` the function to start from. */
static inline dapple_status dp_check_mark(uint32_t mark, const char *name, const char *maker,
                                          dapple_error *error) {
    if (mark == DP_MARK)
        return DAPPLE_OK;
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                   "%s was not made by %s, so its defaults are missing; start from that, then set fields",
                   name, maker);
}

#endif
