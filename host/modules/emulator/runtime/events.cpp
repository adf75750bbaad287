#include "host/modules/emulator/runtime/events.hpp"

#include <algorithm>
#include <array>

#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

constexpr const char* recorded_in_capture =
    "the event was last recorded in a capture; pass cudaEventRecordExternal there";

// The one in which it was last recorded, if any. It refuses one that has ended.
Capture* capture_of(const Event& event) {
  require(!event.capture || event.capture->graph != nullptr, recorded_in_capture);
  return event.capture.get();
}

// Like `capturing`, but only a stream that is being captured can take a node.
std::shared_ptr<Stream> capturing_for(cudaStream_t stream, bool as_node) {
  std::shared_ptr<Stream> captured = capturing(stream);
  require(captured || !as_node, "the flag is for a stream that is being captured",
          cudaErrorIllegalState);
  return captured;
}

void stamp(Event& event) {
  if (const Turn* const turn = Turn::current()) {
    const auto lock = lock_events();
    event.clock = turn->clock;
  }
  const auto lock = lock_state();
  event.nanoseconds = event_nanoseconds();
}

void follow(const Event& event) {
  if (Turn::current() == nullptr) return;
  const auto lock = lock_events();
  Turn::current()->clock.join(event.clock);
}

}  // namespace

void record_event(cudaEvent_t event, cudaStream_t stream, bool as_node) {
  auto lock = lock_state();
  const std::shared_ptr<Event> found = handles<Event>().at(event);
  const std::shared_ptr<Stream> captured = capturing_for(stream, as_node);
  if (as_node) return enqueue(stream, cudaEventRecordNodeParams{event});
  found->capture = captured ? captured->capture : nullptr;
  if (captured) {
    found->tail = captured->tail;
    return;
  }
  lock.unlock();
  const Ticket ticket = run_in(find_stream(stream), false, [found] { stamp(*found); });
  lock.lock();
  found->ticket = ticket;
}

void wait_for_event(cudaStream_t stream, cudaEvent_t event, bool as_node) {
  auto lock = lock_state();
  const std::shared_ptr<Event> found = handles<Event>().at(event);
  const std::shared_ptr<Stream> captured = capturing_for(stream, as_node);
  if (as_node) return enqueue(stream, cudaEventWaitNodeParams{event});
  if (!found->capture) {
    if (!captured) {
      const bool is_pending = !is_done(found->ticket);
      lock.unlock();
      if (is_pending || analysing()) {
        run_in(find_stream(stream), false, [found] { follow(*found); });
      }
      return;
    }
    if (!found->nanoseconds) return;
    spoil(*captured->capture, cudaErrorStreamCaptureIsolation,
          "the event was recorded outside the capture; pass cudaEventWaitExternal");
  }

  if (captured && found->capture->graph == nullptr) captured->capture->is_spoilt = true;
  Capture& capture = *capture_of(*found);
  const std::shared_ptr<Stream> waiting = find_stream(stream);
  if (waiting == find_stream(cudaStreamLegacy)) {
    spoil(capture, cudaErrorStreamCaptureImplicit, "the default stream cannot join a capture");
  }
  if (captured && captured->capture != found->capture) {
    capture.is_spoilt = true;
    spoil(*captured->capture, cudaErrorStreamCaptureMerge, "the event belongs to another capture");
  }
  if (!captured) {
    waiting->capture = found->capture;
    capture.streams.push_back(waiting);
  }
  for (Node* const node : found->tail) {
    if (std::ranges::count(waiting->tail, node) == 0) waiting->tail.push_back(node);
  }
}

void stamp_event(cudaEvent_t event) {
  const std::shared_ptr<Event> found = handles<Event>().find(event);
  if (!found) return;
  stamp(*found);
  const auto lock = lock_state();
  found->capture = nullptr;
}

void follow_event(cudaEvent_t event) {
  if (const std::shared_ptr<Event> found = handles<Event>().find(event)) follow(*found);
}

bool await_event(cudaEvent_t event, bool blocks) {
  auto lock = lock_state();
  const std::shared_ptr<Event> found = handles<Event>().at(event);
  Capture* const capture = capture_of(*found);
  if (capture != nullptr) spoil(*capture, cudaErrorCapturedEvent, recorded_in_capture);
  refuse_during_strict_capture();
  const Ticket ticket = event->ticket;
  lock.unlock();
  if (blocks) await_ticket(ticket);
  if (!is_done(ticket)) return false;
  complete_clock(found->clock);
  return true;
}

float milliseconds_between(cudaEvent_t start, cudaEvent_t end) {
  auto lock = lock_state();
  const auto time_of = [](cudaEvent_t event) {
    require(capture_of(*handles<Event>().at(event)) == nullptr, recorded_in_capture,
            cudaErrorCapturedEvent);
    require(is_done(event->ticket), "", cudaErrorNotReady);
    require(event->nanoseconds && (event->flags & cudaEventDisableTiming) == 0,
            "an event was not recorded, or has timing disabled", cudaErrorInvalidResourceHandle);
    return *event->nanoseconds;
  };
  const long long first = time_of(start);
  const long long last = time_of(end);
  const std::array both{handles<Event>().at(start), handles<Event>().at(end)};
  lock.unlock();
  for (const auto& event : both) complete_clock(event->clock);
  return static_cast<float>(last - first) / 1e6F;
}

}  // namespace gpuhost::emulator
