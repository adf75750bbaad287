#include "host/modules/confine/files.hpp"

#include "host/modules/confine/rules/landlock.hpp"
#include "host/modules/confine/rules/rules.hpp"

#include <gpuhost/error.hpp>

#include <fcntl.h>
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

constexpr std::uint64_t rights_to_read =
    landlock::execute | landlock::read_file | landlock::read_folder;
// Making a link, a pipe or a device is not among them.
constexpr std::uint64_t rights_to_write =
    rights_to_read | landlock::write_file | landlock::make_file | landlock::make_folder |
    landlock::remove_file | landlock::remove_folder | landlock::move_file | landlock::truncate_file;
constexpr std::uint64_t rights_of_a_file =
    landlock::execute | landlock::read_file | landlock::write_file | landlock::truncate_file;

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
    attributes_.file_rights = landlock::rights_of_version_1 |
                              (version >= 2 ? landlock::move_file : 0) |
                              (version >= 3 ? landlock::truncate_file : 0);
    attributes_.scopes = version >= 6 ? landlock::sockets_and_signals : 0;
    descriptor_ = static_cast<int>(
        or_throw(syscall(landlock::create_ruleset, &attributes_, sizeof attributes_, 0)));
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
    const landlock::PathRule rule{rights & attributes_.file_rights, file};
    or_throw(syscall(landlock::add_rule, descriptor_, landlock::rule_for_a_path, &rule, 0));
    // Linux may forget an entry of /proc that nobody holds, and the rule would not fit the new one.
    if (!path.starts_with("/proc/")) close(file);
  }

  void enforce() const { or_throw(syscall(landlock::restrict_self, descriptor_, 0)); }

 private:
  landlock::RulesetAttributes attributes_;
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
