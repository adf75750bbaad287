// Runs a command as on a kernel that has no Landlock.
#include "host/modules/confine/rules/landlock.hpp"

#include <seccomp.h>
#include <unistd.h>

#include <cerrno>

int main(int /*count*/, char** arguments) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), gpuhost::landlock::create_ruleset, 0) != 0 ||
      seccomp_load(filter) != 0) {
    return 126;
  }
  execv(arguments[1], arguments + 1);
  return 127;
}
