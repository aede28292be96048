#include "base/platform/system.h"
