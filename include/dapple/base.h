/* Errors, and what Dapple borrows from its host: memory, threads and a progress callback. */
#ifndef DAPPLE_BASE_H
#define DAPPLE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DAPPLE_VERSION "0.2.0"

#if defined(_WIN32) && defined(DAPPLE_EXPORTS)
#define DAPPLE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define DAPPLE_API __attribute__((visibility("default")))
#else
#define DAPPLE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The linked library's version, as "major.minor.patch". */
DAPPLE_API const char *dapple_version(void);

typedef enum dapple_status {
    DAPPLE_OK = 0,
    DAPPLE_ERROR_ARGUMENT,    /* a field of the call is wrong */
    DAPPLE_ERROR_MEMORY,      /* the allocator returned NULL */
    DAPPLE_ERROR_CANCELLED,   /* the host's cancel callback asked to stop */
    DAPPLE_ERROR_LIMIT,       /* past a stated limit, or a target that no bake can meet */
    DAPPLE_ERROR_DATA,        /* a file or buffer is damaged or breaks its format */
    DAPPLE_ERROR_IO,          /* a file could not be read or written */
    DAPPLE_ERROR_UNSUPPORTED, /* valid, but this build or this device cannot do it */
    DAPPLE_ERROR_DEVICE       /* a Vulkan call failed */
} dapple_status;

/* Calls that can fail take one of these last, or NULL. It is written only on failure. */
typedef struct dapple_error {
    dapple_status status;
    char message[1024]; /* UTF-8: the place, the fault and the remedy */
} dapple_error;

/* Set both functions or neither. They are called from every thread that works on a call. */
typedef struct dapple_allocator {
    void *(*allocate)(void *user, size_t size); /* aligned as malloc's; NULL on failure */
    void (*release)(void *user, void *memory);  /* never given NULL */
    void *user;
} dapple_allocator;

/* The host's task system. `run` calls task(context, i) once for each i below `count`, in any order and
 * on any threads, and returns when all have. Tasks never wait for one another to start. Give them,
 * and any thread that bakes, 256 KiB of stack. */
typedef struct dapple_tasks {
    void (*run)(void *user, uint32_t count, void (*task)(void *context, uint32_t i), void *context);
    void *user;
} dapple_tasks;

#define DAPPLE_MAX_THREADS 256

/* All zero, or a NULL pointer, means malloc and a built-in pool with a thread per core. */
typedef struct dapple_host {
    dapple_allocator allocator;
    dapple_tasks tasks;
    uint32_t threads; /* most tasks at once; 0 for one per core, 1 to stay on the calling thread */
    /* Both are optional. They run on any working thread, but never two calls at once. */
    void (*progress)(void *user, float fraction); /* rises from 0 to 1 */
    bool (*cancel)(void *user);                   /* true stops the call with DAPPLE_ERROR_CANCELLED */
    void *user;
} dapple_host;

#ifdef __cplusplus
}
#endif
#endif
