#ifndef DP_NUMBERS_H
#define DP_NUMBERS_H

/* Reads a decimal number with no sign, in any locale. Returns what follows it and its spaces, or NULL. */
const char *dp_scan_number(const char *text, double *number);

#endif
