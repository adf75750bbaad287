// Decides what a submission may read, and puts the rules in force for this process's compilers and
// for its runs. host/modules/confine enforces them.
#pragma once

#include "host/modules/teach/grading/assignment.hpp"

#include <gpuhost/support/process.hpp>

namespace gpuhost {

using Environment = decltype(Invocation::environment);

// The variables that the toolchain, CUDA and gpuhost read. A confined run gets no others, since a
// teacher's environment may hold passwords, or the seed.
Environment plain_environment();

class Confinement {
 public:
  // Says so where the kernel has no Landlock, or throws a MachineError if confinement is required.
  explicit Confinement(const Assignment& assignment);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  bool is_on() const { return is_on_; }
  std::string level() const;  // as Gradebook::confinement has it

  // The solution may also read its own libraries.
  void apply_to(Invocation& run, bool is_solution) const;

  // Calls `work` without the rules, to see whether they are what fails the teacher's own code.
  template <class Work>
  auto without_rules(const Work& work) {
    const bool was_on = is_on_;
    set(false);
    const auto restore = [&](void*) { set(was_on); };
    const std::unique_ptr<void, decltype(restore)> paused(this, restore);
    return work();
  }

  // Lifts the rules, because they fail the teacher's own code. It says so plainly, or throws a
  // MachineError if confinement is required.
  void give_up(const std::string& cause);

  // The exercise then reads something that is not known, so no record of a run can be trusted.
  bool has_given_up() const { return has_given_up_; }

 private:
  void set(bool is_on);

  TemporaryFolder folder_;
  bool is_required_;
  bool is_on_ = false;
  bool has_given_up_ = false;
};

}  // namespace gpuhost
