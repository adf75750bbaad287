#pragma once

#include <gpuhost/results.hpp>

namespace gpuhost {

// A verified case. The buffers still hold its last run, which is cross_check's if that made one.
class Conclusion {
 public:
  virtual const CaseResult& result() const = 0;

  // Under --check the case has no time, and its output files are absent.
  virtual bool checking() const = 0;

  // True the first time in a run that it is asked with this key, even across a worker's crash.
  virtual bool first_time(const std::string& key) = 0;

  // A line for the very end of standard output, or for standard error where `-` is an output.
  virtual void print(const std::string& line) = 0;

  // Tells the user, on standard error. The same text is shown once.
  virtual void warn(const std::string& text) = 0;

 protected:
  ~Conclusion() = default;
};

}  // namespace gpuhost
