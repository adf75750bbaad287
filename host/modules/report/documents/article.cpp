#include "host/modules/report/documents/article.hpp"

#include "host/modules/report/content/case_table.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/documents/notes.hpp"
#include "host/system/suggest.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

std::string joined_if_set(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return join(parts, separator);
}

std::vector<std::string> headings_of(const Document& document) {
  std::vector<std::string> headings;
  headings.reserve(document.sections.size());
  for (const Section& section : document.sections) headings.push_back(section.heading);
  return headings;
}

std::vector<Section> with_notes(const Document& document, const std::string& notes) {
  std::vector<Section> sections(document.sections.begin(), document.sections.end());
  std::vector<bool> is_generated(sections.size(), true);
  std::vector<Section> opening;
  for (Section& own : parse_notes(notes, headings_of(document))) {
    const auto same = std::ranges::find_if(
        sections, [&](const Section& s) { return is_same_heading(s.heading, own.heading); });
    const auto place = static_cast<std::size_t>(same - sections.begin());
    if (own.heading.empty()) {
      opening.push_back(std::move(own));
    } else if (place >= is_generated.size() || !is_generated[place]) {
      sections.push_back(std::move(own));
    } else {
      is_generated[place] = false;
      fill_in(*same, std::move(own.blocks));
      if (same->rank == Section::Rank::detail) same->rank = Section::Rank::main;
      if (same->blocks.empty()) same->heading.clear();
    }
  }
  sections.insert(sections.begin(), opening.begin(), opening.end());
  std::erase_if(sections, [](const Section& s) { return s.heading.empty() && s.blocks.empty(); });
  return sections;
}

Section remark_section(std::string heading, Section::Rank rank,
                       const std::vector<Remark>& remarks) {
  List list;
  for (const Remark& remark : remarks) {
    list.items.push_back(remark.text + (remark.where.empty() ? "" : " (" + remark.where + ")"));
  }
  return {std::move(heading), rank, {std::move(list)}};
}

std::string device_text(const Results& results) {
  const DeviceInfo& device = results.run.device;
  if (device.emulated) return device_with_role(device);
  std::vector<std::string> parts{device.name};
  if (device.compute_capability > 0) {
    parts.push_back(fmt::format("sm_{}", device.compute_capability));
  }
  if (device.multiprocessors > 0) {
    parts.push_back(count_of(device.multiprocessors, "multiprocessor"));
  }
  if (device.peak_bytes_per_second > 0) {
    parts.push_back("peak " + format_rate(device.peak_bytes_per_second));
  }
  const auto has_peak_flops = [&](const CaseResult& c) {
    return fraction_of_peak_flops(c, device) > 0;
  };
  if (std::ranges::any_of(results.cases, has_peak_flops)) {
    parts.push_back(format_flop_rate(peak_flops_per_second(device, Arithmetic::fp32)) + " in fp32");
  }
  return joined_if_set(parts, ", ");
}

std::string cuda_version(const std::string& version, const DeviceInfo& device) {
  if (version.empty()) return device.emulated ? "none" : "";
  return version.find_first_of("0123456789") == 0 ? "CUDA " + version : version;
}

std::string command_text(std::vector<std::string> command) {
  if (!command.empty()) command[0] = std::filesystem::path(command[0]).filename();
  return shell_words(command);
}

std::vector<Article::Fact> facts_of(const Results& results) {
  const RunInfo& run = results.run;
  std::vector<Article::Fact> facts{
      {"Device", device_text(results)},
      {"Driver", cuda_version(run.device.driver, run.device)},
      {"Toolkit", cuda_version(run.device.toolkit, run.device)},
      {"Command", command_text(run.command)},
      {"Seed", run.command.empty() ? "" : std::to_string(run.seed)},
      {"Timing", run.checked ? "none, since this was a --check run" : run.timing_method}};
  for (Article::Fact& fact : facts) {
    if (fact.value.empty()) fact.value = "not recorded";
  }
  const auto add = [&facts](const char* name, const std::string& value) {
    if (!value.empty()) facts.push_back({name, value});
  };
  if (!run.device.emulated) {
    add("Memory", run.memory);
    add("Cache", run.cache);
    add("Host", run.processor);
  }
  add("Parameters", readable(swept_parameters(results.cases).fixed));
  add("Compiler flags", run.compiler_flags.to_string());
  add("Learner's files", list_of(run.learner_files));
  const bool unchecked = races_are_unchecked(run, results.cases);
  add("Verdict", tally(results.cases) + (unchecked ? "; races were not checked" : ""));
  add("Version", run.gpuhost_version.empty() ? "" : "gpuhost " + run.gpuhost_version);
  return facts;
}

int place_of(Section::Rank rank) {
  return rank == Section::Rank::main ? 0 : rank == Section::Rank::detail ? 1 : 2;
}

}  // namespace

Article compose_article(const Results& results, const ReportSettings& settings, Extent extent) {
  const RunInfo& run = results.run;
  Article article;
  article.title = settings.title.empty() ? results.document.title : settings.title;
  if (article.title.empty()) article.title = joined_if_set({run.plugin, run.summary}, ": ");
  article.author = settings.author;
  const std::string day = run.started.substr(0, run.started.find('T'));
  article.byline = joined_if_set(
      {settings.author,
       run.device.estimated_for.empty() ? run.device.name : "simulated " + run.device.estimated_for,
       day},
      " \u00b7 ");
  article.caveats = caveats(results);

  Remarks remarks = remarks_on(results, extent);
  std::vector<Section> sections = with_notes(results.document, settings.notes);
  if (!remarks.failures.empty()) {
    sections.insert(sections.begin(),
                    remark_section("Failures", Section::Rank::main, remarks.failures));
  }
  remarks.skips.insert(remarks.skips.end(), remarks.notes.begin(), remarks.notes.end());
  if (!remarks.skips.empty()) {
    sections.push_back(remark_section("Remarks on cases", Section::Rank::footnote, remarks.skips));
  }
  for (const int place : {0, 1, 2}) {
    for (Section& section : sections) {
      if (place_of(section.rank) == place) article.sections.push_back(std::move(section));
    }
  }
  article.explanation = explain(results, extent);
  article.cases = case_table(results);
  article.cases.caption = tally(results.cases);
  article.facts = facts_of(results);
  return article;
}

std::vector<std::string> near_miss_headings(const Document& document, const std::string& notes) {
  const std::vector<std::string> known = headings_of(document);
  std::vector<std::string> warnings;
  for (const Section& own : parse_notes(notes, known)) {
    const auto is_same = [&](const std::string& heading) {
      return is_same_heading(heading, own.heading);
    };
    if (own.heading.empty() || std::ranges::any_of(known, is_same)) continue;
    if (const std::string near_miss = suggestion(own.heading, known); !near_miss.empty()) {
      warnings.push_back("the notes' section '" + own.heading + "' replaces none" + near_miss);
    }
  }
  return warnings;
}

}  // namespace gpuhost
