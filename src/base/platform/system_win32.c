#include "base/platform/system.h"

#include <stdbool.h>
#include <stdio.h>
#include <windows.h>

void dp_sleep(uint32_t milliseconds) {
    Sleep(milliseconds);
}

uint32_t dp_process_id(void) {
    return GetCurrentProcessId();
}

dp_machine_text dp_describe_machine(void) {
    char processor[100];
    DWORD size = sizeof processor;
    const bool named =
        RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, processor, &size) == ERROR_SUCCESS;
    dp_machine_text machine;
    snprintf(machine.text, sizeof machine.text, "%s%sWindows", named ? processor : "", named ? ", " : "");
    return machine;
}
