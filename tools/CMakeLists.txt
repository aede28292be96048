# The programs, and the parts that only they use. No library depends on anything here.
include_directories(.)

if(DAPPLE_HAVE_VULKAN)
    add_subdirectory(vk_device)
endif()
add_subdirectory(textures)
add_subdirectory(advice)
add_subdirectory(export)
add_subdirectory(render)
add_subdirectory(report)
add_subdirectory(console)
add_subdirectory(cli)
# The benchmark measures in child processes, in the way of POSIX.
if(NOT WIN32)
    add_subdirectory(bench)
endif()
