#pragma once

#include <gpuhost/detail/storage.hpp>

#include <memory>
#include <vector>

namespace gpuhost {

// A named array on the device, or in host memory for a variant that runs there. It is aligned to
// 256 bytes, lies between guard zones, and lasts until the next `allocate` or the problem's end.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  // For kernels. Only a variant on the host may follow this pointer itself.
  T* data() const { return storage_ ? static_cast<T*>(storage_->address) : nullptr; }
  std::size_t size() const { return storage_ ? storage_->shape.count : 0; }

  // Copies to the host. In `verify`, what is read from an output must be written and finite.
  std::vector<T> read() const { return read(0, size()); }
  std::vector<T> read(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    storage().read(values.data(), first, count);
    return values;
  }

  // Replaces part of an input or in-out buffer: in `allocate`, or for a run in `cross_check`.
  template <detail::Contiguous C>
  void write(const C& values, std::size_t first = 0) const {
    static_assert(std::is_same_v<detail::ElementOf<C>, T>, "the element types differ");
    storage().write(values.data(), first, values.size());
  }

 private:
  friend class Device;
  friend class Verdict;

  explicit Buffer(std::shared_ptr<detail::Storage> storage) : storage_(std::move(storage)) {}

  detail::Storage& storage() const {
    if (!storage_) detail::throw_unallocated();
    return *storage_;
  }

  std::shared_ptr<detail::Storage> storage_;
};

}  // namespace gpuhost
