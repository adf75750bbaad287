# The files that a command is told to write, and what keeps them from replacing another.
gpuhost_add_part(destinations USES cli)
