# What the back ends `cpu` and `sim` share. Each links it with its own library of the emulator.
gpuhost_add_part(backend_emulated BUSY USES model gpus)
target_link_libraries(gpuhost_backend_emulated PUBLIC gpuhost_cpu_headers)
set_property(TARGET gpuhost_backend_emulated APPEND PROPERTY GPUHOST_USES gpuhost_cpu)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
