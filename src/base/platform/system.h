/* The process and the machine. The clock is with the threads, as the core needs it too. */
#ifndef DP_PLATFORM_SYSTEM_H
#define DP_PLATFORM_SYSTEM_H

#include "base/threads.h"

#include <stdint.h>

void dp_sleep(uint32_t milliseconds);
uint32_t dp_process_id(void);

typedef struct dp_machine_text {
    char text[256];
} dp_machine_text;

/* To say what a time was measured on: "AMD EPYC 9654, Linux x86_64". It leaves out the host's name. */
dp_machine_text dp_describe_machine(void);

#endif
