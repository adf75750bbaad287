#include "host/modules/teach/grading/grade.hpp"

#include "host/modules/report/content/plain_text.hpp"

#include <array>

namespace gpuhost {

std::string to_string(GradeStatus status) {
  constexpr std::array names{"ok",      "wrong",     "fault",       "timeout",
                             "missing", "ambiguous", "build-failed"};
  return names.at(static_cast<std::size_t>(status));
}

double Grade::seconds() const {
  double sum = 0;
  for (const CaseResult& result : cases) sum += result.seconds.median;
  return status == GradeStatus::ok ? sum : 0;
}

std::string Grade::reason() const { return one_line(message.substr(0, message.find('\n'))); }

}  // namespace gpuhost
