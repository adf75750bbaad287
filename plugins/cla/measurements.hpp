// The timed cases of one problem, as the report needs them.
#pragma once

#include <gpuhost/occupancy.hpp>
#include <gpuhost/report.hpp>

namespace cla {

using gpuhost::CaseResult;

struct Sweep {
  // `cases` must have a time for stepwise.
  Sweep(const gpuhost::RunInfo& run_info, const gpuhost::Report::Cases& cases);

  const gpuhost::RunInfo& run;
  gpuhost::Report::Cases stepwise;  // by block size, ascending
  const CaseResult& best;           // of those
  const CaseResult* ripple;         // null where it has no time, like the next
  const CaseResult* serial_cla;
  gpuhost::Report::Cases all;
};

std::size_t bits_of(const CaseResult& result);
std::size_t block_of(const CaseResult& result);
std::size_t blocks_launched(const CaseResult& result);

// The kernel of a step, counted from 0. Null if none of its name was recorded.
const gpuhost::KernelRecord* kernel_of_step(const CaseResult& result, std::size_t step);
double seconds_of_step(const CaseResult& result, std::size_t step);

// The share of a multiprocessor's warps that the case's largest grid can fill; 0 if unknown.
gpuhost::Occupancy occupancy_of(const gpuhost::DeviceInfo& device, const CaseResult& result);

// On the host's clock, from operands in its memory to the sum there. 0 if nothing was transferred.
double seconds_with_transfers(const CaseResult& result);

}  // namespace cla
