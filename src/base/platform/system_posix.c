#include "base/platform/system.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

void dp_sleep(uint32_t milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

uint32_t dp_process_id(void) {
    return (uint32_t)getpid();
}

dp_machine_text dp_describe_machine(void) {
    char line[256], processor[100] = "";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && !*processor && fgets(line, sizeof line, file))
        sscanf(line, "model name : %99[^\n]", processor);
    if (file)
        fclose(file);
    struct utsname system = {0};
    uname(&system);
    dp_machine_text machine;
    snprintf(machine.text, sizeof machine.text, "%s%s%.64s %.64s", processor, *processor ? ", " : "",
             system.sysname, system.machine);
    return machine;
}
