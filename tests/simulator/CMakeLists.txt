# The PTX engine. One suite gives it PTX directly, and the other runs programs that nvcc has built.
gpuhost_add_test(ptx_tests SOURCES ptx_test.cpp LIBRARIES gpuhost::sim)
target_include_directories(ptx_tests PRIVATE ${PROJECT_SOURCE_DIR})
# conda's linker does not follow the simulator's own path to LZ4 and zstd, as the loader does.
target_link_options(ptx_tests PRIVATE LINKER:--allow-shlib-undefined)

gpuhost_add_test(simulator_tests SOURCES simulator_test.cpp)
file(GLOB scenes CONFIGURE_DEPENDS scene.cuh scenes/*.cuh)
gpuhost_add_test_program(scenes FOR simulator_tests FLAGS -rdc=true -lcudadevrt DEPENDS ${scenes})
