// Where analyses report. Repeats of a defect at the same lines are folded into one finding.
#pragma once

#include <gpuhost/results.hpp>

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "host/modules/emulator/runtime/analysis.hpp"

namespace gpuhost::emulator {

// A kind of finding. Each analysis defines its own, as constants.
struct Defect {
  enum class Weight {
    note,  // fails nothing
    failure,
    cause,    // a failure that explains the symptoms at its sites, and those of its own name
    symptom,  // a failure that is left out where a cause explains it
  };

  const char* name;  // as the results have it
  Weight weight = Weight::failure;
};

inline constexpr Site no_site{~0U};

// A key for the array behind a region: all blocks' copies of a __shared__ array have the same one.
// Only compare it, since the region may have been freed.
inline const void* identity_of(const Region* region) {
  return region != nullptr && region->original != nullptr ? region->original : region;
}

class Findings {
 public:
  struct Key {
    const Defect* defect;
    const void* region = nullptr;  // see `identity_of`
    Site first_site = no_site;
    Site second_site = no_site;

    auto operator<=>(const Key&) const = default;
  };

  // One line of a finding: "`what` at file.cu:12 `who`".
  struct Step {
    std::string what;
    Site site = no_site;
    std::string who;
  };

  struct Text {
    std::string headline;
    std::vector<Step> steps;
    std::string fix;
  };

  explicit Findings(Sites& sites) : sites_(sites) {}

  // `write` makes the text, and is called only for the first of its key.
  template <class Write>
  void add(const Key& key, Write write, std::size_t count = 1) {
    const auto [known, is_new] = index_.try_emplace(key, entries_.size());
    if (is_new) entries_.push_back({key, write(), call_});
    entries_[known->second].count += count;
  }

  // "read of x[7] in global memory, which `problem`, in kernel k", and the thread that did it.
  void add_touch(const Defect& defect, const Block& block, const Request& request,
                 const Touch& touch, const std::string& problem, const std::string& fix);

  // For advice that needs the rest of the launch. A finding that has some already keeps it.
  void advise(const Key& key, const std::string& fix);

  // The user's call that started the present work; see call_lines.hpp. It is shown for a finding
  // in a library's kernel, whose own lines mean little to the user.
  void set_call(std::string line) { call_ = std::move(line); }

  // "file.cu:12", for a headline. A step's line costs less, since those are looked up together.
  std::string line_of(Site site) { return sites_.lines({&site, 1}).at(0); }
  std::vector<std::string> lines_of(const std::vector<Site>& sites) { return sites_.lines(sites); }

  // Failures first, each in the order found. Leaves none behind.
  std::vector<Finding> take();

 private:
  struct Entry {
    Key key;
    Text text;
    std::string call;
    std::size_t count = 0;
  };

  bool is_explained(const Key& symptom) const;
  std::map<Site, std::string> look_up_lines();
  std::string message_of(const Entry& entry, const std::map<Site, std::string>& lines);

  Sites& sites_;
  std::string call_;
  std::map<Key, std::size_t> index_;
  std::vector<Entry> entries_;
  std::map<std::string, std::string> sources_;  // the text of the lines that have been shown
};

// For host code that has followed a pointer to device memory, where `step` says.
inline constexpr Defect device_pointer{"device-pointer"};
Findings::Text device_pointer_text(const Place& place, const char* verb, Findings::Step step);

// Like `describe`, but where that gives only bytes, this starts with the index that the kernel
// probably used: "element 32 (byte 128) of tile in shared memory". It names any size but 4 bytes.
std::string describe_element(const Place& place, std::ptrdiff_t bytes);

// How most headlines end.
std::string in_kernel(const Grid& grid);

// "read at file.cu:12 by block 3, thread 7"
inline Findings::Step step_of(AccessKind kind, Site site, const Block& block, unsigned thread) {
  return {name_of(kind), site, "by " + block.who(thread)};
}

}  // namespace gpuhost::emulator
