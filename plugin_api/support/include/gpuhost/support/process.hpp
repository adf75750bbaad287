#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gpuhost {

// A program to start. No shell reads the arguments.
struct Invocation {
  std::vector<std::string> arguments;  // the first is a path, or a name on PATH
  std::string folder;                  // empty: the current one
  std::vector<std::pair<std::string, std::string>> environment;  // on top of this process's
  int shared_descriptor = -1;        // the child gets it as descriptor 3
  bool merge_output = false;         // standard error goes where standard output does
  bool inherits_environment = true;  // otherwise it gets only `environment`
};

struct Ending {
  int status = 0;  // as a shell reports it: 128 plus the signal, if one ended it
  int signal = 0;

  // "exited with status 1", "was killed by SIGSEGV (Segmentation fault)"
  std::string to_string() const;
};

// A child in a process group of its own, with no standard input. The group is killed
// with this object, and the child also when the thread that started it dies.
class Process {
 public:
  explicit Process(const Invocation& invocation);  // throws MachineError
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  int out_descriptor() const { return out_; }  // both are non-blocking
  int err_descriptor() const { return err_; }

  // Once the child has ended, whatever is left of its group is killed.
  std::optional<Ending> wait_for(std::chrono::milliseconds patience);
  Ending kill();

 private:
  int id_ = -1;
  int out_ = -1;
  int err_ = -1;
  std::optional<Ending> ending_;
};

struct Finished : Ending {
  std::string out;
  std::string err;
  bool timed_out = false;
};

// Appends what a non-blocking descriptor has ready. False at its end.
bool read_available(int descriptor, std::string& into);

// Collects the output until the child ends, or kills it after `seconds` (0: never). Each stream is
// cut at 512 MiB. Safe to call from several threads.
Finished finish(Process& process, double seconds = 0);
Finished run_program(const Invocation& invocation, double seconds = 0);

// Empty where it is not set.
std::string environment_variable(const char* name);

// The path of an executable on PATH or in `folders`; empty if there is none.
std::string find_program(const std::string& name, const std::vector<std::string>& folders = {});

// The words as a shell would need them typed.
std::string shell_words(const std::vector<std::string>& words);

}  // namespace gpuhost
