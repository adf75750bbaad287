# Guarded buffers, poison, comparisons and the verdict.
gpuhost_add_part(verify BUSY USES model)
