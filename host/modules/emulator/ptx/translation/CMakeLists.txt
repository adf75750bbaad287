# Links modules, and turns a kernel and the functions that it calls into ops. Of the files here,
# costs, ptxas_costs and known_values serve only the estimates, and undefined_values, purposes and
# local_arrays serve mainly --check. The others make the code run; start at kernel_plan.cpp.
gpuhost_add_emulator_part(ptx_translation USES ptx_decoder ptx_builtins ptx_binary
  LINKS gpuhost_support Boost::headers)
