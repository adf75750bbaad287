#include "host/modules/emulator/analyses/findings.hpp"

#include <fmt/core.h>
#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string_view>
#include <tuple>

#include "host/modules/emulator/runtime/call_lines.hpp"

namespace gpuhost::emulator {
namespace {

// The text of "/home/me/kernel.cu:12". Empty if it cannot be read.
std::string source_at(const std::string& place) {
  constexpr std::size_t most_bytes = 160;
  const auto [path, number] = file_and_line(place);
  std::error_code no_file;
  if (!std::filesystem::is_regular_file(path, no_file)) return "";
  std::ifstream file(path);
  std::string line;
  for (unsigned left = number; left > 0; --left) {
    if (!std::getline(file, line)) return "";
  }
  line = std::string(trim(line));
  if (line.size() <= most_bytes) return line;
  std::size_t end = most_bytes;
  while (end > 0 && (line[end] & 0xC0) == 0x80) --end;  // not within a character of UTF-8
  return line.substr(0, end) + " ...";
}

}  // namespace

std::string describe_element(const Place& place, std::ptrdiff_t bytes) {
  const Region* const region = place.region;
  if (region == nullptr || !region->is_untyped() || bytes <= 1 || place.offset % bytes != 0) {
    return describe(place);
  }
  const bool has_rows = region->pitch != 0 && place.offset >= 0;
  const std::ptrdiff_t offset = has_rows ? place.offset % region->pitch : place.offset;
  const std::string size = bytes == 4 ? "" : fmt::format("{}-byte ", bytes);
  const std::string row = has_rows ? fmt::format(" in row {}", place.offset / region->pitch) : "";
  return fmt::format("{}{} {} (byte {}){} of {} in {}", size, has_rows ? "column" : "element",
                     offset / bytes, offset, row, region->name, region->memory());
}

Findings::Text device_pointer_text(const Place& place, const char* verb, Findings::Step step) {
  const Region& region = *place.region;
  return {fmt::format("{} of {} in the device's {} by the host", verb, region.element(place.offset),
                      region.memory()),
          {std::move(step)},
          region.is_buffer ? "copy it, with Buffer::read, Buffer::write or cudaMemcpy"
          : region.layout.space == Space::global
              ? "copy it with cudaMemcpy, or allocate it with cudaMallocManaged"
              : "copy it, with cudaMemcpyToSymbol or cudaMemcpyFromSymbol"};
}

std::string in_kernel(const Grid& grid) { return ", in kernel " + brief_kernel_name(grid.name); }

std::string Findings::message_of(const Entry& entry, const std::map<Site, std::string>& lines) {
  auto [message, steps, fix] = entry.text;
  const auto is_in_library = [&](const Step& step) {
    return step.site != no_site && sites_.origin(step.site).is_library;
  };
  // Advice on a kernel's code is of no use to someone who cannot change that.
  if (!steps.empty() && std::ranges::all_of(steps, is_in_library)) {
    fix =
        "this is a library's code, so look at the pointers, sizes and functions that it was given";
    if (!entry.call.empty()) steps.push_back({"launched by the call at " + entry.call});
  }
  for (const Step& step : steps) {
    message += "\n  " + step.what;
    if (step.site != no_site) message += " at " + lines.at(step.site);
    if (!step.who.empty()) message += " " + step.who;
    const Sites::Origin origin = step.site != no_site
                                     ? sites_.origin(step.site)
                                     : Sites::Origin{origin_of_call(step.what + step.who)};
    const auto [source, is_new] = sources_.try_emplace(origin.line);
    if (is_new && !origin.is_library) source->second = source_at(origin.line);
    if (!source->second.empty()) message += "\n    | " + source->second;
  }
  return fix.empty() ? message : message + "\n  fix: " + fix;
}

void Findings::add_touch(const Defect& defect, const Block& block, const Request& request,
                         const Touch& touch, const std::string& problem, const std::string& fix) {
  add({&defect, identity_of(touch.place.region), request.site}, [&] {
    return Text{
        fmt::format("{} of {}, which {}{}", name_of(request.kind),
                    describe_element(touch.place, request.bytes), problem, in_kernel(block.grid)),
        {step_of(request.kind, request.site, block, touch.thread)},
        fix};
  });
}

void Findings::advise(const Key& key, const std::string& fix) {
  const auto known = index_.find(key);
  if (known == index_.end()) return;
  Text& text = entries_[known->second].text;
  if (text.fix.empty()) text.fix = fix;
}

bool Findings::is_explained(const Key& symptom) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const Key& key = entry.key;
    if (key.defect->weight != Defect::Weight::cause) return false;
    if (std::string_view(key.defect->name) == symptom.defect->name) return true;
    return key.region == symptom.region &&
           (key.first_site == symptom.first_site || key.second_site == symptom.first_site);
  });
}

std::map<Site, std::string> Findings::look_up_lines() {
  std::set<Site> named;
  for (const Entry& entry : entries_) {
    named.insert({entry.key.first_site, entry.key.second_site});
    for (const Step& step : entry.text.steps) named.insert(step.site);
  }
  named.erase(no_site);
  const std::vector<Site> sites(named.begin(), named.end());
  const std::vector<std::string> found = sites_.lines(sites);
  std::map<Site, std::string> lines{{no_site, ""}};
  for (std::size_t i = 0; i < sites.size(); ++i) lines[sites[i]] = found.at(i);
  return lines;
}

std::vector<Finding> Findings::take() {
  const std::map<Site, std::string> lines = look_up_lines();

  // An unrolled loop has many sites on one line, and a race shows with either access first.
  std::vector<Finding> findings;
  std::map<std::tuple<const Defect*, const void*, std::string, std::string>, std::size_t> folded;
  for (const Entry& entry : entries_) {
    const Key& key = entry.key;
    const Defect& defect = *key.defect;
    if (defect.weight == Defect::Weight::symptom && is_explained(key)) continue;
    const auto [first, second] = std::minmax(lines.at(key.first_site), lines.at(key.second_site));
    const auto [known, is_new] =
        folded.try_emplace({&defect, key.region, first, second}, findings.size());
    if (is_new) {
      findings.push_back({defect.name, with_call_lines(message_of(entry, lines)), 0,
                          defect.weight != Defect::Weight::note});
    }
    findings[known->second].count += entry.count;
  }
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& f) { return f.is_failure; });
  index_.clear();
  entries_.clear();
  return findings;
}

}  // namespace gpuhost::emulator
