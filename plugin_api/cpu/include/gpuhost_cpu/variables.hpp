// What cuda2cpp turns __shared__, __constant__ and __device__ variables into.
#pragma once

#include <gpuhost_cpu/builtins.hpp>

#include <cstddef>
#include <type_traits>

namespace gpuhost::cpu {

enum class Space { global, managed, device, constant, shared, dynamic_shared };

struct Variable {
  const char* name;
  Space space;
  std::size_t bytes;
  std::size_t alignment;
  std::size_t element_bytes;
  std::size_t extents[3];  // of an array, outermost first; 0 where it has no more
};

GPUHOST_CPU_EXPORT void count_shared(void* address, std::size_t bytes);
GPUHOST_CPU_EXPORT void* dynamic_shared(const char* name, std::size_t element_bytes);
GPUHOST_CPU_EXPORT void* place(const Variable& variable, const void* contents);

// Adds a variable to a launch's shared memory when the first thread passes its declaration.
class SharedUse {
 public:
  template <class T>
  __attribute__((no_sanitize("thread"))) void count(T& variable) {
    static_assert(sizeof(T) <= 48 * 1024,
                  "a block has 48 KiB of static shared memory; use `extern __shared__` for more");
    if (launch_ == fast_path.launch) return;
    launch_ = fast_path.launch;
    count_shared(const_cast<std::remove_cv_t<T>*>(&variable), sizeof(T));
  }

 private:
  unsigned launch_;
};

struct DynamicShared {
  const char* name;

  template <class T>
  operator T&() const {
    return *static_cast<T*>(dynamic_shared(name, sizeof(std::remove_all_extents_t<T>)));
  }
};

// Under --check: a copy of `model` in memory that the checker watches.
template <class T>
T& place(T& model, std::size_t alignment, const char* name, Space space) {
  const Variable variable{name,
                          space,
                          sizeof(T),
                          alignment,
                          sizeof(std::remove_all_extents_t<T>),
                          {std::extent_v<T, 0>, std::extent_v<T, 1>, std::extent_v<T, 2>}};
  return *static_cast<T*>(place(variable, const_cast<std::remove_cv_t<T>*>(&model)));
}

}  // namespace gpuhost::cpu
