// Finds copies to the host of memory that nothing has written.
//
// A program may well copy all of a buffer and use only the part that it has filled, so a copy with
// some written bytes usually gets a note. Short gaps get nothing, since structs have padding.
#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/host_events.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect unwritten_copy{"uninitialized-copy"};
constexpr Defect partly_written_copy{"partly-written-copy", Defect::Weight::note};

// Padding is shorter than the alignment of its struct, which is seldom more than this.
constexpr std::size_t longest_padding = 16;

class CopiedResults final : public HostAnalysis {
 public:
  explicit CopiedResults(Scene& scene) : findings_(scene.findings), unwritten_(scene.unwritten) {}

  void allocate(const Region& region) override {
    if (!region.is_shared()) writers_[region.slot] = {};
  }

  void access(const Block& block, const Request& request) override {
    if (!request.is_inside || !is_store(request.kind) || request.region->is_shared()) return;
    Writer& writer = writers_[request.region->slot];
    if (writer.launch == block.grid.serial) return;
    writer = {block.grid.serial, block.grid.name, request.site, request.bytes,
              volume(block.grid.blocks) * volume(block.grid.threads)};
  }

  void begin_task(const Task&) override { copied_ = {}; }

  // A pitched copy comes row by row.
  void copy(const Place& to, const Place& from, std::size_t bytes) override {
    const bool to_host = to.region == nullptr || to.region->layout.space == Space::managed;
    if (!to_host || from.region == nullptr) return;
    const Region& region = *from.region;
    copied_.region = &region;
    copied_.bytes += bytes;
    copied_.has_written |= !unwritten_.all(region, from.offset, bytes);
    if (copied_.gap != no_gap || !unwritten_.any(region, from.offset, bytes)) return;
    // Each thread has written one element, and the threads were too few.
    const Writer& writer = writers_[region.slot];
    const std::size_t covered = writer.threads * writer.bytes;
    copied_.lacks_threads = writer.threads > 1 && covered < bytes &&
                            !unwritten_.any(region, from.offset, covered) &&
                            unwritten_.all(region, from.offset + covered, bytes - covered);
    copied_.gap = copied_.lacks_threads ? from.offset + covered
                                        : find_gap(region, from.offset, from.offset + bytes);
  }

  void end_task(const Task& task) override {
    if (copied_.gap == no_gap || task.what != copy_task) return;
    const Region& region = *copied_.region;
    const Writer& writer = writers_[region.slot];
    const bool fails = !copied_.has_written || copied_.lacks_threads;
    findings_.add({fails ? &unwritten_copy : &partly_written_copy, &region}, [&] {
      Findings::Text text{
          fmt::format("copy to the host of {}, which nothing has written",
                      describe({nullptr, &region, static_cast<std::ptrdiff_t>(copied_.gap)})),
          {{fmt::format("copy of {} at {}", count_of(copied_.bytes, "byte"), task.line)}},
          copied_.has_written ? "this is harmless if the host uses only the part that was written"
                              : "no copied byte was written; see whether the kernel ran, and was "
                                "given this memory"};
      if (copied_.lacks_threads) {
        text.steps.push_back({"write", writer.site,
                              fmt::format("by kernel {}, whose {} threads end just before it",
                                          writer.kernel, writer.threads)});
        text.fix =
            "launch a thread for each element, as with (n + block - 1) / block blocks; if the end "
            "is meant to stay unused, copy only what was written";
      }
      return text;
    });
  }

 private:
  static constexpr std::size_t no_gap = SIZE_MAX;

  // The latest launch that has stored to a region.
  struct Writer {
    unsigned launch = 0;
    std::string kernel;
    Site site = no_site;
    std::size_t bytes = 0;  // of its first store
    std::uint64_t threads = 0;
  };

  struct Copied {
    const Region* region = nullptr;
    std::size_t bytes = 0;
    bool has_written = false;
    std::size_t gap = no_gap;  // where the first one starts
    bool lacks_threads = false;
  };

  // The start of the first unwritten bytes that cannot be padding.
  std::size_t find_gap(const Region& region, std::size_t first, std::size_t end) const {
    if (unwritten_.all(region, first, end - first)) return first;
    // Wherever a gap starts, it holds one of these pieces whole.
    constexpr std::size_t piece = longest_padding / 2;
    for (std::size_t at = first; at + piece <= end; at += piece) {
      if (!unwritten_.all(region, at, piece)) continue;
      std::size_t start = at;
      while (start > first && unwritten_.any(region, start - 1, 1)) --start;
      if (start + longest_padding <= end && unwritten_.all(region, start, longest_padding)) {
        return start;
      }
    }
    return no_gap;
  }

  Findings& findings_;
  const Unwritten& unwritten_;
  PerRegion<Writer> writers_;
  Copied copied_;  // by the task that is running
};

}  // namespace

std::unique_ptr<Analysis> check_copied_results(Scene& scene) {
  return std::make_unique<CopiedResults>(scene);
}

}  // namespace gpuhost::emulator
