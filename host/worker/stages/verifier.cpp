#include "host/worker/stages/verifier.hpp"

#include "host/model/cases.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <chrono>
#include <thread>

namespace gpuhost {
namespace {

// Zeroing an output for a trial of `verify` takes a copy of it on the host.
constexpr std::size_t most_bytes_to_zero = 256 << 20;

void let_late_work_end() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

template <class Checksums>
const GuardedBuffer* changed_result(const Checksums& before, const Checksums& after) {
  for (const auto& [buffer, checksum] : before) {
    const auto later = after.find(buffer);
    if (buffer->may_be_result() && later != after.end() && later->second != checksum) return buffer;
  }
  return nullptr;
}

}  // namespace

Verifier::Verifier(const CaseParts& parts, Launcher& launcher)
    : parts_(parts),
      buffers_(parts.allocation.buffers()),
      launcher_(launcher),
      judge_(parts.launch, buffers_, parts.result,
             parts.backend.is_asynchronous() && !parts.settings.device.checking) {
  judge_.on_run = [this](const std::string& inputs) { run_trial(inputs); };
}

// Of all that `verify` depends on. None under --check, where they would read unwritten memory.
Verifier::Checksums Verifier::checksums() const {
  Checksums sums;
  if (parts_.settings.device.checking) return sums;
  for (const auto& buffer : buffers_) {
    const bool matters = last_verified_run_ == 0
                             ? buffer->may_be_result()
                             : judge_.looked_at(*buffer) && !buffer->is_constant();
    if (matters) sums[buffer.get()] = buffer->checksum();
  }
  return sums;
}

void Verifier::verify_first_run() {
  const Checksums at_return = checksums();
  parts_.enter(Stage::verify);
  verify(at_return);
  judge_.check_surroundings();
  stop_if_failed();
}

// Outputs with the same bits as some that passed need no second look.
void Verifier::verify_if_changed() {
  const Checksums at_return = checksums();
  if (at_return.empty() || !passed_.contains(at_return)) verify(at_return);
}

void Verifier::verify_last_run() {
  if (launcher_.runs() == 1) return;
  if (last_verified_run_ != launcher_.runs()) verify({});
  judge_.check_surroundings();
  stop_if_failed();
}

void Verifier::verify(const Checksums& at_return) {
  judge_.begin_round();
  parts_.variant.verify(parts_.exercise, judge_);
  judge_.end_round();
  judge_.require_coverage();
  last_verified_run_ = launcher_.runs();
  if (judge_.failed()) {
    if (last_verified_run_ > 1) {
      judge_.explain(fmt::format("passed at first, but not in run {}", last_verified_run_));
    }
    if (launcher_.left_thread()) judge_.explain("a thread that `launch` started has not ended");
    judge_.check_surroundings();
  }
  if (!at_return.empty() && !writes_results_) {
    if (judge_.failed()) let_late_work_end();
    const Checksums now = checksums();
    require_finished_work(at_return, now);
    if (!writes_results_) passed_.insert(now);
  }
  stop_if_failed();
}

// A pool's thread was there before `launch`, so only its work gives it away.
void Verifier::require_finished_work(const Checksums& at_return, const Checksums& now) {
  const GuardedBuffer* const changed = changed_result(at_return, now);
  if (changed == nullptr) return;
  writes_results_ = verify_writes_results();
  if (writes_results_) return;
  throw CaseFailed{Status::fault,
                   "'" + changed->shape.name +
                       "' changed after `launch` had returned: another host thread was still at "
                       "work, so it cannot be timed; wait for that thread in `launch`"};
}

// Several times, since an output may happen to be sorted already.
bool Verifier::verify_writes_results() {
  for (int attempt = 0; attempt < 3; ++attempt) {
    launcher_.launch(&Backend::run);
    let_late_work_end();
    const Checksums before = checksums();
    passes_unrecorded();
    if (changed_result(before, checksums()) == nullptr) continue;
    launcher_.launch(&Backend::run);  // for the next `verify` to start from
    return true;
  }
  return false;
}

bool Verifier::passes_unrecorded() {
  const OutputRedirect silence(OutputRedirect::To::nowhere);
  CaseResult discarded;
  Judge judge(parts_.launch, buffers_, discarded, false);
  try {
    parts_.variant.verify(parts_.exercise, judge);
  } catch (...) {
    return false;
  }
  return !judge.failed();
}

bool Verifier::passes_with_zeros_from(std::size_t first_buffer) {
  if (first_buffer == buffers_.size()) return passes_unrecorded();
  GuardedBuffer& buffer = *buffers_[first_buffer];
  bool passes = false;
  const auto go_on = [&] { passes = passes_with_zeros_from(first_buffer + 1); };
  buffer.may_be_result() && judge_.looked_at(buffer) ? buffer.while_zeroed(go_on) : go_on();
  return passes;
}

void Verifier::try_verify_on_zeros() {
  const GuardedBuffer* not_zero = nullptr;
  std::size_t bytes = 0;
  for (const auto& buffer : buffers_) {
    if (buffer->may_be_result() && judge_.looked_at(*buffer)) bytes += buffer->shape.bytes();
    const Reading* const reading = judge_.reading_of(*buffer);
    if (reading == nullptr) continue;
    if (!reading->is_all_zeros()) {
      if (not_zero == nullptr) not_zero = buffer.get();
    } else if (buffer->shape.type.scalar == detail::ElementType::Scalar::real &&
               buffer->shape.count > 1) {
      judge_.note("what `verify` read of '" + buffer->shape.name +
                  "' is all zeros; unless that is right, its tolerance is too wide");
    }
  }
  if (not_zero == nullptr || bytes > most_bytes_to_zero) return;
  parts_.enter(Stage::verify_on_zeros);
  if (passes_with_zeros_from(0)) judge_.discount(*not_zero);
}

void Verifier::cross_check() {
  parts_.allocation.allow_writes();
  judge_.begin_round();
  parts_.variant.cross_check(parts_.exercise, judge_);
  judge_.end_round();
  if (!trial_inputs_.empty()) judge_.explain("with " + trial_inputs_);
  launcher_.drain();
  judge_.require_substance();
  stop_if_failed();
}

void Verifier::run_trial(const std::string& inputs) {
  judge_.end_round();
  if (judge_.failed()) return;
  trial_inputs_ = inputs;
  try {
    launcher_.drain();
    parts_.allocation.settle();
    launcher_.launch(&Backend::run);
  } catch (CaseFailed& fault) {
    fault.message = "with " + inputs + ": " + fault.message;
    throw;
  }
  judge_.check_surroundings();
  judge_.begin_round();
}

void Verifier::require_techniques() const {
  std::vector<std::string> missed;
  for (const Technique& technique : parts_.result.techniques) {
    if (technique.state == Technique::State::missed) missed.push_back("'" + technique.name + "'");
  }
  if (missed.empty()) return;
  const char* hint =
      parts_.settings.device.explaining ? "" : "; --explain shows what the kernels do";
  throw CaseFailed{Status::wrong, result_is_right + list_of(missed) + hint};
}

void Verifier::stop_if_failed() {
  if (judge_.failed()) throw CaseFailed{Status::wrong, judge_.failure()};
}

}  // namespace gpuhost
