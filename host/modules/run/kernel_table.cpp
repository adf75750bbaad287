#include "host/modules/run/kernel_table.hpp"

#include "host/modules/report/content/tables.hpp"

#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

namespace gpuhost {
namespace {

constexpr std::size_t most_brief_shapes = 3;
constexpr std::size_t longest_brief_name = 48;
constexpr std::size_t most_bars = 10;

// Records of one kernel.
struct Launches {
  std::vector<const KernelRecord*> records;
  std::uint64_t count = 0;
  double seconds = 0;

  void add(const KernelRecord& record) {
    records.push_back(&record);
    count += record.launches;
    seconds += record.seconds;
  }
  const std::string& name() const { return records.front()->name; }
};

// In the order of their first launch. Overloads have one name, and differ in their symbols.
std::vector<Launches> by_kernel(const std::vector<KernelRecord>& records) {
  std::vector<Launches> kernels;
  std::map<std::string, std::size_t> places;
  for (const KernelRecord& record : records) {
    const auto [place, is_new] = places.try_emplace(record.name + record.symbol, kernels.size());
    if (is_new) kernels.emplace_back();
    kernels[place->second].add(record);
  }
  return kernels;
}

Launches all_of(const std::vector<KernelRecord>& records) {
  Launches all;
  for (const KernelRecord& record : records) all.add(record);
  return all;
}

std::string sides_text(const std::array<unsigned, 3>& sides) {
  if (sides[0] == 0) return "various";  // see journal::most_shapes
  std::string text = format_count(sides[0]);
  if (sides[1] > 1 || sides[2] > 1) text += " x " + format_count(sides[1]);
  return sides[2] > 1 ? text + " x " + format_count(sides[2]) : text;
}

// The cell that all the records have, or else "various".
std::string common_cell(const Launches& launches,
                        const std::function<std::string(const KernelRecord&)>& cell) {
  std::string first = cell(*launches.records.front());
  const auto agrees = [&](const KernelRecord* record) { return cell(*record) == first; };
  return std::ranges::all_of(launches.records, agrees) ? first : "various";
}

std::vector<std::string> row_of(const Launches& launches, double total_seconds, bool is_brief) {
  const bool is_timed = total_seconds > 0;
  const int registers = launches.records.front()->registers;
  return {is_brief ? brief_kernel_name(launches.name(), longest_brief_name) : launches.name(),
          format_count(launches.count),
          common_cell(launches, [](const KernelRecord& k) { return sides_text(k.grid); }),
          common_cell(launches, [](const KernelRecord& k) { return sides_text(k.block); }),
          common_cell(launches,
                      [](const KernelRecord& k) {
                        return k.shared_bytes > 0
                                   ? format_bytes(static_cast<double>(k.shared_bytes))
                                   : "";
                      }),
          registers > 0 ? std::to_string(registers) : "",
          is_timed ? format_seconds(launches.seconds / static_cast<double>(launches.count)) : "",
          is_timed ? format_seconds(launches.seconds) : "",
          is_timed ? format_percent(launches.seconds / total_seconds) : ""};
}

Chart time_chart(std::vector<Launches> kernels, bool is_estimated) {
  std::ranges::stable_sort(kernels, std::greater(), &Launches::seconds);
  Chart chart{.kind = Chart::Kind::bars,
              .title = kernels.size() > most_bars ? "The kernels that took longest"
                                                  : "The time in each kernel",
              .x = {.label = "kernel"},
              .y = {.label = is_estimated ? "estimated time" : "time", .unit = "s"},
              .series = {{.name = "all launches"}}};
  for (std::size_t i = 0; i < std::min(kernels.size(), most_bars); ++i) {
    chart.categories.push_back(brief_kernel_name(kernels[i].name(), longest_brief_name));
    chart.series[0].points.push_back({static_cast<double>(i), kernels[i].seconds});
  }
  return chart;
}

}  // namespace

std::string launch_summary(const CaseResult& program, const DeviceInfo& device) {
  if (program.kernels.empty()) {
    if (program.status == Status::fault) return "finished no kernel";
    // A GPU's kernels are seen only where CUPTI works.
    return program.emulated ? "ran no kernel" : "ran no kernel that was recorded";
  }
  const Launches all = all_of(program.kernels);
  std::string text = fmt::format("made {} {} of {}", format_count(all.count),
                                 all.count == 1 ? "launch" : "launches",
                                 count_of(by_kernel(program.kernels).size(), "kernel"));
  if (all.seconds == 0) return text;
  if (program.estimated) {
    return text + ", estimated to take " + format_seconds(all.seconds) + " on " +
           with_article(device);
  }
  return text + ", which took " + format_seconds(all.seconds) +
         (program.emulated ? " (emulated, so it says nothing about a GPU)" : "");
}

Table kernel_table(const CaseResult& program, bool is_brief) {
  const double total_seconds = all_of(program.kernels).seconds;
  Table table{.header = {"kernel", "launches", "grid", "block", "shared", "registers", "each",
                         program.estimated  ? "total (estimated)"
                         : program.emulated ? "total (emulated)"
                                            : "total",
                         "share"}};
  for (const Launches& kernel : by_kernel(program.kernels)) {
    if (is_brief && kernel.records.size() > most_brief_shapes) {
      table.rows.push_back(row_of(kernel, total_seconds, is_brief));
      continue;
    }
    for (const KernelRecord* record : kernel.records) {
      Launches shape;
      shape.add(*record);
      table.rows.push_back(row_of(shape, total_seconds, is_brief));
    }
  }
  table = tidied(std::move(table));
  drop_empty_columns(table);
  return table;
}

Document kernel_report(const CaseResult& program, const DeviceInfo& device) {
  Section main{.heading = "Kernels"};
  main.paragraph(program.plugin + " " + launch_summary(program, device) + ".");
  if (program.kernels.empty()) return {.sections = {main}};

  const std::vector<Launches> kernels = by_kernel(program.kernels);
  const Table brief = kernel_table(program, true);
  main.add(brief);
  if (kernels.size() > 1 && all_of(program.kernels).seconds > 0 &&
      (program.estimated || !program.emulated)) {
    main.add(time_chart(kernels, program.estimated));
  }
  Document document{.sections = {main}};
  if (Table whole = kernel_table(program, false); whole.rows != brief.rows) {
    document.sections.push_back(
        {"Each shape of launch", Section::Rank::detail, {std::move(whole)}});
  }
  return document;
}

}  // namespace gpuhost
