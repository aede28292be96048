target_sources(dapple_scene PRIVATE
    config_read.c config_write.c json_text.c keys.c match.c names.c numbers.c profile.c resolve.c
    settings.c unmatched.c yaml_reader.c)
target_link_libraries(dapple_scene PRIVATE PkgConfig::YAML)
