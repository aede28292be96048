/* Naming the machine that a time was measured on. */
#ifndef DP_MACHINE_H
#define DP_MACHINE_H

typedef struct dp_machine_text {
    char text[256];
} dp_machine_text;

/* Such as "AMD EPYC 9654, Linux x86_64". It leaves out the host's name. */
dp_machine_text dp_describe_machine(void);

#endif
