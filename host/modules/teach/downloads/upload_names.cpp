#include "host/modules/teach/downloads/upload_names.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

namespace gpuhost {
namespace {

using Words = std::vector<std::string_view>;

bool is_number(std::string_view word) {
  return !word.empty() && word.size() < 19 && std::ranges::all_of(word, is_digit);
}

std::string joined(const Words& words, std::size_t first, std::size_t end) {
  return join(std::vector<std::string>(words.begin() + first, words.begin() + end), "_");
}

// "Ada Lovelace_1815_assignsubmission_file" is a folder. Without "download submissions in folders",
// each file has that before its own name.
std::optional<Upload> parse_moodle(const Words& words) {
  const std::size_t mark = std::ranges::find(words, "assignsubmission") - words.begin();
  if (mark == 0 || mark + 1 >= words.size()) return std::nullopt;
  const std::string file = joined(words, mark + 2, words.size());
  // The group of those who are in no group has no number.
  if (mark == 1 || !is_number(words[mark - 1])) {
    return Upload{joined(words, 0, mark), "", false, file};
  }
  return Upload{joined(words, 0, mark - 1), std::string(words[mark - 1]), false, file};
}

// "lovelaceada_LATE_1815_2718_kernels.cu", or "lovelaceada_1815_text.html" for typed text. Under
// anonymous grading it is "LATE_anon_Xy3Zq_2718_kernels.cu".
std::optional<Upload> parse_canvas(const Words& words) {
  for (std::size_t id = 1; id + 1 < words.size(); ++id) {
    const bool is_anonymous =
        words[id - 1] == "anon" && (id == 1 || (id == 2 && words[0] == "LATE"));
    if (!is_anonymous && !is_number(words[id])) continue;
    const std::string_view next = words[id + 1];
    const bool is_typed = id + 2 == words.size() && (next == "text.html" || next == "link.html");
    if (!is_typed && (!is_number(next) || id + 2 == words.size())) continue;

    const bool late =
        is_anonymous ? id == 2 : id > 1 && lower_case(std::string(words[id - 1])) == "late";
    return Upload{.learner = is_anonymous ? joined(words, id - 1, id + 1)
                                          : joined(words, 0, late ? id - 1 : id),
                  .id = std::string(words[id]),
                  .late = late,
                  .file = joined(words, is_typed ? id + 1 : id + 2, words.size()),
                  .number = is_typed ? 0 : std::stoull(std::string(next))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Upload> parse_upload_name(const std::string& name) {
  const Words words = split(name, '_');
  const std::optional<Upload> from_moodle = parse_moodle(words);
  return from_moodle ? from_moodle : parse_canvas(words);
}

std::string without_resubmission_count(const std::string& file) {
  const std::size_t dash = file.rfind('-');
  if (dash == std::string::npos || dash == 0) return file;
  const std::size_t end = std::min(file.find('.', dash), file.size());
  const bool is_count = is_number(std::string_view(file).substr(dash + 1, end - dash - 1));
  return is_count ? file.substr(0, dash) + file.substr(end) : file;
}

}  // namespace gpuhost
