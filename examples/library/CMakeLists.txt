add_executable(library-example main.c)
target_link_libraries(library-example PRIVATE dapple::dapple)
