#include "scene/settings/numbers.h"

#include "base/error.h"
#include "base/memory.h"

#include <dapple/settings.h>

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *dp_scan_number(const char *text, double *number) {
    text += strspn(text, " ");
    /* strtod() follows the host's locale, whose decimal mark may be a comma, and takes hexadecimal too. */
    char copy[512], *end;
    const size_t length = strspn(text, "0123456789.eE+-");
    if (length >= sizeof copy || *text == '-')
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    for (char *point = copy; (point = strchr(point, '.')); point++)
        *point = *localeconv()->decimal_point;
    *number = strtod(copy, &end);
    text += end - copy;
    return end > copy && isfinite(*number) ? text + strspn(text, " ") : NULL;
}

static double unit_bytes(const char *unit) {
    static const char *const units[][3] = {
        {"", "", "B"}, {"K", "KiB", "KB"}, {"M", "MiB", "MB"}, {"G", "GiB", "GB"}};
    for (size_t power = 0; power < DP_COUNT(units); power++)
        for (size_t form = 0; form < 3; form++)
            if (strcasecmp(unit, units[power][form]) == 0)
                return pow(form == 2 ? 1000 : 1024, (double)power);
    return 0;
}

dapple_status dapple_parse_size(const char *text, uint64_t *bytes, dapple_error *error) {
    double number = 0;
    const char *rest = dp_scan_number(text, &number);
    const double unit = rest ? unit_bytes(rest) : 0;
    /* "500.000" and "1.5" with no unit are mistakes, not half a thousand bytes and one. */
    if (unit == 0 || (unit == 1 && (strchr(text, '.') || number != floor(number))) || number * unit > 1e15)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "\"%.80s\" is not a size. Write it as 500000, 64K or 1.5MiB", text);
    /* 1.001 * 1000 falls just short of 1001 in binary. */
    *bytes = (uint64_t)(number * unit + 1e-4);
    return DAPPLE_OK;
}
