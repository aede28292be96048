target_sources(dapple_scene PRIVATE
    config_read.c config_write.c events.c json_text.c keys.c numbers.c profile.c resolve.c store.c words.c)
target_link_libraries(dapple_scene PRIVATE PkgConfig::YAML)
