# The back end `sim`, on libgpuhost_sim.so.
gpuhost_add_part(backend_sim BUSY LOADED_AS backends/sim USES backend_emulated sim LINKS ${CMAKE_DL_LIBS})
set_property(TARGET gpuhost_backend_sim APPEND PROPERTY GPUHOST_USES emulator_counts)
