#include "base/threads.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

double dp_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

uint32_t dp_core_count(void) {
#ifdef CPU_COUNT
    /* A build farm often confines a job to a few of the machine's cores. */
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

static void *enter(void *argument) {
    const dp_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

bool dp_thread_start(dp_thread *thread) {
    /* musl gives a thread 128 KiB, which is less than a bake may take. */
    const size_t least = (size_t)512 << 10;
    pthread_attr_t attributes;
    size_t size;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    const bool started = pthread_attr_getstacksize(&attributes, &size) == 0 &&
                         (size >= least || pthread_attr_setstacksize(&attributes, least) == 0) &&
                         pthread_create(&thread->handle, &attributes, enter, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void dp_thread_join(dp_thread *thread) {
    pthread_join(thread->handle, NULL);
}

void dp_run_once(dp_once *once, void (*run)(void)) {
    pthread_once(once, run);
}

void dp_mutex_init(dp_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void dp_mutex_destroy(dp_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void dp_mutex_lock(dp_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

bool dp_mutex_try_lock(dp_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void dp_mutex_unlock(dp_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void dp_condition_init(dp_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void dp_condition_destroy(dp_condition *condition) {
    pthread_cond_destroy(condition);
}

void dp_condition_wait(dp_condition *condition, dp_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void dp_condition_wake_all(dp_condition *condition) {
    pthread_cond_broadcast(condition);
}
