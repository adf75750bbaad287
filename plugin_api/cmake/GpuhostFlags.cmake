# How a plugin is compiled and linked, for gpuhost_add_plugin() and for building on demand.
#
#   x.cpp          c++ CXX_FLAGS -c x.cpp -o x.o
#   x.cu, cpu      cuda2cpp c++ CPU_FLAGS -isystem <CUDA on the CPU> -c x.cu -o x.o
#   x.cu, check    the same with CHECK_FLAGS
#   x.cu, cuda     nvcc CUDA_FLAGS -c x.cu -o x.o
#   link           c++ -shared <.cu objects> <others> <FLAVOR>_LINK_FLAGS
#                  -Wl,--version-script=EXPORTS -lgpuhost_api, then -lgpuhost_cpu or -lcudart

set(GPUHOST_EXPORTS ${CMAKE_CURRENT_LIST_DIR}/exports.map)

# Plugins call fmt::format through <fmt/core.h>, which from fmt 12.2 on declares it only with this.
set(gpuhost_language_flags -std=c++20 -DFMT_DEPRECATED_HEAVY_CORE)

set(GPUHOST_CXX_FLAGS ${gpuhost_language_flags}
  -O3 -fPIC -fvisibility=hidden -fvisibility-inlines-hidden)

# Kernels reinterpret memory freely. Stack probes make a huge local array hit the guard page.
set(gpuhost_emulation_flags ${gpuhost_language_flags}
  -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -g1 -gdwarf-4
  -DGPUHOST_CPU -UNDEBUG -include cuda_runtime.h -Wno-unknown-pragmas
  -fno-strict-aliasing -fno-math-errno -ffp-contract=off -fstack-clash-protection)

# In a build with AddressSanitizer, the frames of a dropped fiber would stay poisoned.
set(GPUHOST_CPU_FLAGS ${gpuhost_emulation_flags} -O2 -fno-sanitize=address)

# The compiler calls a hook for each access, and the emulator supplies the hooks. The
# optimisations that are off would move an access away from its line.
set(GPUHOST_CHECK_FLAGS ${gpuhost_emulation_flags} -O1 -DGPUHOST_CHECK -U_FORTIFY_SOURCE
  -fno-sanitize=all -fsanitize=thread,alignment
  --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0
  -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
  -fno-tree-loop-im -fno-tree-sink -fno-tree-dse -fno-ipa-modref -fno-lto -Wno-tsan)

# fmt 9 turns constexpr off under nvcc, and then does not compile as C++20.
set(GPUHOST_CUDA_FLAGS ${gpuhost_language_flags}
  -O3 -lineinfo -UNDEBUG --expt-relaxed-constexpr --extended-lambda -DFMT_USE_CONSTEXPR=1
  -Xcompiler=-fPIC,-fvisibility=hidden,-fvisibility-inlines-hidden,-g1,-gdwarf-4)

# Before glibc 2.34, parallel_for needs libpthread, and gpuhost::Library needs libdl. These flags come
# before the API on the line.
set(gpuhost_link_flags -pthread -Wl,-z,defs -Wl,--push-state,--no-as-needed,-ldl,--pop-state)
set(GPUHOST_CPU_LINK_FLAGS ${gpuhost_link_flags})
set(GPUHOST_CHECK_LINK_FLAGS ${gpuhost_link_flags} -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset
  -Wl,--wrap=malloc,--wrap=_Znwm,--wrap=_Znam)
set(GPUHOST_CUDA_LINK_FLAGS ${gpuhost_link_flags})
