#include "scene/settings/json_text.h"

#include "base/memory.h"
#include "scene/io/json.h"

dapple_status dp_json_to_text(json_t *root, size_t flags, const dapple_host *host, char **text,
                              dapple_error *error) {
    dp_text out = {.host = host};
    dp_json_print(&out, root, flags);
    json_decref(root);
    if (out.failed) {
        dp_free(host, out.data);
        return DP_OUT_OF_MEMORY(error);
    }
    *text = out.data;
    return DAPPLE_OK;
}

void dapple_text_destroy(char *text, const dapple_host *host) {
    dp_free(host, text);
}
