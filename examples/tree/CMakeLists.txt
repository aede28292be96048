# Makes tree.glb, a scene to try the command on. It uses no part of Dapple.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(TREE_NEEDS QUIET IMPORTED_TARGET jansson libpng)
endif()
if(NOT TREE_NEEDS_FOUND)
    message(STATUS "Leaving out the example tree, which needs jansson and libpng")
    return()
endif()

add_executable(make-tree grow.c main.c paint.c)
target_link_libraries(make-tree PRIVATE PkgConfig::TREE_NEEDS $<$<BOOL:${UNIX}>:m>)

cmake_path(SET scene NORMALIZE ${CMAKE_CURRENT_BINARY_DIR}/../tree.glb)
add_custom_command(OUTPUT ${scene} COMMAND make-tree ${scene} DEPENDS make-tree VERBATIM)
add_custom_target(example_tree ALL DEPENDS ${scene})
set_target_properties(example_tree PROPERTIES EXCLUDE_FROM_ALL ${CMAKE_CROSSCOMPILING})
