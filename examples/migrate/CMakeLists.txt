add_executable(migrate-example migrate.c)
target_link_libraries(migrate-example PRIVATE dapple::dapple)
