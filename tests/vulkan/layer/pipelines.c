/* The opt-ins of pipelines and shaders. They are asked of every one on a micromap device, whatever it will
 * trace. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPIRV_HEADER_WORDS = 5,
    OP_EXTENSION = 10,
    OP_CAPABILITY = 17,
    OP_CONSTANT_FALSE = 42,
    OP_EXECUTION_MODE_ID = 331,
    CAPABILITY_RAY_QUERY = 4472,
    CAPABILITY_MICROMAP = 5381,
    CAPABILITY_MICROMAP_MODE = 6032,
    MODE_MICROMAP = 6031
};

/* Checks a shader, and takes out all that lavapipe does not know. The caller frees the new code. */
static VkShaderModuleCreateInfo strip_shader(const VkShaderModuleCreateInfo *info) {
    uint32_t *code = must_allocate(info->codeSize, 1), mode_operand = 0;
    size_t kept = 0;
    bool queries = false, force_2_state = false, mode_is_false = false;
    for (size_t at = 0, length; at < info->codeSize / 4; at += length) {
        const uint32_t *words = info->pCode + at, op = at ? words[0] & 0xffff : 0;
        length = at ? words[0] >> 16 : SPIRV_HEADER_WORDS;
        queries |= op == OP_CAPABILITY && words[1] == CAPABILITY_RAY_QUERY;
        force_2_state |= op == OP_CAPABILITY && words[1] == CAPABILITY_MICROMAP;
        mode_is_false |= op == OP_CONSTANT_FALSE && words[2] == mode_operand;
        if (op == OP_EXECUTION_MODE_ID && words[2] == MODE_MICROMAP) {
            mode_operand = words[3];
        } else if (!(op == OP_CAPABILITY &&
                     (words[1] == CAPABILITY_MICROMAP || words[1] == CAPABILITY_MICROMAP_MODE)) &&
                   !(op == OP_EXTENSION && strstr((const char *)(words + 1), "_opacity_micromap"))) {
            memcpy(code + kept, words, length * 4);
            kept += length;
        }
    }
    require(layer.khr || !mode_operand, "the ray-query mode needs the KHR feature");
    require(!layer.khr || !queries || (mode_operand && !mode_is_false), "11636: a ray-query shader opts in");
    require(layer.khr || layer.ext || !force_2_state,
            "08740: the force-2-state capability needs an extension");
    VkShaderModuleCreateInfo plain = *info;
    plain.codeSize = kept * 4;
    plain.pCode = code;
    return plain;
}

VkResult layer_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                  const VkAllocationCallbacks *callbacks, VkShaderModule *module) {
    const VkShaderModuleCreateInfo plain = strip_shader(info);
    const VkResult result = layer.CreateShaderModule(device, &plain, callbacks, module);
    free((void *)plain.pCode);
    return result;
}

/* Stages whose code is chained to them get modules, which lavapipe prefers to a chain, for the time of one
 * call. */
typedef struct stage_copies {
    struct stage_copies *next;
    const VkPipelineShaderStageCreateInfo *originals;
    uint32_t count;
    VkPipelineShaderStageCreateInfo stages[];
} stage_copies;

static const VkPipelineShaderStageCreateInfo *
make_modules(stage_copies **list, const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    stage_copies *copies = must_allocate(0, sizeof *copies + count * sizeof *stages);
    *copies = (stage_copies){*list, stages, count};
    *list = copies;
    for (uint32_t i = 0; i < count; i++) {
        const VkShaderModuleCreateInfo *chained =
            find_in_chain(stages[i].pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        copies->stages[i] = stages[i];
        if (stages[i].module || !chained)
            continue;
        const VkShaderModuleCreateInfo alone = {
            .sType = chained->sType, .codeSize = chained->codeSize, .pCode = chained->pCode};
        if (layer_CreateShaderModule(layer.device, &alone, NULL, &copies->stages[i].module) != VK_SUCCESS)
            abort();
    }
    return copies->stages;
}

static VkResult end_call(VkResult result, stage_copies *list, void *infos) {
    for (stage_copies *next; list; list = next) {
        next = list->next;
        for (uint32_t i = 0; i < list->count; i++)
            if (!list->originals[i].module)
                layer.DestroyShaderModule(layer.device, list->stages[i].module, NULL);
        free(list);
    }
    free(infos);
    return result;
}

static void check_flags(const void *chain, VkFlags narrow, bool ray_tracing) {
    const VkFlags64 flags = wide_flags(chain, PIPELINE_CREATE_FLAGS_2, narrow);
    require(!(flags & VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_KHR) !=
                (ray_tracing && (layer.khr || layer.ext)),
            "11640: ray tracing pipelines opt in, and no others");
    require(!(flags & DP_VK_PIPELINE_DISALLOW_MIXED_SPECIAL_INDEX),
            "11638: a pipeline allows special indices among records");
}

VkResult layer_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                      const VkComputePipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *callbacks, VkPipeline *pipelines) {
    VkComputePipelineCreateInfo *plain =
        memcpy(must_allocate(count, sizeof *infos), infos, count * sizeof *infos);
    stage_copies *list = NULL;
    for (uint32_t i = 0; i < count; i++) {
        check_flags(infos[i].pNext, infos[i].flags, false);
        plain[i].stage = *make_modules(&list, &infos[i].stage, 1);
    }
    return end_call(layer.CreateComputePipelines(device, cache, count, plain, callbacks, pipelines), list,
                    plain);
}

VkResult layer_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkGraphicsPipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *callbacks, VkPipeline *pipelines) {
    VkGraphicsPipelineCreateInfo *plain =
        memcpy(must_allocate(count, sizeof *infos), infos, count * sizeof *infos);
    stage_copies *list = NULL;
    for (uint32_t i = 0; i < count; i++) {
        check_flags(infos[i].pNext, infos[i].flags, false);
        plain[i].pStages = make_modules(&list, infos[i].pStages, infos[i].stageCount);
    }
    return end_call(layer.CreateGraphicsPipelines(device, cache, count, plain, callbacks, pipelines), list,
                    plain);
}

VkResult layer_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferred,
                                            VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoKHR *infos,
                                            const VkAllocationCallbacks *callbacks, VkPipeline *pipelines) {
    VkRayTracingPipelineCreateInfoKHR *plain =
        memcpy(must_allocate(count, sizeof *infos), infos, count * sizeof *infos);
    stage_copies *list = NULL;
    for (uint32_t i = 0; i < count; i++) {
        check_flags(infos[i].pNext, infos[i].flags, true);
        plain[i].pStages = make_modules(&list, infos[i].pStages, infos[i].stageCount);
    }
    return end_call(
        layer.CreateRayTracingPipelinesKHR(device, deferred, cache, count, plain, callbacks, pipelines), list,
        plain);
}
