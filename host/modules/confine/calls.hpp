#pragma once

namespace gpuhost {

// Gives up the powers of root, if the process has them, and any way to gain them. Landlock and
// seccomp both ask for that first. This and the next throw MachineError.
void drop_privileges();

// With a seccomp filter, refuses the system calls that would reach past Landlock: those of the
// network, of other processes, and those that change a file without opening it.
void restrict_calls();

}  // namespace gpuhost
