# The core library. Each of its folders adds its own sources.
dapple_library(dapple)
add_library(dapple::dapple ALIAS dapple)
target_link_libraries(dapple PUBLIC Threads::Threads $<$<PLATFORM_ID:Linux>:m>)

add_subdirectory(micromap)
add_subdirectory(tree)
add_subdirectory(mesh)
add_subdirectory(plan)
add_subdirectory(bake)
add_subdirectory(pack)
add_subdirectory(verify)
