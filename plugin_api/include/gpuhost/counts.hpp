// What the simulator saw a kernel do, and the time that a GPU would take for that.
//
// A request is one load, store or atomic, as the lanes of a warp make it together.
#pragma once

#include <gpuhost/parameters.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace gpuhost {

// Of one source line, one kernel or all of a case's kernels.
struct Counts {
  std::uint64_t blocks = 0;        // 0 for a line
  std::uint64_t instructions = 0;  // of PTX, each for a warp, without those that only move a value
  std::uint64_t active_lanes = 0;  // in those instructions, so at most 32 for each
  std::uint64_t flops = 0;         // a multiply-add is two

  // Global memory moves in sectors of 32 bytes. The ideal is what the bytes would fill if adjacent.
  std::uint64_t global_requests = 0;
  std::uint64_t global_bytes = 0;
  std::uint64_t sectors = 0;
  std::uint64_t ideal_sectors = 0;

  // Shared memory serves one word of each bank in a wavefront. The ideal has no bank conflict.
  std::uint64_t shared_requests = 0;
  std::uint64_t wavefronts = 0;
  std::uint64_t ideal_wavefronts = 0;

  // Constant memory serves one address in a pass.
  std::uint64_t constant_requests = 0;
  std::uint64_t constant_passes = 0;

  std::uint64_t local_bytes = 0;  // loaded and stored, without registers that were spilled

  // One for each lane that makes one. The most that met at one address are those of a whole launch
  // in global memory, and of one block in shared memory.
  std::uint64_t global_atomics = 0;
  std::uint64_t shared_atomics = 0;
  std::uint64_t most_at_global_address = 0;
  std::uint64_t most_at_shared_address = 0;

  // One for each warp.
  std::uint64_t barriers = 0;
  std::uint64_t shuffles = 0;
  std::uint64_t branches = 0;         // that have a condition
  std::uint64_t split_branches = 0;   // at which its lanes went both ways
  std::uint64_t tensor_products = 0;  // of small matrices, on the tensor cores

  // The times that a warp loads from global memory while no earlier load of its own is under way.
  // Loads that are in flight together make one.
  std::uint64_t round_trips = 0;

  // Adds them up, but keeps the larger of each `most_at`.
  Counts& operator+=(const Counts& other);
  Counts scaled_by(double factor) const;

  double active_share() const;  // from 0 to 1
};

namespace detail {

// Each count with the name that results files give it.
struct CountField {
  const char* name;
  std::uint64_t Counts::*member;
};
const std::vector<CountField>& count_fields();

}  // namespace detail

struct LineCounts {
  std::string file;  // without its folder; empty if the code was compiled without -lineinfo
  unsigned line = 0;
  Counts counts;
  double seconds = 0;  // its share of the kernel's estimated time
};

// The addresses of one request.
struct WarpRequest {
  std::string array;  // the name of a __shared__ variable, or else empty
  bool is_store = false;
  unsigned bytes = 0;  // for each lane
  // By lane, in bytes from a multiple of 128. A lane that takes no part has -1.
  std::vector<std::int64_t> offsets;
};

// A cost that the kernel could avoid.
struct Waste {
  std::string kind;  // such as "bank-conflict"; share/docs/explaining.md lists them
  std::string file;  // empty where no one line is to blame
  unsigned line = 0;
  double seconds = 0;   // that the estimate would fall by without it
  WarpRequest request;  // a typical one, where addresses are the cause
};

// The time of a kernel on the run's GPU, as worked out from the counts.
struct Estimate {
  double seconds = 0;
  Parameters limits;  // the seconds that each part of the GPU needs for its share, by its name

  double data_bytes = 0;    // that it reads, and that it writes, each counted once
  double data_seconds = 0;  // to move those to and from DRAM
  double dram_bytes = 0;    // that a model of the caches lets through

  double peak_flops_per_second = 0;  // in the arithmetic that it uses most
  int knee_warps = 0;  // on a multiprocessor, the fewest that would bring it within 5% of its best
  std::vector<Waste> wastes;  // under --explain, the dearest first
};

// A requirement that `verify` has stated about how the kernels work.
struct Technique {
  enum class State { unchecked, met, missed };

  std::string name;  // such as "uses shared memory"
  State state = State::unchecked;
};

// Some lines of a source file, for reports that show them.
struct SourceText {
  std::string file;  // as LineCounts has it
  unsigned first_line = 1;
  std::vector<std::string> lines;

  bool operator==(const SourceText&) const = default;
};

}  // namespace gpuhost
