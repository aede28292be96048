# The core library. Each of its folders adds its own sources.
dapple_library(dapple dapple)
target_sources(dapple PRIVATE version.c)
target_link_libraries(dapple PUBLIC ${DAPPLE_SYSTEM_LIBRARIES})

add_subdirectory(micromap)
add_subdirectory(tree)
add_subdirectory(mesh)
add_subdirectory(plan)
add_subdirectory(bake)
add_subdirectory(edit)
add_subdirectory(pack)
add_subdirectory(verify)

dapple_shared_library(dapple)
target_sources(dapple PRIVATE $<TARGET_OBJECTS:dapple_base>)
