# The GPUs that times are estimated for. Their data files are in share/gpus.
gpuhost_add_part(gpus BUSY LINKS nlohmann_json::nlohmann_json)
