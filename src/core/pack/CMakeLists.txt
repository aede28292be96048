target_sources(dapple PRIVATE
    cluster.c codebook_read.c codebook_write.c load.c save.c sequence_read.c sequence_write.c tree_read.c
    tree_write.c)
