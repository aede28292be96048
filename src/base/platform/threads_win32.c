#include "base/threads.h"

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

_Static_assert(sizeof(SRWLOCK) == sizeof(dp_mutex), "a lock is one pointer");
_Static_assert(sizeof(CONDITION_VARIABLE) == sizeof(dp_condition), "a condition is one pointer");

double dp_now(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

uint32_t dp_core_count(void) {
    const DWORD active = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return active > 0 ? (uint32_t)active : 1;
}

static unsigned __stdcall enter(void *argument) {
    const dp_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

bool dp_thread_start(dp_thread *thread) {
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    return thread->handle != NULL;
}

void dp_thread_join(dp_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void dp_run_once(dp_once *once, void (*run)(void)) {
    BOOL first = FALSE;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &first, NULL) && first) {
        run();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

void dp_mutex_init(dp_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

/* Locks and conditions hold no resources on Windows. */
void dp_mutex_destroy(dp_mutex *mutex) {
    (void)mutex;
}

void dp_mutex_lock(dp_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool dp_mutex_try_lock(dp_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void dp_mutex_unlock(dp_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void dp_condition_init(dp_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void dp_condition_destroy(dp_condition *condition) {
    (void)condition;
}

void dp_condition_wait(dp_condition *condition, dp_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void dp_condition_wake_all(dp_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}
