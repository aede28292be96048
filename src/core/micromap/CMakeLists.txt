target_sources(dapple PRIVATE api_layout.c inline_exports.c opacity.c options.c set.c stats.c)
