#include "host/modules/confine/calls.hpp"

#include "host/modules/confine/rules/rules.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <string>

namespace gpuhost {
namespace {

class Filter {
 public:
  Filter() {
    check(context_ ? 0 : -ENOMEM);
    check(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_TSYNC, 1));  // for all threads
  }

  // `names` has spaces between them. The calls fail where all of the conditions hold.
  void refuse(std::string_view names, const std::vector<scmp_arg_cmp>& conditions = {},
              int error = EPERM) const {
    for (const std::string_view name : split(names, ' ')) {
      // Negative where this processor lacks the call, as Arm lacks `open` and `chmod`.
      const int number = seccomp_syscall_resolve_name(std::string(name).c_str());
      if (number >= 0) refuse(number, conditions, error);
    }
  }

  void refuse(int number, const std::vector<scmp_arg_cmp>& conditions, int error) const {
    check(seccomp_rule_add_array(context_.get(), SCMP_ACT_ERRNO(error), number, conditions.size(),
                                 conditions.data()));
  }

  void enforce() const { check(seccomp_load(context_.get())); }

 private:
  static void check(int result) {
    if (result == 0) return;
    throw MachineError(std::string("cannot confine with seccomp: ") + std::strerror(-result));
  }

  std::unique_ptr<void, decltype(&seccomp_release)> context_{seccomp_init(SCMP_ACT_ALLOW),
                                                             seccomp_release};
};

scmp_arg_cmp differs(unsigned argument, scmp_datum_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

scmp_arg_cmp has_bits(unsigned argument, scmp_datum_t mask, scmp_datum_t bits) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, bits};
}

// CUDA's driver and compute-sanitizer listen on local sockets, so those can be made. But no socket
// can connect, and none is for datagrams, which could be sent without connecting.
void refuse_network(const Filter& filter) {
  filter.refuse("socket socketpair", {differs(0, AF_UNIX)});
  for (const int type : {SOCK_DGRAM, SOCK_RAW}) {
    filter.refuse("socket socketpair", {has_bits(1, 0xF, type)});
  }
  filter.refuse("connect", {}, ECONNREFUSED);
}

void refuse_other_processes(const Filter& filter) {
  // All that it starts stays in its process group, and so ends with it.
  filter.refuse("setsid setpgid");
  filter.refuse("ptrace process_vm_readv process_vm_writev pidfd_getfd unshare setns");
  filter.refuse("clone", {has_bits(0, CLONE_NEWUSER, CLONE_NEWUSER)});
  filter.refuse("prlimit64", {differs(0, 0)});
  filter.refuse("setpriority ioprio_set");
  if (landlock_version() < 6) {
    filter.refuse("kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", {differs(0, getpid())});
    filter.refuse("tkill pidfd_send_signal");
  }
  // What these make would outlast the process, for the next submission to find.
  filter.refuse("shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl");
  filter.refuse("mq_open mq_unlink add_key request_key keyctl");
}

// Landlock lets a file's owner do all of these, and before its third version also truncate it.
void refuse_changes_to_files(const Filter& filter) {
  filter.refuse("chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat");
  filter.refuse("futimesat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr");
  filter.refuse("ioctl", {has_bits(1, 0xFFFFFFFF, FS_IOC_SETFLAGS)});
  filter.refuse("truncate");
  filter.refuse("open", {has_bits(1, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDONLY)});
  filter.refuse("openat", {has_bits(2, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDONLY)});
}

// A filter cannot look into the arguments of the first few, and the others are newer than the lists
// above. The C library does without any call that the kernel says it lacks.
void refuse_the_unknown(const Filter& filter) {
  filter.refuse("io_uring_setup clone3 openat2 bpf perf_event_open", {}, ENOSYS);
  constexpr int first_after_linux_6_4 = 451;
  for (int number = first_after_linux_6_4; number < 512; ++number) {
    filter.refuse(number, {}, ENOSYS);
  }
}

}  // namespace

void drop_privileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_capset, &header, none.data()) != 0) {
    throw MachineError(std::string("cannot give up privileges: ") + std::strerror(errno));
  }
}

void restrict_calls() {
  const Filter filter;
  refuse_network(filter);
  refuse_other_processes(filter);
  refuse_changes_to_files(filter);
  refuse_the_unknown(filter);
  filter.enforce();
}

}  // namespace gpuhost
