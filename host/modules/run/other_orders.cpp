#include "host/modules/run/other_orders.hpp"

#include "host/model/cases.hpp"
#include "host/model/command.hpp"
#include "host/modules/run/foreground.hpp"
#include "host/system/console.hpp"

#include <gpuhost/support/temporary_folder.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <fstream>
#include <set>

namespace gpuhost {
namespace {

using journal::Notice;
using journal::Topic;

constexpr std::size_t lines_of_output_shown = 10;
constexpr std::size_t longest_line_shown = 300;

bool was_interrupted(const ProgramOutcome& run) {
  const int signal = run.ending.signal;
  return signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP;
}

std::string last_output(const std::string& path) {
  std::deque<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line.substr(0, longest_line_shown));
    if (lines.size() > lines_of_output_shown) lines.pop_front();
  }
  std::string text = lines.empty() ? "" : "\n  the last output of that run:";
  for (const std::string& line : lines) text += "\n    " + line;
  return text;
}

// Adds a rerun's notices, and to each new failure the --order that repeats it. Returns whether
// there was such a failure.
bool merge_notices(const ProgramOutcome& again, std::uint64_t order, const std::string& output,
                   ProgramOutcome& outcome) {
  std::set<std::string> known;
  for (const Notice& notice : outcome.journal.notices) {
    known.insert(finding_key(notice.kind, notice.text));
  }
  bool has_failed = false;
  for (Notice notice : again.journal.notices) {
    if (fails_a_run(notice) || notice.topic == Topic::lack) {
      notice.text += how_to_repeat(order) + (has_failed ? "" : last_output(output));
      has_failed = true;
    } else if (!known.insert(finding_key(notice.kind, notice.text)).second) {
      continue;
    }
    outcome.journal.notices.push_back(std::move(notice));
  }
  return has_failed;
}

void give_up(const std::string& reason, ProgramOutcome& outcome) {
  outcome.journal.notices.push_back(
      {.text = "no other order of threads was tried, since " + reason, .count = 1});
}

}  // namespace

int waiting_input() {
  int bytes = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 ? bytes : 0;
}

bool has_used_up_input(const ProgramOutcome& outcome, int input_at_start) {
  const bool has_read = has_topic(outcome, Topic::input_read) || waiting_input() < input_at_start;
  return has_read && !can_replay_input();
}

void try_other_orders(std::span<const std::uint64_t> orders, const RunInOrder& run,
                      int input_at_start, ProgramOutcome& outcome) {
  if (orders.empty() || exit_status_of(outcome) != exit_verified) return;
  if (outcome.journal.kernels.empty()) return;
  if (has_used_up_input(outcome, input_at_start)) {
    return give_up("the program read a terminal or a pipe; give it a file with <", outcome);
  }

  console::inform(fmt::format(
      "running the program {} more times, quietly, with its threads in other orders; --order 0 "
      "runs it only once",
      orders.size()));
  const TemporaryFolder scratch;
  for (const std::uint64_t order : orders) {
    const std::string output = scratch / "output";
    const ProgramOutcome again = run(order, output);
    // A program may fail in any second run, say because its output file exists by then.
    const bool has_failed = exit_status_of(again) != exit_verified;
    const ProgramOutcome control =
        has_failed && !was_interrupted(again) ? run(0, scratch / "control") : again;
    if (was_interrupted(control)) {
      outcome.ending = control.ending;
      return;
    }
    if (exit_status_of(control) != exit_verified) {
      return give_up("the program fails when it is run again in the same order", outcome);
    }
    outcome.orders.push_back(order);
    if (merge_notices(again, order, output, outcome)) return;
    if (!has_failed) continue;
    return outcome.journal.notices.push_back({.topic = Topic::failure,
                                              .kind = "order-dependent",
                                              .text = "the program passed at first, but then " +
                                                      again.ending.to_string() +
                                                      how_to_repeat(order) + last_output(output),
                                              .count = 1});
  }
}

void try_unoptimised(const RunUnoptimised& run, int input_at_start, ProgramOutcome& outcome) {
  if (outcome.journal.kernels.empty() || was_interrupted(outcome)) return;
  if (has_topic(outcome, Topic::failure) || has_topic(outcome, Topic::lack)) return;
  if (has_used_up_input(outcome, input_at_start)) return;

  console::inform("running it once more, quietly, in a build with less optimisation");
  const TemporaryFolder scratch;
  const ProgramOutcome again = run(scratch / "output");
  if (was_interrupted(again)) {
    outcome.ending = again.ending;
    return;
  }
  outcome.checked_unoptimised = again.ending.status == outcome.ending.status;
  for (Notice notice : again.journal.notices) {
    if (notice.topic != Topic::failure || !counts_when_literal(notice.kind)) continue;
    notice.text += only_when_literal;
    outcome.journal.notices.push_back(std::move(notice));
  }
}

}  // namespace gpuhost
