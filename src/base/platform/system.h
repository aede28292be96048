/* The clock, the process and the machine. */
#ifndef DP_PLATFORM_SYSTEM_H
#define DP_PLATFORM_SYSTEM_H

#include <stdint.h>

/* Seconds on a steady clock. */
double dp_now(void);

void dp_sleep(uint32_t milliseconds);
uint32_t dp_process_id(void);

typedef struct dp_machine_text {
    char text[256];
} dp_machine_text;

/* To say what a time was measured on: "AMD EPYC 9654, Linux x86_64". It leaves out the host's name. */
dp_machine_text dp_describe_machine(void);

#endif
