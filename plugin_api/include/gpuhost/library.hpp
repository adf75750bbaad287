// Other people's libraries, for peers.
#pragma once

#include <string>
#include <utility>

namespace gpuhost {

// A shared library that is opened when it is first needed, and stays open. Linked in, one such as
// cuBLAS would add half a gigabyte to every run, and stop all variants where it is not installed.
class Library {
 public:
  // A name such as "libcudnn.so.9", which is looked for on the library path; or a path.
  explicit Library(std::string file) : file_(std::move(file)) {}

  // Empty where the library can be opened. Variant::skip_if takes a function that returns this.
  std::string why_missing() const;

  // Throws if the library or the function is missing.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  // Throws unless the status that the function `name` returned is 0, which means success in all of
  // NVIDIA's libraries.
  static void require_success(const char* name, long long status);

 private:
  void* symbol(const char* name) const;

  std::string file_;
};

}  // namespace gpuhost

// Calls a function that the library's header declares, and throws unless it returns 0:
//
//   GPUHOST_CALL(cudnn, cudnnCreate, &handle);
//
// The function is looked up on the first call, which is never a timed one.
#define GPUHOST_CALL(library, name, ...) GPUHOST_DETAIL_CALL(library, name, __VA_ARGS__)

// A second macro, so that a name which the header redefines, such as cublasSdot, is expanded first.
#define GPUHOST_DETAIL_CALL(library, name, ...)                                               \
  do {                                                                                        \
    static auto* const gpuhost_function = (library).template function<decltype(name)>(#name); \
    ::gpuhost::Library::require_success(#name, gpuhost_function(__VA_ARGS__));                \
  } while (false)
