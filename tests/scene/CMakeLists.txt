dapple_test_library(test_gltf_builder SOURCES gltf_builder.c LIBRARIES test_files PkgConfig::JANSSON)

add_subdirectory(io)
add_subdirectory(image)
add_subdirectory(settings)
add_subdirectory(gltf)
add_subdirectory(material)
add_subdirectory(read)
add_subdirectory(write)
