#include "host/modules/teach/rosters/matching.hpp"

#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

namespace gpuhost::rosters {
namespace {

std::string with_plain_spaces(std::string_view name) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  return replace_all(replace_all(name, no_break_space, " "), "_", " ");
}

// File names lose a name's case and punctuation, so "Lovelace, Ada" must equal "lovelaceada".
std::string key_of(std::string_view name) {
  std::string key;
  for (const char c : with_plain_spaces(name)) {
    if (is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80) key += to_lower(c);
  }
  return key;
}

// One word in common is enough, since a site may show names in several forms. An anonymous folder
// has only the word "Participant", as the identifier does.
bool shares_a_word(const std::string& name, const Learner& learner) {
  const auto words_of = [](const std::string& text) {
    std::set<std::string> words;
    for (const std::string_view part : split(text, ' ')) {
      std::string word = key_of(part);
      std::erase_if(word, is_digit);
      if (!word.empty()) words.insert(word);
    }
    return words;
  };
  const std::set<std::string> known = words_of(with_plain_spaces(join(learner.aliases, " ")));
  return std::ranges::any_of(words_of(with_plain_spaces(name)),
                             [&](const std::string& word) { return known.contains(word); });
}

}  // namespace

Matcher::Matcher(const Form& form) : form_(form) {
  for (std::size_t index = 0; index < form.learners.size(); ++index) {
    const Learner& learner = form.learners[index];
    ids_[learner.id].insert(index);
    groups_[key_of(learner.group)].insert(index);
    for (const std::string& alias : learner.aliases) aliases_[key_of(alias)].insert(index);
  }
  for (Index* index : {&ids_, &aliases_, &groups_}) index->erase("");
}

Match Matcher::find(const std::string& name, const std::string& id) const {
  // Where two submissions of a download have the same name, each has its id added.
  const bool has_id_added = !id.empty() && name.ends_with("_" + id);
  const std::string own_name = name.substr(0, name.size() - (has_id_added ? id.size() + 1 : 0));

  if (const auto group = groups_.find(key_of(own_name)); group != groups_.end()) {
    return {group->second};
  }
  // An unknown id does not fall back on the name, since it suggests another assignment's export.
  if (!id.empty() && !ids_.empty()) return find_by_id(own_name, id);

  const auto found = aliases_.find(key_of(own_name));
  if (found == aliases_.end()) return {{}, "no row has that name"};
  if (found->second.size() == 1) return {found->second};
  std::vector<std::string> lines;
  for (const std::size_t index : found->second) {
    lines.push_back(std::to_string(form_.sheet.rows[form_.learners[index].row].line));
  }
  return {found->second, "lines " + list_of(lines) + " have that name"};
}

Match Matcher::find_by_id(const std::string& name, const std::string& id) const {
  const auto found = ids_.find(id);
  if (found == ids_.end()) return {{}, "no row has the number " + id};
  const Learner& learner = form_.learners[*found->second.begin()];
  if (form_.ids_need_names && !shares_a_word(name, learner)) {
    return {{},
            fmt::format("the number {} belongs to {}, which is another name", id, learner.name)};
  }
  return {found->second};
}

}  // namespace gpuhost::rosters
