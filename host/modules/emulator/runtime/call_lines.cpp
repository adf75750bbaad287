#include "host/modules/emulator/runtime/call_lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

using CallStack = std::vector<const void*>;  // return addresses, the innermost first

// A mark is a stack's number between these two.
constexpr char mark_start = '\x02';
constexpr char mark_end = '\x03';

struct CallStacks {
  struct Known {
    const CallStack* stack;
    std::string line;  // empty until someone asks
  };

  std::mutex mutex;
  std::map<CallStack, std::size_t> numbers;
  std::vector<Known> known;
};

constexpr std::size_t no_chevrons = SIZE_MAX;
thread_local std::size_t chevron_stack = no_chevrons;

bool is_library_file(const std::string& name) {
  constexpr std::array starts{"libgpuhost_", "libcudart.", "libcublas", "libcurand.",
                              "libc.so",     "libc-",      "libstdc++", "libpthread"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

struct Question {
  CodeLine* answer;
  std::uintptr_t offset;
};

// addr2line prints each address and then its lines, from the innermost inlined function outward.
// The first one in the user's own code is the one to show.
void ask_addr2line(const std::string& file, const std::vector<Question>& questions) {
  const std::string program = find_program("addr2line");
  Invocation invocation{{program, "--addresses", "--inlines", "-e", file}};
  for (const auto& [answer, offset] : questions) {
    invocation.arguments.push_back(fmt::format("{:#x}", offset));
    *answer = {fmt::format("{}+{:#x}{}", without_folder(file), offset,
                           program.empty() ? " (install binutils for the line)" : ""),
               false, true};
  }
  if (program.empty()) return;
  const Finished finished = run_program(invocation, 30);

  std::size_t next = 0;
  CodeLine* open = nullptr;
  for (const std::string_view line : split(finished.out, '\n')) {
    if (line.starts_with("0x") && next < questions.size()) {
      open = questions[next++].answer;
    } else if (open != nullptr && !line.empty() && !line.starts_with("??") &&
               !line.ends_with(":?")) {
      *open = {std::string(line.substr(0, line.rfind(" (discriminator"))), true,
               !is_library_header(line)};
      if (open->is_users) open = nullptr;
    }
  }
}

CallStack present_stack() {
  std::array<void*, 64> frames{};  // Thrust's calls lie deep
  const int depth = backtrace(frames.data(), frames.size());
  // The first frame is this function, or ASan's wrapper of backtrace, which looks like a user's
  // code.
  CallStack stack(frames.begin() + (depth > 0 ? 1 : 0), frames.begin() + depth);
  return stack;
}

std::size_t number_of_stack(CallStack stack) {
  auto& stacks = the<CallStacks>();
  const std::lock_guard lock(stacks.mutex);
  const auto [entry, is_new] = stacks.numbers.try_emplace(std::move(stack), stacks.known.size());
  if (is_new) stacks.known.push_back({&entry->first, ""});
  return entry->second;
}

std::string mark_for(std::size_t number) { return mark_start + std::to_string(number) + mark_end; }

struct Mark {
  std::size_t start;
  std::size_t length;
  std::size_t stack;
};

std::optional<Mark> find_mark(const std::string& text, std::size_t from) {
  for (std::size_t at = from; (at = text.find(mark_start, at)) != text.npos; ++at) {
    const std::size_t end = text.find_first_not_of("0123456789", at + 1);
    if (end == text.npos || end == at + 1 || end - at > 10 || text[end] != mark_end) continue;
    return Mark{at, end + 1 - at, std::stoul(text.substr(at + 1, end - at))};
  }
  return std::nullopt;
}

std::string line_of_stack(std::size_t number) {
  auto& stacks = the<CallStacks>();
  const std::lock_guard lock(stacks.mutex);
  if (number >= stacks.known.size()) return "";
  auto& [stack, line] = stacks.known[number];
  if (!line.empty()) return line;
  const std::vector<CodeLine> lines = code_lines(*stack);
  auto found = std::ranges::find_if(
      lines, [](const CodeLine& frame) { return frame.is_users && frame.is_known; });
  if (found == lines.end()) found = std::ranges::find_if(lines, &CodeLine::is_users);
  return line = found != lines.end() ? found->text : "an unknown place";
}

}  // namespace

std::string call_line() {
  return mark_for(chevron_stack != no_chevrons ? chevron_stack : number_of_stack(present_stack()));
}

std::string fault_line(std::uintptr_t instruction) {
  CallStack stack = present_stack();
  const auto* const start = reinterpret_cast<const char*>(instruction);
  stack.erase(stack.begin(), std::ranges::find(stack, start));
  stack.resize(std::max<std::size_t>(stack.size(), 1));
  stack[0] = start + 1;  // as if it were a return address
  return mark_for(number_of_stack(std::move(stack)));
}

std::string with_call_lines(std::string text) {
  for (auto mark = find_mark(text, 0); mark; mark = find_mark(text, mark->start + 1)) {
    text.replace(mark->start, mark->length, without_folder(line_of_stack(mark->stack)));
  }
  return text;
}

std::string origin_of_call(const std::string& text) {
  const std::optional<Mark> mark = find_mark(text, 0);
  return mark ? line_of_stack(mark->stack) : "";
}

bool is_library_header(std::string_view path) {
  // Only places where packages are installed, since a user's own folder may be called `thrust`.
  constexpr std::array parts{"/usr/include/",     "/include/c++/",    "/usr/local/cuda",
                             "/opt/cuda/",        "/bin/../include/", "-linux/include/",
                             "-packages/nvidia/", "/include/cccl/",   "/include/gpuhost/",
                             "/gpuhost_cpu/",     ".stub.c:"};
  return std::ranges::any_of(parts, [&](const char* part) { return path.find(part) != path.npos; });
}

std::string without_folder(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

void begin_chevrons() {
  if (analysing()) chevron_stack = number_of_stack(present_stack());
}

void end_chevrons() { chevron_stack = no_chevrons; }

std::vector<CodeLine> code_lines(std::span<const void* const> addresses) {
  std::vector<CodeLine> lines(addresses.size(), {"an unknown place"});
  std::map<std::string, std::vector<Question>> by_file;
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    Dl_info info{};
    link_map* image = nullptr;
    if (dladdr1(addresses[i], &info, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP) == 0) {
      continue;
    }
    // For the program itself that name is argv[0], which need not lead to it.
    const std::string file = *image->l_name == 0
                                 ? std::filesystem::read_symlink("/proc/self/exe").string()
                                 : info.dli_fname;
    if (is_library_file(without_folder(file))) continue;
    // One byte back is the call itself.
    by_file[file].push_back(
        {&lines[i], reinterpret_cast<std::uintptr_t>(addresses[i]) - image->l_addr - 1});
  }
  for (const auto& [file, questions] : by_file) ask_addr2line(file, questions);
  return lines;
}

}  // namespace gpuhost::emulator
