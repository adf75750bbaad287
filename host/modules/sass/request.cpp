#include "host/modules/sass/request.hpp"

#include "host/cli/standard_output.hpp"
#include "host/modules/sass/analyser/output.hpp"
#include "host/modules/sass/analyser/source.hpp"
#include "host/modules/sass/analyser/text.hpp"
#include "host/system/suggest.hpp"

#include <fmt/core.h>

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>

#include <set>
#include <sstream>

namespace gpuhost::sass {
namespace {

std::string shortlist(const std::set<std::string>& names) {
  return some_of({names.begin(), names.end()}, 12);
}

void keep_architecture(Listing& listing, int architecture, const std::string& file) {
  std::set<std::string> others;
  std::erase_if(listing.kernels, [&](const Kernel& kernel) {
    if (kernel.architecture == architecture) return false;
    others.insert(fmt::format("sm_{}", kernel.architecture));
    return true;
  });
  if (!listing.kernels.empty()) return;
  throw InputError(fmt::format("--arch sm_{}: '{}' has code only for {}", architecture, file,
                               shortlist(others)));
}

bool matches(std::string_view symbol, const std::string& part) {
  return contains(symbol, part) || contains(name_of(symbol), part);
}

bool matches_any(std::string_view symbol, const std::vector<std::string>& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return matches(symbol, part); });
}

void keep_kernels(Listing& listing, const std::vector<std::string>& parts,
                  const std::string& file) {
  for (const std::string& part : parts) {
    if (std::ranges::any_of(listing.kernels,
                            [&](auto& each) { return matches(each.symbol, part); })) {
      continue;
    }
    std::set<std::string> names;
    for (const Kernel& kernel : listing.kernels) names.insert(name_of(kernel.symbol));
    const std::string near_miss = suggestion(part, {names.begin(), names.end()});
    throw InputError(fmt::format("--kernel {}: no such kernel in '{}'{}", part, file,
                                 near_miss.empty() ? "; it has " + shortlist(names) : near_miss));
  }
  std::erase_if(listing.kernels,
                [&](const Kernel& kernel) { return !matches_any(kernel.symbol, parts); });
}

void deliver(const std::string& path, std::string_view contents) {
  if (path == "-") {
    print(contents);
  } else {
    replace_file(path, contents);
  }
}

Listing requested_listing(const Request& request, std::vector<std::string>& warnings) {
  const int architecture = parse_architecture(request.architecture);
  if (!request.architecture.empty() && architecture == 0) {
    throw InputError("--arch " + request.architecture +
                     " is not an architecture; write one like sm_90");
  }
  SymbolFilter is_wanted;
  if (!request.kernels.empty() && request.save.empty()) {
    is_wanted = [&](const std::string& symbol) { return matches_any(symbol, request.kernels); };
  }
  std::string text = listing_of(request.file, is_wanted);
  const std::string to_save = request.save.empty() ? "" : text;
  Listing listing = read_listing(std::move(text), architecture);
  warnings = listing.warnings;
  if (!listing.slip.empty()) throw InputError(request.file + ":" + listing.slip);
  if (listing.kernels.empty()) {
    throw InputError(
        fmt::format("'{}' has no instruction; give it the output of `cuobjdump -sass` or "
                    "`nvdisasm`, lines like `IADD R0, R0, R2;`, or a cubin, library or plugin",
                    request.file));
  }
  if (architecture != 0) keep_architecture(listing, architecture, request.file);
  if (!request.kernels.empty()) keep_kernels(listing, request.kernels, request.file);
  if (!request.save.empty()) deliver(request.save, to_save);
  return listing;
}

}  // namespace

void answer(const Request& request, std::vector<std::string>& warnings) {
  const Listing listing = requested_listing(request, warnings);
  std::vector<Analysis> analyses;
  for (const Kernel& kernel : listing.kernels) {
    const Analysis& analysis = analyses.emplace_back(analyse(kernel, request.model));
    for (const std::string& warning : analysis.warnings) {
      warnings.push_back(kernel.symbol.empty() ? warning : analysis.name + ": " + warning);
    }
  }
  if (!request.json.empty()) {
    std::ostringstream json;
    write_json(json, analyses, request.model, warnings);
    deliver(request.json, json.view());
  }
  if (request.json != "-" && request.save != "-") {
    std::ostringstream text;
    write_text(text, analyses, request.model, request.brief);
    print(text.view());
  }
}

}  // namespace gpuhost::sass
