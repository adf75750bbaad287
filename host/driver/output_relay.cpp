#include "host/driver/output_relay.hpp"

#include "host/system/console.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

namespace gpuhost {

OutputRelay::~OutputRelay() {
  if (!shows_) return;
  if (shown_ > 0 && text_[shown_ - 1] != '\n') console::relay("\n");
  if (shown_ < text_.size()) console::warn("the rest of this case's output is not shown");
}

void OutputRelay::read() {
  if (descriptor_ >= 0 && !read_available(descriptor_, text_)) descriptor_ = -1;
  const std::size_t end = std::min(text_.size(), shown_bytes);
  if (shows_ && end > shown_) console::relay(text_.substr(shown_, end - shown_));
  shown_ = end;
}

std::string OutputRelay::last_words() const {
  const std::string_view line = trim(split(trim(text_), '\n').back()).substr(0, 300);
  return line.empty() ? "" : "; its last output was: " + std::string(line);
}

}  // namespace gpuhost
