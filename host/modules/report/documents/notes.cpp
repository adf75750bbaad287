#include "host/modules/report/documents/notes.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cctype>
#include <optional>

namespace gpuhost {
namespace {

constexpr std::size_t largest_notes = 256 << 10;
constexpr std::size_t absent = std::string_view::npos;

std::string heading_key(std::string_view heading) {
  std::string key;
  for (const unsigned char c : heading) {
    if (c >= 0x80 || std::isalnum(c) != 0) key += static_cast<char>(std::tolower(c));
  }
  return key;
}

bool starts_with_blank(std::string_view text) { return text.find_first_of(" \t") == 0; }

// "## Why" and "## Why ##", but not "#include".
std::optional<std::string_view> marked_heading(std::string_view line) {
  const std::size_t marks = line.find_first_not_of('#');
  if (marks == 0 || marks > 6 || !starts_with_blank(line.substr(marks))) return std::nullopt;
  const std::size_t last = line.find_last_not_of('#');
  if (last > marks && line[last] == ' ') line = line.substr(0, last);
  return trim(line.substr(marks));
}

bool is_underline(std::string_view line) {
  return line.size() >= 3 &&
         (line.find_first_not_of('=') == absent || line.find_first_not_of('-') == absent);
}

struct ListItem {
  std::string_view text;
  std::size_t number = 0;  // 0 for a bullet
};

std::optional<ListItem> list_item(std::string_view line) {
  for (const std::string_view bullet : {"-", "*", "+", "\u2022"}) {
    if (line.starts_with(bullet) && starts_with_blank(line.substr(bullet.size()))) {
      return ListItem{trim(line.substr(bullet.size()))};
    }
  }
  const std::size_t digits = line.find_first_not_of("0123456789");
  if (digits == 0 || digits > 3 || (line[digits] != '.' && line[digits] != ')')) {
    return std::nullopt;
  }
  const std::size_t number = std::stoul(std::string(line.substr(0, digits)));
  if (number == 0 || !starts_with_blank(line.substr(digits + 1))) return std::nullopt;
  return ListItem{trim(line.substr(digits + 1)), number};
}

class NotesParser {
 public:
  NotesParser(std::string_view text, const std::vector<std::string>& known_headings)
      : lines_(split(text, '\n')), known_headings_(known_headings) {}

  std::vector<Section> sections() {
    for (; next_ < lines_.size(); ++next_) take(trim(lines_[next_]));
    if (sections_.front().blocks.empty()) sections_.erase(sections_.begin());
    return std::move(sections_);
  }

 private:
  void take(std::string_view line) {
    if (line.empty() || is_underline(line)) {
      open_ = nullptr;
    } else if (line.starts_with("```")) {
      take_code();
    } else if (const std::optional<std::string_view> heading = heading_in(line)) {
      sections_.push_back({std::string(*heading)});
      open_ = nullptr;
    } else if (const std::optional<ListItem> item = list_item(line)) {
      take_item(*item, line);
    } else if (open_ != nullptr) {
      // The rows of a table keep their lines; prose was only wrapped by the editor.
      (*open_ += line.starts_with('|') ? '\n' : ' ') += line;
    } else {
      open_paragraph(std::string(line));
    }
  }

  std::optional<std::string_view> heading_in(std::string_view line) const {
    if (const auto marked = marked_heading(line)) return marked;
    if (open_ != nullptr || list_item(line)) return std::nullopt;
    for (const std::string& known : known_headings_) {
      if (!line.ends_with('.') && is_same_heading(line, known)) return known;
    }
    if (next_ + 1 < lines_.size() && is_underline(trim(lines_[next_ + 1]))) return line;
    return std::nullopt;
  }

  // A list is renumbered from 1, so a number out of sequence stays in the text.
  void take_item(const ListItem& item, std::string_view line) {
    std::vector<Section::Block>& blocks = sections_.back().blocks;
    const bool numbered = item.number > 0;
    List* list = blocks.empty() ? nullptr : std::get_if<List>(&blocks.back());
    const bool continues = list != nullptr && list->numbered == numbered &&
                           (item.number <= 1 || item.number == list->items.size() + 1);
    if (!continues && item.number > 1) return open_paragraph(std::string(line));
    if (!continues) list = &std::get<List>(blocks.emplace_back(List{{}, numbered}));
    open_ = &list->items.emplace_back(item.text);
  }

  void take_code() {
    std::vector<std::string> code;
    if (const std::string_view fence = trim(lines_[next_]); fence.find("```", 3) != absent) {
      return open_paragraph(std::string(fence));
    }
    while (++next_ < lines_.size() && !trim(lines_[next_]).starts_with("```")) {
      code.emplace_back(lines_[next_]);
    }
    sections_.back().add(Paragraph{.text = join(code, "\n"), .is_code = true});
    open_ = nullptr;
  }

  void open_paragraph(std::string text) {
    Section::Block& block = sections_.back().blocks.emplace_back(Paragraph{std::move(text)});
    open_ = &std::get<Paragraph>(block).text;
  }

  std::vector<std::string_view> lines_;
  const std::vector<std::string>& known_headings_;
  std::size_t next_ = 0;
  std::vector<Section> sections_ = std::vector<Section>(1);
  std::string* open_ = nullptr;  // the paragraph or item that the next line continues
};

constexpr const char* request_for_answer =
    "Explain the measurements in your notes, under this heading.";

bool is_answer(const Section::Block& block) {
  const auto* const paragraph = std::get_if<Paragraph>(&block);
  const auto* const list = std::get_if<List>(&block);
  return (paragraph != nullptr && paragraph->is_answer) || (list != nullptr && list->is_answer);
}

}  // namespace

std::string read_notes(const std::string& path) {
  std::string text = read_text_file(path, largest_notes);
  if (text.find('\0') != absent || text.starts_with("{\\rtf") || text.starts_with("%PDF-")) {
    throw InputError("--notes " + path + " is not plain text; save it as .txt or .md");
  }
  return text;
}

std::vector<Section> parse_notes(std::string_view text,
                                 const std::vector<std::string>& known_headings) {
  // Word processors leave no-break spaces where people mean spaces.
  const std::string plain = replace_all(text, "\u00a0", " ");
  return NotesParser(plain, known_headings).sections();
}

bool is_same_heading(std::string_view a, std::string_view b) {
  const std::string key = heading_key(a);
  return !key.empty() && key == heading_key(b);
}

void leave_answers_out(Document& document) {
  for (Section& section : document.sections) {
    if (std::erase_if(section.blocks, is_answer) > 0) section.answer(request_for_answer);
  }
}

void fill_in(Section& section, std::vector<Section::Block> notes) {
  const auto is_request = [](const Section::Block& block) {
    const auto* const paragraph = std::get_if<Paragraph>(&block);
    return paragraph != nullptr && paragraph->text == request_for_answer;
  };
  if (std::erase_if(section.blocks, is_request) == 0) section.blocks.clear();
  for (Section::Block& block : notes) section.add(std::move(block));
}

}  // namespace gpuhost
