# One case, from its first launch to its time.
gpuhost_add_part(stages BUSY USES verify)
