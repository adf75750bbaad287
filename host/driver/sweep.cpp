#include "host/driver/sweep.hpp"

#include "host/model/backend_kind.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/system/console.hpp"
#include "host/system/stopwatch.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

CaseResult ended(CaseResult result, Status status, std::string message) {
  result.status = status;
  result.message = std::move(message);
  return result;
}

class Sweeper {
 public:
  Sweeper(Worker& worker, const RunSettings& settings, Sweep& sweep)
      : worker_(worker), settings_(settings), sweep_(sweep) {}

  void run(PlannedCase planned) {
    for (const std::uint64_t order : settings_.orders) {
      planned.order = order;
      run_once(planned);
      const char* const option = planned.values().has("order") ? "--host:order" : "--order";
      if (planned.is_repeat) merge_repeat(how_to_repeat(order, option));
      const CaseResult& result = sweep_.results.back();
      if (result.status != Status::ok || result.on_host) return;
      planned.is_repeat = true;
    }
  }

  // Runs the last case again, unless a finding explains its failure. Only a finding counts here,
  // since another build may round differently or take longer.
  void look_for_hidden_mistakes(PlannedCase planned) {
    const CaseResult& last = sweep_.results.back();
    if (last.on_host || last.status == Status::skipped || last.status == Status::timeout) return;
    if (has_failure(last)) return;
    planned.is_repeat = true;
    run_once(planned);
    CaseResult& again = sweep_.results.back();
    std::erase_if(again.findings, [](const Finding& f) { return !counts_when_literal(f.kind); });
    if (again.findings.empty()) return sweep_.results.pop_back();
    again.message = again.findings[0].message;
    merge_repeat(only_when_literal);
  }

 private:
  static bool has_failure(const CaseResult& result) {
    return std::ranges::any_of(result.findings, &Finding::is_failure);
  }

  // Of the last two results, a failure stands, or else the first with the notes that are new.
  void merge_repeat(const std::string& last_line) {
    CaseResult again = std::move(sweep_.results.back());
    sweep_.results.pop_back();
    CaseResult& result = sweep_.results.back();
    if (again.status != Status::ok) {
      for (Finding& one : again.findings) one.message += one.is_failure ? last_line : "";
      again.message += last_line;
      std::swap(result, again);
    }
    const auto key = [](const Finding& f) { return finding_key(f.kind, f.message); };
    for (const Finding& note : again.findings) {
      if (std::ranges::count(result.findings, key(note), key) == 0) result.findings.push_back(note);
    }
  }

  void run_once(const PlannedCase& planned) {
    const CaseResult& blank = planned.result;
    if (blank.status == Status::skipped) return sweep_.results.push_back(blank);
    if (failed_setup_ && failed_setup_->problem == blank.problem) {
      return sweep_.results.push_back(ended(blank, failed_setup_->status, failed_setup_->message));
    }
    try {
      accept(ask({settings_, planned, sweep_.keys_seen}));
    } catch (const WorkerLost& lost) {
      sweep_.results.push_back(ended(blank, lost.status, lost.what()));
      if (lost.status == Status::timeout && blank.backend == "cpu" && !blank.on_host &&
          lost.stage == Stage::launch) {
        sweep_.results.back().message +=
            ". On the CPU, blocks start in ascending order, a few at a time, and a thread gives "
            "way only at a barrier, a warp function, an atomic or __nanosleep; so a wait for a "
            "later block, or a volatile poll for a later thread, never ends";
      }
      if (lost.stage == Stage::setup) failed_setup_ = sweep_.results.back();
    }
  }

  CaseOutcome ask(const CaseQuestion& question) {
    const std::string& tool = backend_kind(settings_.backend).checking_tool;
    if (!settings_.device.checking || tool.empty() || question.planned.result.on_host) {
      return worker_.ask(question, settings_.timeout);
    }
    if (settings_.exclusive) worker_.stop();  // it holds the GPU
    return load_module<CheckingTool>(tool).check(question);
  }

  void accept(CaseOutcome outcome) {
    if (outcome.spoils_process) worker_.stop();
    sweep_.results.push_back(std::move(outcome.result));
    sweep_.keys_seen = std::move(outcome.keys_seen);
    for (std::string& line : outcome.lines) sweep_.closing_lines.push_back(std::move(line));
    for (const std::string& warning : outcome.warnings) {
      if (sweep_.warnings_shown.insert(warning).second) console::warn(warning);
    }
    if (!outcome.input_error.empty()) throw InputError(outcome.input_error);
  }

  Worker& worker_;
  const RunSettings& settings_;
  Sweep& sweep_;
  std::optional<CaseResult> failed_setup_;  // it would fail alike for the problem's other cases
};

}  // namespace

void until_stopped(Sweep& sweep, const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    sweep.is_cut_short = true;  // what is finished is kept
  } catch (const std::exception&) {
    sweep.error = std::current_exception();
    sweep.is_cut_short = true;
  }
  console::progress("");
}

void run_cases(Sweep& sweep, Worker& worker, const RunSettings& settings,
               const std::vector<PlannedCase>& cases, bool gives_up_after_timeout) {
  Sweeper sweeper(worker, settings, sweep);
  Worker literal_worker;
  RunSettings literal_settings = settings;
  literal_settings.library = settings.literal_library;
  Sweeper literal_sweeper(literal_worker, literal_settings, sweep);
  std::set<std::string> given_up;
  until_stopped(sweep, [&] {
    for (const PlannedCase& planned : cases) {
      const CaseResult& blank = planned.result;
      if (given_up.contains(blank.variant)) {
        sweep.results.push_back(ended(blank, Status::skipped, "an earlier case of it timed out"));
        continue;
      }
      const std::string count = fmt::format("{}/{}", sweep.results.size() + 1, sweep.planned);
      const std::string label =
          fmt::format("[{}] {}/{} {}", sweep.stage.empty() ? count : sweep.stage, blank.plugin,
                      blank.variant, blank.parameters().to_string());
      console::progress(label);
      const Stopwatch stopwatch;
      sweeper.run(planned);
      if (!settings.literal_library.empty()) literal_sweeper.look_for_hidden_mistakes(planned);
      const Status status = sweep.results.back().status;
      console::detail(fmt::format("{}: {} after {}", label, to_string(status),
                                  format_seconds(stopwatch.seconds())));
      if (gives_up_after_timeout && status == Status::timeout) given_up.insert(blank.variant);
    }
  });
}

}  // namespace gpuhost
