#include "scene/io/machine.h"

#include <stdio.h>
#include <sys/utsname.h>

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
