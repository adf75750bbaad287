gpuhost_add_test(build_tests SOURCES on_demand_test.cpp reading_test.cpp LIBRARIES gpuhost_steps)
