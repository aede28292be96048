#include "vulkan/builder/rig.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define FIRST_VALIDATION_OF_KHR VK_MAKE_API_VERSION(0, 1, 4, 360)

test_rig rig;
static uint32_t validation_version;

static void find_validation_layer(void) {
    VkLayerProperties layers[64];
    uint32_t count = 64;
    vkEnumerateInstanceLayerProperties(&count, layers);
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(layers[i].layerName, VALIDATION_LAYER))
            validation_version = layers[i].specVersion;
}

void rig_prepare(void) {
    const char *variable = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
               *others = getenv(variable);
    /* Ours comes last: older loaders stack the layers of VK_INSTANCE_LAYERS in the order found. */
    char folders[4096];
    snprintf(folders, sizeof folders, "%s%s%s", others ? others : "", others ? ":" : "", LAYER_FOLDER);
    setenv(variable, folders, 1);
    setenv("DAPPLE_GPU", "llvmpipe", 1);
    /* It stays open, so that the driver is loaded only once. */
    static dp_gpu probe;
    dapple_error error;
    if (dp_gpu_open(&probe, &(dp_gpu_options){.ray_query = true}, &error) == DAPPLE_OK)
        find_validation_layer();
    if (validation_version)
        return;
    printf("skipped: %s. See scripts/vulkan-env.\n", probe.device ? "no validation layer" : error.message);
    exit(TEST_SKIPPED);
}

bool validation_knows(dapple_vk_path path) {
    return path != DAPPLE_VK_KHR || validation_version >= FIRST_VALIDATION_OF_KHR;
}

static void note_message(void *user, const char *text) {
    (void)user;
    if (rig.validation_messages++ < 10)
        fprintf(stderr, "%s\n", text);
}

static void make_vertices(void) {
    assert_ok(dp_gpu_buffer_create(&rig.gpu, MAX_TRIANGLES * sizeof(float[9]),
                                   VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, true,
                                   &rig.vertices, &error));
    for (size_t i = 0; i < (size_t)MAX_TRIANGLES * 9; i++)
        ((float *)rig.vertices.mapped)[i] = (float)random_between(&rig.seed, 0, 1);
}

void rig_find_layer(void) {
    void *library = dlopen(LAYER_FILE, RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(library);
    rig.layer = dlsym(library, "layer_control");
    dlclose(library);
}

void rig_open(const char *offer, dp_gpu_options options, bool validated) {
    static const char *const layers[] = {VALIDATION_LAYER, LAYER_NAME};
    setenv("DAPPLE_TEST_DEVICE", offer, 1);
    rig = (test_rig){.seed = 1};
    validated &=
        options.micromaps != DAPPLE_VK_KHR || !strstr(offer, "KHR") || validation_knows(DAPPLE_VK_KHR);
    options.layers = layers + !validated;
    options.layer_count = 1u + validated;
    options.messages.line = validated ? note_message : NULL;
    options.ray_query = true;
    assert_ok(dp_gpu_open(&rig.gpu, &options, &error));
    rig_find_layer();
    make_vertices();
}

void rig_close(void) {
    dp_gpu_buffer_destroy(&rig.gpu, &rig.vertices);
    dp_gpu_close(&rig.gpu);
}

int rig_closed(int failures) {
    rig_close();
    return failures + (rig.validation_messages > 0);
}

void rig_start(dapple_vk_options options) {
    options.shader_lookup = true;
    strict_host_init(&rig.memory, 1);
    assert_ok(
        dapple_vk_create(&rig.gpu.support, rig.gpu.device, &options, &rig.memory.host, &rig.builder, &error));
    rig.path = dapple_vk_get_opt_in(rig.builder).path;
}

int rig_end_test(void **state) {
    (void)state;
    vkDeviceWaitIdle(rig.gpu.device);
    dapple_vk_destroy(rig.builder);
    rig.builder = NULL;
    assert_int_equal(rig.memory.live_bytes, 0);
    assert_int_equal(rig.layer->live_objects, 3); /* the vertices' two and the command pool */
    assert_int_equal(rig.layer->violations, 0);
    assert_int_equal(rig.validation_messages, 0);
    return 0;
}

dapple_vk_set *rig_add(const dapple_set *baked, dapple_vk_set_options options) {
    dapple_vk_set *set = NULL;
    assert_ok(dapple_vk_add(rig.builder, baked, &options, &set, &error));
    return set;
}

void rig_flush(void) {
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    assert_ok(dapple_vk_record(rig.builder, rig.gpu.commands, &error));
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    dapple_vk_idle(rig.builder);
}

void rig_submit(void) {
    const dapple_vk_submission submission = {.queue = rig.gpu.queue, .queue_family = rig.gpu.queue_family};
    assert_ok(dapple_vk_submit(rig.builder, &submission, &error));
}

void rig_destroy_buffer(void *user, const dapple_vk_buffer *buffer) {
    (void)user;
    vkDestroyBuffer(rig.gpu.device, buffer->buffer, NULL);
    vkFreeMemory(rig.gpu.device, (VkDeviceMemory)buffer->allocation, NULL);
}

static void add_line(void *user, const char *text) {
    log_text *lines = user;
    const size_t used = strlen(lines->text);
    snprintf(lines->text + used, sizeof lines->text - used, "%s\n", text);
}

dapple_vk_writer write_into(log_text *lines) {
    lines->text[0] = 0;
    return (dapple_vk_writer){add_line, lines};
}
