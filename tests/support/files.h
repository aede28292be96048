/* Files for tests. The strings and contents returned live until the program ends. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include "base/error.h"

DP_PRINTF(1) const char *text_of(const char *format, ...);

/* A path in a folder of this program's own, which is removed when it ends. */
DP_PRINTF(1) const char *scratch_path(const char *format, ...);

/* A path under DAPPLE_TEST_DATA, such as "cases/saddles.glb", or NULL if that is not set. Where
 * DAPPLE_TESTS_MUST_RUN has `corpus`, it fails the test instead of giving it a reason to skip. */
DP_PRINTF(1) const char *test_data_path(const char *format, ...);

/* Makes the folder if need be, and returns `path`. */
const char *write_text(const char *path, const char *text);

/* Terminated. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);

bool same_bytes(const char *a, const char *b);

/* How many files and folders a folder holds, hidden ones too. */
int count_entries(const char *folder);

/* Hands over memory from malloc(), to be freed when the program ends. */
void *keep_until_exit(void *memory);

#endif
