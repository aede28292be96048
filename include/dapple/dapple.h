/* Dapple: exact opacity micromaps. This header is the whole core library, for C99 and C++.
 *
 * The library keeps no global state, prints nothing and never aborts. Calls may run at the same time
 * on any threads, and may share their const inputs. */
#ifndef DAPPLE_DAPPLE_H
#define DAPPLE_DAPPLE_H

#include "bake.h"
#include "base.h"
#include "check.h"
#include "coverage.h"
#include "edit.h"
#include "fingerprint.h"
#include "fit.h"
#include "layout.h"
#include "mesh.h"
#include "micromap.h"
#include "mips.h"
#include "opacity.h"
#include "pack.h"
#include "split.h"
#include "stats.h"
#include "verify.h"

#endif
