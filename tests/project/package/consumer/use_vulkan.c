#include <dapple/vulkan.h>

#include <string.h>

int main(void) {
    return strcmp(dapple_vk_path_name(DAPPLE_VK_KHR), dapple_vk_path_name(DAPPLE_VK_EXT)) == 0;
}
