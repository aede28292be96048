target_sources(dapple PRIVATE changes.c check.c complete.c coverage.c fingerprint.c material.c mips.c texture.c texture_hash.c)
