#include <gpuhost/support/kernel_records.hpp>

#include <algorithm>
#include <functional>
#include <tuple>

namespace gpuhost {
namespace {

void add_lines(std::vector<LineCounts>& lines, const std::vector<LineCounts>& more, double factor) {
  const auto place = [](const LineCounts& line) { return std::tie(line.file, line.line); };
  for (const LineCounts& line : more) {
    auto known = std::ranges::lower_bound(lines, place(line), {}, place);
    if (known == lines.end() || place(*known) != place(line)) {
      known = lines.insert(known, {line.file, line.line});
    }
    known->counts += line.counts.scaled_by(factor);
    known->seconds += factor * line.seconds;
  }
}

void add_estimate(Estimate& estimate, const Estimate& more, double factor) {
  for (const auto figure : {&Estimate::seconds, &Estimate::data_bytes, &Estimate::data_seconds,
                            &Estimate::dram_bytes}) {
    estimate.*figure += factor * more.*figure;
  }
  for (const auto& [name, seconds] : more.limits.entries()) {
    const double before = estimate.limits.has(name) ? estimate.limits.number(name) : 0;
    estimate.limits.set(name, before + factor * seconds.number());
  }
  estimate.peak_flops_per_second = more.peak_flops_per_second;
  estimate.knee_warps = more.knee_warps;
  std::vector<Waste> wastes = more.wastes;
  for (Waste& waste : wastes) waste.seconds *= factor;
  add_wastes(estimate.wastes, wastes);
}

void add_counts(KernelRecord& kernel, const KernelRecord& more, double factor) {
  if (!more.counts || !more.estimate) return;
  (kernel.counts ? *kernel.counts : kernel.counts.emplace()) += more.counts->scaled_by(factor);
  Estimate& estimate = kernel.estimate ? *kernel.estimate : kernel.estimate.emplace();
  add_estimate(estimate, *more.estimate, factor);
  add_lines(kernel.lines, more.lines, factor);
  kernel.bound = largest_limit(estimate);
}

}  // namespace

std::string brief_kernel_name(const std::string& name, std::size_t longest) {
  const std::size_t arguments = name.find('<');
  if (name.size() <= longest || arguments == std::string::npos) return name;
  return name.substr(0, arguments) + "<...>";
}

std::string largest_limit(const Estimate& estimate) {
  const std::vector<Parameters::Entry>& limits = estimate.limits.entries();
  // The launch comes on top of all the others, so it is the bound only where it is most of the
  // time.
  const auto largest = std::ranges::max_element(limits, {}, [&](const auto& limit) {
    const double seconds = limit.second.number();
    return limit.first == "the launch" && 2 * seconds < estimate.seconds ? 0 : seconds;
  });
  return largest != limits.end() ? largest->first : "";
}

void add_wastes(std::vector<Waste>& wastes, const std::vector<Waste>& more) {
  const auto key = [](const Waste& waste) { return std::tie(waste.kind, waste.file, waste.line); };
  for (const Waste& waste : more) {
    const auto known = std::ranges::find(wastes, key(waste), key);
    if (known == wastes.end()) {
      wastes.push_back(waste);
    } else {
      known->seconds += waste.seconds;
    }
  }
  std::ranges::stable_sort(wastes, std::greater(), &Waste::seconds);
}

void fold_launches(KernelRecord& kernel, const KernelRecord& more) {
  const auto counted = [](const KernelRecord& k) {
    return k.counted_share * static_cast<double>(k.launches);
  };
  const double all_counted = counted(kernel) + counted(more);
  kernel.launches += more.launches;
  kernel.counted_share =
      all_counted / static_cast<double>(std::max<std::uint64_t>(kernel.launches, 1));
  kernel.seconds += more.seconds;
  add_counts(kernel, more, 1);
}

void take_counts(KernelRecord& kernel, const KernelRecord& counted) {
  if (!counted.counts || counted.launches == 0) return;
  const double factor =
      static_cast<double>(kernel.launches) / static_cast<double>(counted.launches);
  add_counts(kernel, counted, factor);
  kernel.counted_share = counted.counted_share / std::max(factor, 1.0);
  // The simulator knows only an H100's machine code, which another GPU's need not resemble.
  if (kernel.registers == counted.registers) kernel.spilled_bytes = counted.spilled_bytes;
}

bool have_same_shape(const KernelRecord& a, const KernelRecord& b) {
  return a.name == b.name && a.grid == b.grid && a.block == b.block;
}

bool has_technique(const CaseResult& result, Technique::State state) {
  return std::ranges::count(result.techniques, state, &Technique::state) > 0;
}

}  // namespace gpuhost
