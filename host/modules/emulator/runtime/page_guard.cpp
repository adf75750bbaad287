#include "host/modules/emulator/runtime/page_guard.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "host/modules/emulator/runtime/call_lines.hpp"
#include "host/modules/emulator/runtime/engine.hpp"
#include "host/modules/emulator/runtime/host_events.hpp"
#include "host/modules/emulator/runtime/state.hpp"
#include "host/modules/emulator/runtime/witness.hpp"

namespace gpuhost::emulator {
namespace {

constexpr int open_page = PROT_READ | PROT_WRITE;

// After so many accesses through device pointers, the next one crashes as it would beside a GPU.
constexpr int most_device_accesses = 4096;

// The state of the thread that has faulted.
struct Interrupted {
  mcontext_t& machine;

#ifdef __x86_64__
  auto registers() const { return std::span(machine.gregs, REG_RIP); }
  std::uintptr_t instruction() const { return machine.gregs[REG_RIP]; }
  bool writes() const { return (machine.gregs[REG_ERR] & 2) != 0; }
#else
  auto registers() const { return std::span(machine.regs); }
  std::uintptr_t instruction() const { return machine.pc; }
  // Bit 6 of the syndrome tells, which is in one of the records after the registers.
  bool writes() const {
    const unsigned char* at = machine.__reserved;
    for (;;) {
      const auto* const head = reinterpret_cast<const std::uint32_t*>(at);
      if (head[0] == 0 || head[1] == 0) return false;
      if (head[0] == 0x45535201) return (head[2] & 1 << 6) != 0;
      at += head[1];
    }
  }
#endif
};

bool protect(const char* start, std::size_t bytes, int protection) {
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(start) % getpagesize();
  return mprotect(const_cast<char*>(start) - skipped, bytes + skipped, protection) == 0;
}

struct PageGuard {
  struct sigaction earlier[2]{};  // for SIGSEGV and SIGBUS
  std::vector<std::span<const char>> closed;

  // The processor does not tell where a device pointer has led. So `device_bit` is taken out of the
  // registers and their regions are closed, and the instruction faults once more, with an address.
  struct Suspect {
    std::size_t index;  // of the register
    const Region* region;
  };
  std::vector<Suspect> suspects;
  std::unique_lock<std::recursive_mutex> between_faults;
  int device_accesses = 0;

  void protect_suspects(int protection) const {
    for (const Suspect& suspect : suspects) {
      protect(suspect.region->start - Regions::margin,
              suspect.region->layout.bytes + 2 * Regions::margin, protection);
    }
  }

  bool strip_device_pointers(Interrupted thread) {
    if (device_accesses >= most_device_accesses) return false;
    for (std::size_t i = 0; i < thread.registers().size(); ++i) {
      auto& value = thread.registers()[i];
      if (static_cast<std::uint64_t>(value) / device_bit != 1) continue;
      const Region* const region = device_regions->find(reinterpret_cast<const void*>(value));
      if (region == nullptr || region->freed) continue;
      suspects.push_back({i, region});
      value -= device_bit;
    }
    if (suspects.empty()) return false;
    protect_suspects(PROT_NONE);
    between_faults = lock_events();
    return true;
  }

  bool finish_device_access(const Place& place, Interrupted thread) {
    protect_suspects(open_page);
    between_faults = {};
    bool is_explained = false;
    for (const Suspect& suspect : std::exchange(suspects, {})) {
      is_explained |= suspect.region == place.region;
      if (suspect.region != place.region) thread.registers()[suspect.index] += device_bit;
    }
    device_accesses = is_explained ? device_accesses + 1 : most_device_accesses;
    return is_explained;
  }
};

bool is_shared_with_host(const Place& place) {
  return place.region != nullptr && !place.region->freed &&
         place.region->layout.space == Space::managed && Regions::is_mapped(place, 1);
}

void open_pages(const Place& place, std::size_t bytes) {
  // This fails if it would split the process's memory into too many mappings.
  if (!protect(static_cast<const char*>(place.address), bytes, open_page)) open_all_pages();
}

// False if the fault is a real one.
bool take_fault(const siginfo_t& info, Interrupted thread) {
  auto lock = lock_events();
  auto& guard = the<PageGuard>();
  const Place place = device_regions->locate(info.si_addr, 1);
  const bool is_device_access = !guard.suspects.empty();
  if (is_device_access) {
    if (!guard.finish_device_access(place, thread)) return false;
  } else if (info.si_signo == SIGSEGV && info.si_code == SEGV_ACCERR &&
             is_shared_with_host(place) &&
             info.si_addr != reinterpret_cast<void*>(thread.instruction())) {
    open_pages(place, 1);
  } else {
    return guard.strip_device_pointers(thread);
  }
  announce_on_host<&HostAnalysis::trap>(place, 1,
                                        thread.writes() ? AccessKind::write : AccessKind::read,
                                        fault_line(thread.instruction()));
  const bool may_crash_soon = is_device_access && guard.device_accesses == 1;
  lock.unlock();
  if (may_crash_soon) tell_findings();
  return true;
}

// The fault comes from the program's own code and not from within malloc, so this may allocate.
void on_fault(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  const bool was_sent = info->si_code <= 0;
  if (was_sent || !take_fault(*info, {static_cast<ucontext_t*>(context)->uc_mcontext})) {
    // The handler from before gets the fault when it recurs.
    sigaction(signal, &the<PageGuard>().earlier[signal == SIGBUS ? 1 : 0], nullptr);
    if (was_sent) raise(signal);
  }
  errno = error;
}

// A program may have installed a handler of its own.
bool handles_faults() {
  struct sigaction action {};
  return sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_sigaction == on_fault;
}

}  // namespace

void start_page_guard() {
  if (!engine().plays_a_gpu()) return;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &the<PageGuard>().earlier[0]);
  // A device pointer raises this one instead, if the compiler has put it in x86's register rbp.
  sigaction(SIGBUS, &action, &the<PageGuard>().earlier[1]);
  divert_system_calls();
}

void close_pages(const Region& region, std::size_t first, std::size_t end, bool against_reads) {
  if (first >= end || !handles_faults()) return;
  divert_system_calls();
  the<PageGuard>().closed.emplace_back(region.start + first, end - first);
  protect(region.start + first, end - first, against_reads ? PROT_NONE : PROT_READ);
}

void open_all_pages() {
  for (const std::span<const char> bytes : std::exchange(the<PageGuard>().closed, {})) {
    protect(bytes.data(), bytes.size(), open_page);
  }
}

void trap_system_call(const void* start, std::size_t bytes, AccessKind kind) {
  if (bytes == 0 || device_regions == nullptr) return;
  if (storage_of(start) != start || device_regions->find(start) == nullptr) return;
  const auto lock = lock_events();
  const Place place = device_regions->locate(start, 1);
  if (!place.is_inside || !is_shared_with_host(place)) return;
  bytes = std::min<std::size_t>(bytes, place.region->layout.bytes - place.offset);
  open_pages(place, bytes);
  announce_on_host<&HostAnalysis::trap>(place, bytes, kind, call_line());
}

}  // namespace gpuhost::emulator
