// The functions that -fsanitize=thread,alignment and --wrap make a checked plugin call.
#include <gpuhost_cpu/variables.hpp>

#include <cstdint>
#include <cstring>

void* gpuhost::cpu::place(const Variable&, const void* contents) {
  return const_cast<void*>(contents);
}

#pragma GCC visibility push(default)
extern "C" {
void __tsan_init() {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_read_range(void*, std::size_t) {}
void __tsan_write_range(void*, std::size_t) {}
void __tsan_atomic_thread_fence(int) { __sync_synchronize(); }
void __tsan_atomic_signal_fence(int) {}
void __ubsan_handle_type_mismatch_v1(void*, void*) {}
void* __wrap_memcpy(void* to, const void* from, std::size_t n) { return std::memcpy(to, from, n); }
void* __wrap_memmove(void* to, const void* from, std::size_t n) {
  return std::memmove(to, from, n);
}
void* __wrap_memset(void* to, int byte, std::size_t n) { return std::memset(to, byte, n); }
#define ACCESS(n)                        \
  void __tsan_read##n(void*) {}          \
  void __tsan_write##n(void*) {}         \
  void __tsan_volatile_read##n(void*) {} \
  void __tsan_volatile_write##n(void*) {}
ACCESS(1)
ACCESS(2) ACCESS(4) ACCESS(8) ACCESS(16)
#define RMW(n, op)                                                                         \
  std::uint##n##_t __tsan_atomic##n##_##op(std::uint##n##_t* p, std::uint##n##_t v, int) { \
    return __atomic_##op(p, v, __ATOMIC_SEQ_CST);                                          \
  }
#define CAS(n, kind)                                                                        \
  int __tsan_atomic##n##_compare_exchange_##kind(std::uint##n##_t* p, std::uint##n##_t* e,  \
                                                 std::uint##n##_t v, int, int) {            \
    return __atomic_compare_exchange_n(p, e, v, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }
#define ATOMIC(n)                                                          \
  RMW(n, fetch_add)                                                        \
  RMW(n, fetch_sub) CAS(n, weak) CAS(n, strong)                            \
      std::uint##n##_t __tsan_atomic##n##_load(std::uint##n##_t* p, int) { \
    return __atomic_load_n(p, __ATOMIC_SEQ_CST);                           \
  }
    ATOMIC(8) ATOMIC(16) ATOMIC(32) ATOMIC(64)
}
#pragma GCC visibility pop
