/* The few threading primitives that Dapple needs, on POSIX and on Windows. */
#ifndef DP_THREADS_H
#define DP_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
/* SRWLOCK, CONDITION_VARIABLE, INIT_ONCE and HANDLE are each one pointer. This keeps <windows.h> out. */
typedef void *dp_mutex;
typedef void *dp_condition;
typedef void *dp_thread_handle;
typedef void *dp_once;
#define DP_ONCE_INIT 0
#define DP_MUTEX_INITIALIZER 0
#else
#include <pthread.h>
typedef pthread_mutex_t dp_mutex;
typedef pthread_cond_t dp_condition;
typedef pthread_t dp_thread_handle;
typedef pthread_once_t dp_once;
#define DP_ONCE_INIT PTHREAD_ONCE_INIT
#define DP_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#endif

typedef struct dp_thread {
    dp_thread_handle handle;
    void (*run)(void *context);
    void *context;
} dp_thread;

uint32_t dp_core_count(void);

/* Seconds on a clock that never goes back. */
double dp_now(void);

/* `thread` has its function and context set, and stays in place until it is joined. */
bool dp_thread_start(dp_thread *thread);
void dp_thread_join(dp_thread *thread);

/* The first call for `once` runs the function, and every call waits until it has run. */
void dp_run_once(dp_once *once, void (*run)(void));

void dp_mutex_init(dp_mutex *mutex);
void dp_mutex_destroy(dp_mutex *mutex);
void dp_mutex_lock(dp_mutex *mutex);
bool dp_mutex_try_lock(dp_mutex *mutex);
void dp_mutex_unlock(dp_mutex *mutex);

void dp_condition_init(dp_condition *condition);
void dp_condition_destroy(dp_condition *condition);
void dp_condition_wait(dp_condition *condition, dp_mutex *mutex);
void dp_condition_wake_all(dp_condition *condition);

#endif
