#include "host/modules/report/explanation/explanation.hpp"

#include "host/modules/report/explanation/advice.hpp"
#include "host/modules/report/explanation/facts.hpp"
#include "host/modules/report/explanation/overall.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace gpuhost {
namespace {

using fmt::format;

constexpr std::size_t most_brief_advice = 3;
constexpr std::size_t most_brief_kernels = 6;  // of one case
constexpr std::size_t longest_name = 60;

bool is_counted(const KernelRecord& kernel) { return kernel.counts && kernel.estimate; }

// A case that has failed has no time but its estimate.
double seconds_of(const KernelRecord& kernel) {
  return kernel.seconds > 0 || !kernel.estimate ? kernel.seconds : kernel.estimate->seconds;
}

// The ladder of the largest problem, and a variant that is not in it if its result was right.
Report::Cases cases_to_explain(const Results& results) {
  Document unused;
  Report::Cases chosen =
      Report::ladder(Report(results.run, results.cases, unused).largest_problem());
  for (const CaseResult& result : results.cases) {
    const bool misses_technique = has_technique(result, Technique::State::missed);
    const bool is_program =
        results.cases.size() == 1 && std::ranges::any_of(result.kernels, is_counted);
    if ((misses_technique || is_program || (result.timed() && result.counts())) &&
        of_variant(chosen, result.variant).empty()) {
      chosen.push_back(&result);
    }
  }
  std::erase_if(
      chosen, [](const CaseResult* result) { return result->on_host || result->kernels.empty(); });
  return chosen;
}

// Each kernel once, with the shape of its longest launch, in the order of their first launches.
std::vector<KernelRecord> by_kernel(const std::vector<KernelRecord>& launches) {
  std::vector<KernelRecord> kernels;
  std::vector<double> longest;
  for (const KernelRecord& launch : launches) {
    const auto known = std::ranges::find_if(kernels, [&](const KernelRecord& kernel) {
      return kernel.name == launch.name && kernel.symbol == launch.symbol &&
             is_counted(kernel) == is_counted(launch);
    });
    if (known == kernels.end()) {
      kernels.push_back(launch);
      longest.push_back(seconds_of(launch));
      continue;
    }
    fold_launches(*known, launch);
    if (double& most = longest[known - kernels.begin()]; seconds_of(launch) > most) {
      most = seconds_of(launch);
      std::tie(known->grid, known->block, known->shared_bytes) =
          std::tie(launch.grid, launch.block, launch.shared_bytes);
    }
  }
  return kernels;
}

std::string bound_text(const std::string& bound) {
  if (bound == "the launch") return "so short that starting it takes most of the time";
  if (bound == "DRAM") return "bound by global memory (DRAM)";
  if (bound == "latency") return "bound by latency (its warps mostly wait)";
  return (bound.ends_with("cache") ? "bound by the " : "bound by ") + bound;
}

std::string headline_of(const KernelRecord& kernel, const DeviceInfo& device) {
  const bool is_measured = !device.emulated && kernel.seconds > 0;
  const double seconds = seconds_of(kernel);
  std::string text = is_measured ? format_seconds(seconds)
                     : is_counted(kernel)
                         ? "about " + format_seconds(seconds) + " on " + with_article(device)
                         : "not counted";
  if (kernel.launches > 1) text += format(" in {} launches", format_count(kernel.launches));
  if (!is_counted(kernel)) return text;
  text += ", " + bound_text(kernel.bound);
  const Estimate& estimate = kernel.estimate.value();
  if (estimate.data_seconds <= 1e-7) return text;
  if (estimate.dram_bytes < estimate.data_bytes / 4) {
    return text + "; its data stays in the L2 cache";
  }
  if (estimate.data_seconds < seconds) {
    text += "; just moving its data would take " + roughly(estimate.data_seconds);
  }
  return text;
}

std::vector<std::string> doubts_about(const KernelRecord& kernel, const DeviceInfo& device) {
  if (!is_counted(kernel)) {
    return {"There are no counts: " +
            (kernel.why_not_counted.empty() ? "the launch stopped early, or counting was off"
                                            : kernel.why_not_counted) +
            "."};
  }
  std::vector<std::string> doubts;
  if (kernel.counted_share < 0.9999) {
    doubts.push_back(
        format("Only {} of its blocks were counted; the counts are "
               "scaled up from those.",
               format_percent(kernel.counted_share)));
  }
  if (device.emulated && kernel.shared_bytes > device.shared_bytes_per_multiprocessor) {
    doubts.push_back("It asks for more shared memory than there is on " + with_article(device) +
                     ", which would refuse the launch.");
  }
  const double expected = kernel.estimate.value().seconds;
  const double error =
      std::abs(kernel.seconds - expected) - 2e-6 * static_cast<double>(kernel.launches);
  if (!device.emulated && kernel.seconds > 0 && error > 0.5 * std::min(kernel.seconds, expected)) {
    doubts.push_back(
        format("The counts predict about {}, far from the measured time, so treat the bound and "
               "the estimated savings as hints.",
               roughly(expected)));
  }
  if (kernel.lines.size() == 1 && kernel.lines[0].file.empty()) {
    doubts.emplace_back("It was compiled without -lineinfo, so its lines cannot be told apart.");
  }
  return doubts;
}

std::string nothing_to_mend(const KernelRecord& kernel, const RunInfo& run) {
  const Estimate& estimate = kernel.estimate.value();
  if (kernel.bound == "the launch") return "";
  if (kernel.bound == "DRAM" &&
      seconds_of(kernel) <
          1.25 * estimate.data_seconds + 4e-6 * static_cast<double>(kernel.launches)) {
    return "Nothing to fix: only moving less data would make it much faster.";
  }
  const auto dearest = std::ranges::max_element(kernel.lines, {}, &LineCounts::seconds);
  if (dearest == kernel.lines.end() || dearest->file.empty()) return "No waste stands out.";
  const std::string source(trim(source_line(run, dearest->file, dearest->line).value_or("")));
  return format("No waste stands out. The costliest line takes {} of the time: {}:{}  {}",
                format_percent(share_of_time(*dearest, kernel)), dearest->file, dearest->line,
                source);
}

ExplainedKernel explain_kernel(const KernelRecord& kernel, const CaseResult& result,
                               const RunInfo& run, Extent extent) {
  ExplainedKernel explained{.name = brief_kernel_name(kernel.name),
                            .headline = headline_of(kernel, run.device),
                            .remarks = doubts_about(kernel, run.device),
                            .facts = facts_of(kernel, run.device)};
  // A library's code is not the reader's to mend.
  if (!is_counted(kernel) || result.kind == VariantKind::peer) return explained;
  explained.advice = advise(kernel, seconds_of(kernel), run);
  if (extent == Extent::brief) {
    explained.advice.resize(std::min(explained.advice.size(), most_brief_advice));
  }
  if (const std::string text = explained.advice.empty() ? nothing_to_mend(kernel, run) : "";
      !text.empty()) {
    explained.remarks.insert(explained.remarks.begin(), text);
  }
  explained.listings = listings_of(kernel, run);
  explained.lines = lines_table(kernel);
  return explained;
}

void explain_case(const CaseResult& result, std::vector<KernelRecord> kernels, const RunInfo& run,
                  Extent extent, Explanation& explanation) {
  std::ranges::stable_sort(kernels, std::greater(), seconds_of);
  const std::size_t shown =
      extent == Extent::brief ? std::min(kernels.size(), most_brief_kernels) : kernels.size();
  for (std::size_t i = 0; i < shown; ++i) {
    explanation.kernels.push_back(explain_kernel(kernels[i], result, run, extent));
  }
  if (shown == kernels.size()) return;
  double rest = 0;
  for (std::size_t i = shown; i < kernels.size(); ++i) rest += seconds_of(kernels[i]);
  explanation.kernels.push_back(
      {.name = count_of(kernels.size() - shown, "shorter kernel"),
       .headline =
           format("about {} in all; --verbose and the HTML report show them", roughly(rest))});
}

std::string introduction_for(const Results& results, const Report::Cases& cases) {
  const DeviceInfo& device = results.run.device;
  if (device.backend == "cpu") {
    return "The back end cpu counts nothing. --explain needs the simulator, and so nvcc, but no "
           "GPU.";
  }
  if (cases.empty()) return "No kernel gave a correct result, so there is nothing to explain.";
  if (device.emulated) {
    return "The counts are the simulator's, and every time is an estimate for " +
           with_article(device) + ".";
  }
  return "Each kernel's time is measured. Its counts are the simulator's, and a time after "
         "\"about\" is estimated from them.";
}

}  // namespace

std::string Listing::Line::margin() const {
  return format("{:>4} {:>4}  ", share >= 0.005 ? format("{:.0f}%", 100 * share) : "",
                number > 0 ? std::to_string(number) : "");
}

Explanation explain(const Results& results, Extent extent) {
  if (!results.run.explained) return {};
  const Report::Cases cases =
      results.run.device.backend == "cpu" ? Report::Cases{} : cases_to_explain(results);
  Explanation explanation{"Why each kernel takes its time", introduction_for(results, cases)};
  std::vector<Contender> variants;
  std::vector<Contender> kernels;
  for (const CaseResult* result : cases) {
    const std::vector<KernelRecord> own = by_kernel(result->kernels);
    const std::size_t first = explanation.kernels.size();
    explain_case(*result, own, results.run, extent, explanation);
    if (results.cases.size() > 1) {
      explanation.kernels[first].variant =
          trim(result->variant + " " + result->parameters().to_string());
    }

    Contender variant{result->variant,
                      {.launches = 0},
                      result->kind != VariantKind::peer && result->kind != VariantKind::limit};
    for (const KernelRecord& kernel : own) {
      fold_launches(variant.all, kernel);
      if (is_counted(kernel) && kernels.size() < most_brief_kernels) {
        kernels.push_back({kernel.name.substr(0, longest_name), kernel});
      }
    }
    if (std::ranges::all_of(own, is_counted) && result->problem == cases[0]->problem) {
      variants.push_back(std::move(variant));
    }
  }
  for (const auto& section :
       {rung_to_rung(variants),
        roofline(cases.size() > 1 ? variants : kernels, results.run.device)}) {
    if (section) explanation.sections.push_back(*section);
  }
  return explanation;
}

}  // namespace gpuhost
