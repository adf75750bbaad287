#include "host/modules/run/outcome.hpp"

#include "host/model/command.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/remarks.hpp"
#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/terminal/explanation_text.hpp"
#include "host/modules/report/terminal/terminal.hpp"
#include "host/modules/run/kernel_table.hpp"
#include "host/system/console.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gpuhost {
namespace {

using journal::Notice;
using journal::Topic;

constexpr std::size_t most_findings_shown = 10;

// Empty if it ended well.
std::string ending_text(const ProgramOutcome& outcome) {
  if (outcome.ending.status == 0) return "";
  std::string text = "the program " + outcome.ending.to_string();
  if (has_topic(outcome, Topic::device_pointer_on_host)) {
    text +=
        ". Host code held a pointer to device memory, which only kernels can dereference; "
        "copy the data with cudaMemcpy, or allocate it with cudaMallocManaged";
  }
  return text;
}

// All that went wrong is a finding, so that every format shows each one.
void add_notice(const Notice& notice, CaseResult& result) {
  switch (notice.topic) {
    case Topic::refused_launch:
      if (notice.unnoticed == 0) {
        return result.findings.push_back({"failed-launch", notice.text, notice.count, false});
      }
      return result.findings.push_back(
          {"failed-launch",
           notice.text +
               "\n  the program never checked for this error; call cudaGetLastError() after "
               "each launch",
           notice.unnoticed});
    case Topic::fault:
      return result.findings.push_back({"fault", notice.text, notice.count});
    case Topic::lack:
      return result.findings.push_back({"unsupported", notice.text, notice.count});
    case Topic::failure:
    case Topic::note:
      if (notice.kind.empty()) return result.notes.push_back(notice.text);
      return result.findings.push_back(
          {notice.kind, notice.text, notice.count, notice.topic == Topic::failure});
    default:
      return;
  }
}

void judge(const ProgramOutcome& outcome, CaseResult& result) {
  // What --check found is the cause, and a fault its effect.
  std::vector<Notice> notices = outcome.journal.notices;
  std::stable_partition(notices.begin(), notices.end(),
                        [](const Notice& notice) { return notice.topic == Topic::failure; });
  for (const Notice& notice : notices) add_notice(notice, result);

  const std::string ending = ending_text(outcome);
  const auto failure = std::ranges::find(result.findings, true, &Finding::is_failure);
  if (failure == result.findings.end()) {
    result.message = ending;
  } else {
    result.message = failure->message;
    if (!ending.empty()) result.notes.push_back(ending);
  }
  const bool has_stopped = std::ranges::any_of(notices, [](const Notice& notice) {
    return notice.topic == Topic::fault || notice.topic == Topic::lack || notice.unnoticed > 0;
  });
  if (!result.message.empty()) result.status = Status::wrong;
  if (has_stopped || outcome.ending.signal != 0) result.status = Status::fault;
}

void show_findings(const std::vector<Finding>& findings) {
  const bool shows_all = console::verbosity() == console::Verbosity::verbose;
  for (const bool failures : {true, false}) {
    const auto say = failures ? console::warn : console::inform;
    const std::string lead = failures ? "" : "note: ";
    std::size_t count = 0;
    for (const Finding& finding : findings) {
      if (finding.is_failure != failures || (++count > most_findings_shown && !shows_all)) continue;
      say(lead + printable(finding_text({finding.kind, finding.message})) +
          (finding.count > 1 ? "\n  seen " + count_of(finding.count, "time") : ""));
    }
    if (count > most_findings_shown && !shows_all) {
      say(fmt::format("{}and {} more, which --verbose shows", lead, count - most_findings_shown));
    }
  }
}

}  // namespace

bool has_topic(const ProgramOutcome& outcome, Topic topic) {
  return std::ranges::count(outcome.journal.notices, topic, &Notice::topic) > 0;
}

bool fails_a_run(const Notice& notice) {
  return notice.topic == Topic::fault || notice.topic == Topic::failure || notice.unnoticed > 0;
}

void add_program_results(Results& results, const ProgramOutcome& outcome,
                         const std::vector<std::string>& arguments) {
  RunInfo& run = results.run;
  if (run.checked && run.device.backend == "sim") run.orders = outcome.orders;
  run.checked_unoptimised = outcome.checked_unoptimised;
  CaseResult result{.plugin = run.plugin,
                    .variant = "main",
                    .backend = run.device.backend,
                    .device = run.device.name,
                    .emulated = run.device.emulated,
                    .kernels = outcome.journal.kernels};
  if (!arguments.empty()) result.problem.set("arguments", shell_words(arguments));
  result.metrics.set("exit_status", outcome.ending.status);
  judge(outcome, result);

  double total = 0;
  for (KernelRecord& kernel : result.kernels) {
    if (run.checked) kernel.seconds = 0;
    total += kernel.seconds;
    result.estimated |= run.device.emulated && kernel.estimate.has_value();
  }
  if (result.status == Status::ok && total > 0) {
    result.seconds = {total, total, total, {total}};
    result.host_seconds = result.estimated ? 0 : outcome.seconds;
  }
  results.document = kernel_report(result, run.device);
  results.cases.push_back(std::move(result));
}

void show_program_results(const Results& results) {
  const CaseResult& result = results.cases.front();
  console::inform(printable(result.plugin + " " + launch_summary(result, results.run.device)));
  if (console::verbosity() != console::Verbosity::quiet && !result.kernels.empty()) {
    const bool is_brief = console::verbosity() != console::Verbosity::verbose;
    console::relay(table_text(kernel_table(result, is_brief), "  ",
                              std::max(0, console::terminal_width(STDERR_FILENO))));
  }
  const TerminalStyle style = TerminalStyle::of(STDERR_FILENO);
  if (results.run.explained) {
    console::relay("\n" + explanation_text(explain(results, extent_for(style)), style));
  }
  show_findings(result.findings);
  for (const std::string& note : result.notes) console::inform(printable(note));
  const bool has_failure = std::ranges::any_of(result.findings, &Finding::is_failure);
  if (!has_failure && result.status == Status::fault) console::warn(result.message);
  if (!has_failure && result.status == Status::wrong) console::inform(result.message);
  if (!results.run.checked) {
    const bool has_fault = std::ranges::count(result.findings, "fault", &Finding::kind) > 0;
    if (has_fault && results.run.device.backend == "sim") console::inform("--check may tell why");
  } else if (!has_failure && result.status == Status::ok) {
    console::inform("the check found no race and no bad access");
    console::inform("not checked: " + not_checked(results));
  }
}

int exit_status_of(const ProgramOutcome& outcome) {
  if (has_topic(outcome, Topic::lack)) return exit_machine;
  if (outcome.ending.status != 0) return outcome.ending.status;
  return std::ranges::any_of(outcome.journal.notices, fails_a_run) ? exit_failed : exit_verified;
}

}  // namespace gpuhost
