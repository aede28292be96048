#ifndef DP_CLOCK_H
#define DP_CLOCK_H

/* Seconds on a steady clock. */
double dp_now(void);

#endif
