# What a confined process may read, and how `grade` tells it so.
gpuhost_add_part(confine_rules USES model)
