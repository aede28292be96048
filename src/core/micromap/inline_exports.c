/* The public headers' inline functions as symbols of the library, for bindings from other languages. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#endif
#define DAPPLE_INLINE DAPPLE_API

#include <dapple/dapple.h>
