// What a supervisor learns of the processes below it, from /proc.
#pragma once

#include <cstddef>
#include <set>

namespace gpuhost {

// Of a process and all that it has started.
std::size_t resident_bytes(int root);

// While this lives, a process that loses its parent becomes a child of this one, and not of the
// system. At the end all such are killed. Start no other child meanwhile that is to outlast it.
class OrphanSweeper {
 public:
  OrphanSweeper();
  OrphanSweeper(const OrphanSweeper&) = delete;
  OrphanSweeper& operator=(const OrphanSweeper&) = delete;
  ~OrphanSweeper();

 private:
  std::set<int> older_children_;
};

}  // namespace gpuhost
