#include "host/modules/confine/files.hpp"

#include "host/modules/confine/rules/rules.hpp"

#include <gpuhost/error.hpp>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <set>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

// The headers of Ubuntu 22.04 know only Landlock's first version, so these are spelled out.
constexpr std::uint64_t right_to_move = 1 << 13;      // from version 2
constexpr std::uint64_t right_to_truncate = 1 << 14;  // from version 3
constexpr std::uint64_t sockets_and_signals = 3;      // scopes, from version 6
struct RulesetAttributes {
  std::uint64_t file_rights = 0;
  std::uint64_t network_rights = 0;  // the filter of system calls sees to the network
  std::uint64_t scopes = 0;
};

constexpr std::uint64_t rights_of_version_1 = right_to_move - 1;
constexpr std::uint64_t rights_to_read =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
// Making a link, a pipe or a device is not among them.
constexpr std::uint64_t rights_to_write =
    rights_to_read | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
    right_to_move | right_to_truncate;
constexpr std::uint64_t rights_of_a_file = LANDLOCK_ACCESS_FS_EXECUTE |
                                           LANDLOCK_ACCESS_FS_READ_FILE |
                                           LANDLOCK_ACCESS_FS_WRITE_FILE | right_to_truncate;

long or_throw(long result) {
  if (result >= 0) return result;
  throw MachineError(std::string("cannot confine with Landlock: ") + std::strerror(errno));
}

bool is_below(const std::string& path, const fs::path& folder) {
  return path.starts_with((folder / "").string());
}

class Ruleset {
 public:
  Ruleset(int version, const Arguments& hidden) {
    attributes_.file_rights = rights_of_version_1 | (version >= 2 ? right_to_move : 0) |
                              (version >= 3 ? right_to_truncate : 0);
    attributes_.scopes = version >= 6 ? sockets_and_signals : 0;
    descriptor_ = static_cast<int>(
        or_throw(syscall(SYS_landlock_create_ruleset, &attributes_, sizeof attributes_, 0)));
    std::error_code ignored;
    for (const std::string& path : hidden) hidden_.insert(fs::canonical(path, ignored));
  }
  Ruleset(const Ruleset&) = delete;
  Ruleset& operator=(const Ruleset&) = delete;
  ~Ruleset() { close(descriptor_); }

  // Landlock can only allow. So a folder that holds something hidden is allowed entry by entry.
  void allow_reading(const fs::path& given) {
    std::error_code failure;
    const fs::path path = fs::canonical(given, failure);
    if (failure || hidden_.contains(path) || !seen_.insert(path).second) return;
    if (std::ranges::none_of(hidden_, [&](const auto& one) { return is_below(one, path); })) {
      return allow(path, rights_to_read);
    }
    for (const auto& entry : fs::directory_iterator(path, failure)) {
      // A link works if its target is allowed, and it may well lead into what is hidden.
      if (!entry.is_symlink(failure)) allow_reading(entry.path());
    }
  }

  // What is not there, or is out of this user's reach anyway, needs no rule.
  void allow(const std::string& path, std::uint64_t rights) const {
    const int file = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (file < 0) return;
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) rights &= rights_of_a_file;
    const landlock_path_beneath_attr rule{rights & attributes_.file_rights, file};
    or_throw(syscall(SYS_landlock_add_rule, descriptor_, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
    // Linux may forget an entry of /proc that nobody holds, and the rule would not fit the new one.
    if (!path.starts_with("/proc/")) close(file);
  }

  void enforce() const { or_throw(syscall(SYS_landlock_restrict_self, descriptor_, 0)); }

 private:
  RulesetAttributes attributes_;
  int descriptor_ = -1;
  std::set<std::string> hidden_;
  std::set<std::string> seen_;
};

}  // namespace

void restrict_files(const FileRights& rights) {
  const int version = landlock_version();
  if (version == 0) return;
  Ruleset ruleset(version, rights.hidden);
  for (const std::string& path : rights.readable) ruleset.allow_reading(path);
  for (const std::string& path : rights.writable) ruleset.allow(path, rights_to_write);
  ruleset.enforce();
}

}  // namespace gpuhost
