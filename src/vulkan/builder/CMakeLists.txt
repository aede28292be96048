target_sources(dapple_vulkan PRIVATE attach.c budget.c builder.c commands.c extension_ext.c extension_khr.c
    fit.c frame.c layout.c log.c record.c report.c resident.c set.c track.c version.c)
