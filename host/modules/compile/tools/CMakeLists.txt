# The compilers, the linker and the cache, for plugins and for whole programs.
gpuhost_add_part(tools USES confine_rules jobs recipes LINKS nlohmann_json::nlohmann_json)
