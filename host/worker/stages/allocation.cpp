#include "host/worker/stages/allocation.hpp"

#include "host/system/stopwatch.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <stdexcept>

namespace gpuhost {

using detail::Role;

// A guard holds a whole block's overrun of 16-byte elements.
Allocation::Allocation(Backend& backend, Launch launch, bool is_checked)
    : backend_(backend), launch_(std::move(launch)), guard_bytes_(is_checked ? 0 : 16 << 10) {}

Allocation::~Allocation() {
  for (const auto& buffer : buffers_) buffer->release();
}

const Launch& Allocation::launch() {
  is_for_one_case_ = true;
  return launch_;
}

void Allocation::count_flops(std::uint64_t flops, Arithmetic arithmetic) {
  flops_ = flops;
  arithmetic_ = arithmetic;
}

std::shared_ptr<detail::Storage> Allocation::allocate(detail::BufferShape shape,
                                                      const void* contents) {
  if (is_settled_) throw std::logic_error("buffers can be asked for only in `allocate`");
  if (shape.matrix && shape.matrix->count() != shape.count) {
    throw std::invalid_argument(fmt::format("the buffer '{}' has the shape {} x {}, but {} values",
                                            shape.name, shape.matrix->rows, shape.matrix->columns,
                                            shape.count));
  }
  const auto buffer = buffers_.emplace_back(
      std::make_shared<GuardedBuffer>(backend_, std::move(shape), guard_bytes_, buffers_.size()));
  if (contents != nullptr) {
    const Stopwatch stopwatch;
    buffer->write(contents, 0, buffer->shape.count);
    if (buffer->shape.role != Role::reference) upload_seconds_ += stopwatch.seconds();
  }
  return buffer;
}

void Allocation::settle() {
  for (const auto& buffer : buffers_) {
    if (buffer->settle() && is_settled_) is_for_one_case_ = true;
  }
  is_settled_ = true;
}

void Allocation::reset(std::size_t poison_turn) {
  for (const auto& buffer : buffers_) buffer->reset(poison_turn);
}

void Allocation::allow_writes() {
  for (const auto& buffer : buffers_) buffer->writes_last = true;
}

bool Allocation::serves(const Launch& next) const {
  const auto is_rewritten = [](const auto& buffer) { return buffer->was_written; };
  return next.variant == launch_.variant && !is_for_one_case_ &&
         std::ranges::none_of(buffers_, is_rewritten);
}

std::size_t Allocation::bytes_moved() const {
  std::size_t bytes = 0;
  for (const auto& buffer : buffers_) {
    const Role role = buffer->shape.role;
    if (role == Role::scratch || role == Role::reference) continue;
    bytes += buffer->shape.bytes() * (role == Role::in_out ? 2 : 1);
  }
  return counted_bytes_.value_or(bytes);
}

double Allocation::download_seconds() {
  if (download_seconds_) return *download_seconds_;
  constexpr std::size_t piece_bytes = 16 << 20;
  double seconds = 0;
  for (const auto& buffer : buffers_) {
    if (!buffer->may_be_result()) continue;
    const std::size_t bytes = buffer->shape.bytes();
    std::vector<std::byte> piece(std::min(bytes, piece_bytes));
    const Stopwatch stopwatch;
    for (std::size_t done = 0; done < bytes; done += piece.size()) {
      backend_.download(piece.data(), static_cast<std::byte*>(buffer->address) + done,
                        std::min(piece.size(), bytes - done));
    }
    seconds += stopwatch.seconds();
  }
  return download_seconds_.emplace(seconds);
}

}  // namespace gpuhost
