#include <gpuhost/support/process.hpp>

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

namespace gpuhost {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

std::vector<std::string> environment_of(const Invocation& invocation) {
  std::vector<std::string> settings;
  for (char** setting = environ; invocation.inherits_environment && *setting != nullptr;
       ++setting) {
    settings.emplace_back(*setting);
  }
  for (const auto& [name, value] : invocation.environment) {
    const std::string start = name + "=";
    std::erase_if(settings, [&](const std::string& s) { return s.starts_with(start); });
    settings.push_back(start + value);
  }
  return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw MachineError(std::string("cannot make a pipe: ") + std::strerror(errno));
  }
  return ends;
}

// Between fork and exec, so it allocates nothing.
bool prepare_child(const Invocation& invocation, pid_t parent, int out, int err) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  signal(SIGPIPE, SIG_DFL);
  dup2(out, STDOUT_FILENO);
  dup2(invocation.merge_output ? out : err, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (invocation.shared_descriptor >= 0) {
    dup2(invocation.shared_descriptor, 3);
    fcntl(3, F_SETFD, 0);
  }
  return invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0;
}

// The signals that end a process by default. glibc can name them only from 2.32 on.
std::string signal_name(int signal) {
#define NAMED(name) \
  std::pair { name, #name }
  constexpr std::array names{NAMED(SIGHUP),  NAMED(SIGINT),    NAMED(SIGQUIT), NAMED(SIGILL),
                             NAMED(SIGTRAP), NAMED(SIGABRT),   NAMED(SIGBUS),  NAMED(SIGFPE),
                             NAMED(SIGKILL), NAMED(SIGUSR1),   NAMED(SIGSEGV), NAMED(SIGUSR2),
                             NAMED(SIGPIPE), NAMED(SIGALRM),   NAMED(SIGTERM), NAMED(SIGXCPU),
                             NAMED(SIGXFSZ), NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGPOLL),
                             NAMED(SIGPWR),  NAMED(SIGSYS)};
#undef NAMED
  for (const auto& [number, name] : names) {
    if (number == signal) return name;
  }
  return "signal " + std::to_string(signal);
}

}  // namespace

std::string Ending::to_string() const {
  if (signal == 0) return "exited with status " + std::to_string(status);
  return "was killed by " + signal_name(signal) + " (" + strsignal(signal) + ")";
}

Process::Process(const Invocation& invocation) {
  std::vector<std::string> words = invocation.arguments;
  std::vector<std::string> settings = environment_of(invocation);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(settings);
  const auto out = make_pipe();
  const auto err = make_pipe();
  const auto failure = make_pipe();  // closed by a successful exec

  const pid_t parent = getpid();
  id_ = fork();
  int cause = id_ < 0 ? errno : 0;
  if (id_ == 0) {
    const int report = fcntl(failure[1], F_DUPFD_CLOEXEC, 4);
    if (prepare_child(invocation, parent, out[1], err[1])) {
      execvpe(argv[0], argv.data(), envp.data());
    }
    cause = errno;
    _exit(write(report, &cause, sizeof cause) > 0 ? 127 : 126);
  }
  for (const int end : {out[1], err[1], failure[1]}) close(end);
  while (read(failure[0], &cause, sizeof cause) < 0 && errno == EINTR) continue;
  close(failure[0]);
  out_ = out[0];
  err_ = err[0];
  if (cause != 0) {
    if (id_ > 0) kill();
    for (const int end : {out_, err_}) close(end);
    throw MachineError("cannot start " + words[0] + ": " + std::strerror(cause));
  }
  for (const int end : {out_, err_}) fcntl(end, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  kill();
  close(out_);
  close(err_);
}

std::optional<Ending> Process::wait_for(milliseconds patience) {
  const auto deadline = Clock::now() + patience;
  while (!ending_) {
    // The child is left unreaped, so that its id still names its own group when that is killed.
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == id_) return kill();
    if (Clock::now() >= deadline) break;
    std::this_thread::sleep_for(milliseconds(1));
  }
  return ending_;
}

Ending Process::kill() {
  if (ending_) return *ending_;
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);  // in case it has left its group
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  ending_ = WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)}
                                : Ending{WEXITSTATUS(status), 0};
  return *ending_;
}

bool read_available(int descriptor, std::string& into) {
  std::array<char, 1 << 16> chunk;
  // Bounded, so that a writer that never pauses cannot keep the caller from its deadline.
  for (int chunks = 0; chunks < 16; ++chunks) {
    const ssize_t got = read(descriptor, chunk.data(), chunk.size());
    if (got <= 0) return got < 0 && (errno == EAGAIN || errno == EINTR);
    into.append(chunk.data(), static_cast<std::size_t>(got));
  }
  return true;
}

Finished finish(Process& process, double seconds) {
  constexpr std::size_t most_kept = std::size_t{512} << 20;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  Finished finished;
  std::array<pollfd, 2> streams{
      {{process.out_descriptor(), POLLIN, 0}, {process.err_descriptor(), POLLIN, 0}}};
  std::optional<Ending> ending;
  while (!ending) {
    const bool are_closed = streams[0].fd < 0 && streams[1].fd < 0;
    if (!are_closed) poll(streams.data(), streams.size(), 20);
    ending = process.wait_for(milliseconds(are_closed ? 20 : 0));
    if (!ending && seconds > 0 && Clock::now() > deadline) {
      finished.timed_out = true;
      ending = process.kill();
    }
    for (pollfd& stream : streams) {
      std::string& text = &stream == streams.data() ? finished.out : finished.err;
      if (stream.fd >= 0 && !read_available(stream.fd, text)) stream.fd = -1;
      if (text.size() > most_kept) text.resize(most_kept);
    }
  }
  static_cast<Ending&>(finished) = *ending;
  return finished;
}

Finished run_program(const Invocation& invocation, double seconds) {
  Process process(invocation);
  return finish(process, seconds);
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string find_program(const std::string& name, const std::vector<std::string>& folders) {
  const std::string path = environment_variable("PATH");
  std::vector<std::string_view> places = split(path, ':');
  places.insert(places.end(), folders.begin(), folders.end());
  for (const std::string_view place : places) {
    std::string candidate = std::string(place) + "/" + name;
    std::error_code ignored;
    if (!place.empty() && std::filesystem::is_regular_file(candidate, ignored) &&
        access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return "";
}

std::string shell_words(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("-_./:,=+@%^", c) != nullptr;
  };
  std::vector<std::string> typed = words;
  for (std::string& word : typed) {
    if (!word.empty() && std::ranges::all_of(word, is_plain)) continue;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    word = quoted + "'";
  }
  return join(typed, " ");
}

}  // namespace gpuhost
