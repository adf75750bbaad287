#pragma once

#include "host/model/command.hpp"

namespace gpuhost {

struct FileRights {
  Arguments readable;
  Arguments hidden;  // cut out of the readable folders
  Arguments writable;
};

// With Landlock, keeps this thread and all that it starts from every other file, and from
// signalling other processes. It does nothing where the kernel has no Landlock. Throws
// MachineError.
void restrict_files(const FileRights& rights);

}  // namespace gpuhost
