#include "host/modules/compile/tools/cache.hpp"

#include "host/system/console.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/support/temporary_folder.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_size = 32;
constexpr std::uintmax_t default_cache_mib = 1024;

std::shared_ptr<const int> own_descriptor(int descriptor) {
  if (descriptor < 0) return nullptr;
  return {new int(descriptor), [](const int* owned) {
            close(*owned);
            delete owned;
          }};
}

std::shared_ptr<const int> open_to_read(const std::string& path) {
  return own_descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::string read_whole(int descriptor) {
  struct stat facts {};
  if (fstat(descriptor, &facts) != 0) return "";
  std::string bytes(facts.st_size, 0);
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pread(descriptor, &bytes[done], bytes.size() - done, done);
    if (count <= 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

bool write_whole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

std::string checksum_of(std::string_view bytes) { return Fingerprint().add(bytes).hex(); }

std::string choose_cache_folder() {
  // The XDG specification has a relative path ignored.
  std::string base = environment_variable("XDG_CACHE_HOME");
  if (!base.starts_with('/')) base = environment_variable("HOME") + "/.cache";
  std::string folder = base + "/gpuhost/builds";
  if (base != "/.cache") {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (!failure && access(folder.c_str(), W_OK | X_OK) == 0) {
      chmod(folder.c_str(), S_IRWXU);  // it may hold a whole class's work
      return folder;
    }
  }
  console::inform("cannot keep builds in " + folder + ", so every run compiles again; set " +
                  "XDG_CACHE_HOME to a folder that you can write to");
  static const TemporaryFolder for_this_run;
  return for_this_run.path();
}

const std::string& cache_folder() {
  static const std::string folder = choose_cache_folder();
  return folder;
}

std::uintmax_t cache_limit() {
  const std::string text = environment_variable("GPUHOST_CACHE_MIB");
  if (text.empty()) return default_cache_mib << 20;
  std::uint32_t mib = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mib);
  if (error != std::errc() || *end != 0) {
    throw InputError("GPUHOST_CACHE_MIB is '" + text + "'; give a whole number of MiB");
  }
  return std::uintmax_t{mib} << 20;
}

}  // namespace

const std::string& cache::folder() { return cache_folder(); }

std::string cache::contents_of(const HeldFile& entry) {
  std::string bytes = read_whole(*entry.pin);
  bytes.resize(bytes.size() - std::min(bytes.size(), checksum_size));
  return bytes;
}

std::optional<HeldFile> cache::find(const std::string& name) {
  HeldFile entry{cache_folder() + "/" + name};
  entry.pin = open_to_read(entry.path);
  if (!entry.pin) return {};
  flock(*entry.pin, LOCK_SH);
  if (access(entry.path.c_str(), F_OK) != 0) return {};  // evicted before the lock was ours

  const std::string bytes = read_whole(*entry.pin);
  if (bytes.size() < checksum_size) return {};
  const std::string_view contents(bytes.data(), bytes.size() - checksum_size);
  if (!bytes.ends_with(checksum_of(contents))) return {};
  futimens(*entry.pin, nullptr);  // `trim` goes by this time
  return entry;
}

HeldFile cache::store(const std::string& name, std::string_view contents) {
  std::string draft = cache_folder() + "/draft-XXXXXX";
  HeldFile entry{cache_folder() + "/" + name, own_descriptor(mkostemp(draft.data(), O_CLOEXEC))};
  if (entry.pin) flock(*entry.pin, LOCK_SH);
  if (entry.pin && write_whole(*entry.pin, contents) &&
      write_whole(*entry.pin, checksum_of(contents))) {
    // Another run may have been quicker, and its pin is on the file that is there.
    if (auto twin = find(name); twin && contents_of(*twin) == contents) {
      unlink(draft.c_str());
      return *twin;
    }
    if (rename(draft.c_str(), entry.path.c_str()) == 0) return entry;
  }
  const std::string cause = std::strerror(errno);
  unlink(draft.c_str());
  throw MachineError("cannot write to the cache in " + cache_folder() + ": " + cause +
                     "; make room, or set XDG_CACHE_HOME to another folder");
}

void cache::trim() {
  struct Stored {
    fs::file_time_type used;
    std::uintmax_t size;
    std::string path;
  };
  std::vector<Stored> files;
  std::uintmax_t total = 0;
  std::error_code failure;
  for (const auto& file : fs::directory_iterator(cache_folder(), failure)) {
    const std::uintmax_t size = file.file_size(failure);
    if (failure) continue;
    files.push_back({file.last_write_time(failure), size, file.path()});
    total += size;
  }
  std::ranges::sort(files, {}, &Stored::used);
  const std::uintmax_t limit = cache_limit();
  for (const Stored& file : files) {
    if (total <= limit) break;
    const auto lock = own_descriptor(open(file.path.c_str(), O_RDWR | O_CLOEXEC));
    const bool in_use = lock && flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!in_use && unlink(file.path.c_str()) == 0) total -= file.size;
  }
}

}  // namespace gpuhost
