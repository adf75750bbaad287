// What a sweep measured, as plain data. Units are seconds and bytes; 0 stands for "not measured".
#pragma once

#include <gpuhost/counts.hpp>
#include <gpuhost/device_info.hpp>
#include <gpuhost/parameters.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace gpuhost {

enum class Status { ok, wrong, fault, timeout, skipped };
enum class VariantKind { baseline, teaching, tuned, peer, limit };

std::string_view to_string(Status status);
std::string_view to_string(VariantKind kind);
std::string_view to_string(Arithmetic arithmetic);

struct Timing {
  double median = 0;
  double low = 0;  // the median's 95% interval; the samples' range where there are fewer than six
  double high = 0;
  std::vector<double> samples;

  bool overlaps(const Timing& other) const { return low <= other.high && other.low <= high; }
};

// What a timing model predicts for one loop of machine code.
struct LoopPrediction {
  int latency = 0;  // cycles until the body's last instruction starts
  int warps_for_cores = 0;
  int warps_for_bandwidth = 0;
};

struct LoopFigures {
  std::uint64_t first = 0;  // addresses
  std::uint64_t last = 0;
  bool main = false;  // as against a remainder loop
  int instructions = 0;
  int loads = 0;
  int bytes = 0;          // that a thread moves to and from global memory in one iteration
  LoopPrediction fermi;   // 400 cycles for memory, 24 for the rest
  LoopPrediction device;  // with the figures of the GPU that ran
};

struct KernelRecord {
  std::string name;    // without namespaces and parameters, with template arguments
  std::string symbol;  // mangled; empty on the back end `cpu`
  double seconds = 0;  // from one traced run; estimated on `sim`; from the fastest sample on `cpu`
  std::array<unsigned, 3> grid{1, 1, 1};
  std::array<unsigned, 3> block{1, 1, 1};
  int registers = 0;             // a thread
  std::size_t shared_bytes = 0;  // a block, static and dynamic
  std::size_t local_bytes = 0;   // a thread
  std::vector<LoopFigures> loops;
  std::uint64_t launches = 1;  // `gpuhost run` folds equal launches, and `seconds` is their sum

  // From the simulator: always on `sim`, and beside a GPU's times under --explain.
  std::optional<Counts> counts;
  double counted_share = 0;  // below 1, the counts are scaled up from that part of the blocks
  std::string why_not_counted;
  std::size_t spilled_bytes = 0;  // a thread, of registers that did not fit
  std::string bound;              // the largest of the estimate's limits, such as "shared memory"
  std::optional<Estimate> estimate;
  std::vector<LineCounts> lines;  // under --explain, in the order of the source

  std::size_t blocks() const { return std::size_t{grid[0]} * grid[1] * grid[2]; }
  unsigned threads_per_block() const { return block[0] * block[1] * block[2]; }
};

// Something that --check found.
struct Finding {
  std::string kind;     // such as "shared-race"
  std::string message;  // complete, and maybe of several lines
  std::size_t count = 1;
  bool is_failure = true;  // otherwise a note
};

// What --search saw of a case. Its values are those of the search's objective.
struct SearchTrial {
  std::size_t search = 0;            // an index into SearchInfo::searches
  std::size_t number = 0;            // counted from 1 in that search
  std::optional<double> value;       // as first measured; empty if the case had none
  std::vector<double> values_again;  // one for each final round, if it was among the best few
  bool is_fastest = false;           // it won the final rounds of a search by time
  bool is_set_aside = false;  // a resumed search no longer has its values, so it does not count
  Parameters chosen;  // the values that the search chose, if the exercise's `adjust` changed them
};

// The search among the cases of one variant and problem.
struct SearchOutcome {
  std::string variant;
  Parameters problem;
  double combinations = 0;            // those that the exercise rules out included
  bool starts_from_defaults = false;  // its first trial has the exercise's own values
  bool is_finished = false;
  std::optional<std::size_t> best;  // that case's index; until it is finished, the best so far
  std::string command;              // runs the best case alone
  Parameters importance;            // each parameter's share in the differences between trials
};

struct SearchInfo {
  std::size_t most_trials = 0;  // of each search
  std::string objective;        // "time", or a metric's name
  bool maximizes = false;
  std::vector<SearchOutcome> searches;
};

struct CaseResult {
  std::size_t index = 0;  // its place in the whole sweep, over all shards
  std::string plugin;
  std::string variant;
  VariantKind kind = VariantKind::teaching;
  std::string backend;
  std::string device;
  bool on_host = false;   // plain C++, whatever the back end
  bool emulated = false;  // a kernel on `sim` or `cpu`, so no GPU has timed it
  Parameters problem;
  Parameters launch;  // only those that the variant takes

  Status status = Status::ok;
  std::string message;
  std::vector<std::string> notes;
  std::vector<Finding> findings;

  Timing seconds;
  std::size_t bytes = 0;
  double host_seconds = 0;  // on the host's clock, from the first launch to the end of the last
  double host_cycles = 0;   // the same in ticks of RunInfo::cycle_counter
  double upload_seconds = 0;
  double download_seconds = 0;
  double first_run_seconds = 0;  // under --memory managed: the run that migrates the pages
  Parameters metrics;
  std::vector<KernelRecord> kernels;
  std::uint64_t flops = 0;  // of one run, from Device::count_flops
  Arithmetic arithmetic = Arithmetic::unspecified;
  std::vector<Technique> techniques;
  std::optional<SearchTrial> trial;
  // Its time is worked out for the run's GPU. Any other emulated time means nothing.
  bool estimated = false;

  bool timed() const { return status == Status::ok && !seconds.samples.empty(); }
  bool rankable() const { return timed() && (estimated || !emulated); }
  std::optional<Counts> counts() const;  // of all its kernels; empty unless each was counted
  double bytes_per_second() const;
  double flops_per_second() const;
  Parameters parameters() const;  // the problem's, then the launch's
};

// How and where a sweep ran.
struct RunInfo {
  std::string gpuhost_version;
  std::string plugin;
  std::string summary;
  std::vector<std::string> command;
  std::string started;  // UTC, ISO 8601
  std::uint64_t seed = 0;
  std::string memory;  // "device" or "managed"
  std::string cache;   // "cold" or "warm"
  std::string timing_method;
  bool checked = false;  // under --check
  DeviceInfo device;
  std::string processor;
  std::string cycle_counter;  // such as "time-stamp counter" or "steady clock"
  double cycle_counter_hz = 0;
  std::vector<std::string> learner_files;  // under --with
  std::string why_no_loop_figures;         // and how to get them

  std::string sweep;            // a fingerprint that all shards of one sweep share
  std::size_t sweep_cases = 0;  // over all shards
  int shard = 0;
  int shards = 1;
  bool partial = false;  // some planned cases did not run

  // Fingerprints of what ran. Each is empty where it is not known.
  std::string plugin_code;
  std::string learner_code;  // of the contents of `learner_files` and their own headers

  std::vector<std::uint64_t> orders;  // of threads, that --check tried on `sim`
  bool checked_unoptimised = false;   // and it tried a barely optimised build there too
  std::string not_checked;            // under --check: what a pass says nothing about

  bool explained = false;           // under --explain
  std::vector<SourceText> sources;  // of the kernels' counted lines

  Parameters compiler_flags;        // by the environment variable that held them
  std::vector<std::string> macros;  // the launch parameters that were set by compiling
  std::optional<SearchInfo> search;
};

}  // namespace gpuhost
