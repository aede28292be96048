# The scene library. Each of its folders adds its own sources.
dapple_library(dapple_scene scene)
target_link_libraries(dapple_scene PUBLIC dapple PRIVATE PkgConfig::JANSSON)

add_subdirectory(io)
add_subdirectory(image)
add_subdirectory(settings)
add_subdirectory(gltf)
add_subdirectory(material)
add_subdirectory(read)
add_subdirectory(write)

dapple_shared_library(dapple_scene)
