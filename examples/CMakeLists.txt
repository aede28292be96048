add_subdirectory(tree)
add_subdirectory(library)
add_subdirectory(migrate)

if(DAPPLE_HAVE_VULKAN)
    add_subdirectory(common)
    add_subdirectory(shaders)
    add_subdirectory(shadow)
endif()
