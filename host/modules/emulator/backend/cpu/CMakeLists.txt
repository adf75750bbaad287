# The back end `cpu`, on libgpuhost_cpu.so.
gpuhost_add_part(backend_cpu BUSY LOADED_AS backends/cpu USES backend_emulated cpu)
