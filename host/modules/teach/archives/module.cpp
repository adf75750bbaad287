// Archives, with libarchive. In unpacking it only reads, and the files are written here, so that no
// link, device, owner or permission of an archive ever reaches the disk.
#include "host/modules/teach/downloads/archiver.hpp"
#include "host/system/strings.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <memory>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Reader = std::unique_ptr<archive, decltype(&archive_read_free)>;

// libarchive gives names in the thread's character set, and the default one has no accents.
class NamesInUtf8 {
 public:
  NamesInUtf8() = default;
  NamesInUtf8(const NamesInUtf8&) = delete;
  NamesInUtf8& operator=(const NamesInUtf8&) = delete;
  ~NamesInUtf8() { uselocale(before_); }

 private:
  static inline const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before_ = uselocale(utf8);
};

[[noreturn]] void throw_damaged(archive* reader, const std::string& place = "") {
  const char* const cause = archive_error_string(reader);
  throw InputError("it cannot be unpacked: " + place + (cause ? cause : "it is damaged"));
}

Reader open_archive(const std::string& path) {
  Reader reader(archive_read_new(), archive_read_free);
  // Not `all`, since for some rare formats libarchive would start another program.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_format_tar,
                             archive_read_support_format_zip, archive_read_support_format_7zip,
                             archive_read_support_format_rar, archive_read_support_format_rar5}) {
    support(reader.get());
  }
  if (archive_read_open_filename(reader.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) {
    throw_damaged(reader.get());
  }
  return reader;
}

bool leaves_folder(const fs::path& name) {
  return name.is_absolute() || std::find(name.begin(), name.end(), "..") != name.end();
}

// Returns why the name cannot be a file's; empty if it has been written.
std::string write_entry(archive* reader, const fs::path& target, UnpackingRoom& room) {
  std::error_code failure;
  if (fs::exists(target, failure)) return "the archive has that name twice";
  fs::create_directories(target.parent_path(), failure);
  std::ofstream file;
  if (!failure) file.open(target, std::ios::binary);
  if (!file.is_open()) {
    const int cause = failure ? failure.value() : errno;
    if (cause == ENAMETOOLONG || cause == ENOTDIR || cause == EEXIST || cause == EISDIR ||
        cause == EILSEQ) {
      return "no file can have that name here";
    }
    throw MachineError("cannot write " + target.string() + ": " + std::strerror(cause));
  }

  // The size that the archive states may be false, so the bytes are counted as they come.
  std::vector<char> block(1 << 16);
  while (const la_ssize_t size = archive_read_data(reader, block.data(), block.size())) {
    if (size < 0) throw_damaged(reader, target.filename().string() + ": ");
    room.bytes += size;
    if (room.bytes > room.most_bytes) {
      throw InputError("it unpacks to more than " + format_bytes(room.most_bytes));
    }
    if (!file.write(block.data(), size)) break;
  }
  file.close();
  if (!file) throw MachineError("cannot write " + target.string() + ": " + std::strerror(errno));
  return "";
}

class ArchivesModule final : public Archiver {
 public:
  std::vector<UnusedFile> unpack(const std::string& path, const std::string& folder,
                                 UnpackingRoom& room) const override {
    const NamesInUtf8 names;
    const Reader reader = open_archive(path);
    std::vector<UnusedFile> left_out;
    archive_entry* entry = nullptr;
    for (int status = 0;
         (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw_damaged(reader.get());
      if (++room.entries > room.most_entries) {
        throw InputError("it has more than " + format_count(room.most_entries) + " entries");
      }
      if (archive_entry_filetype(entry) == AE_IFDIR) continue;
      if (archive_entry_is_encrypted(entry) != 0) throw InputError("it needs a password");

      // Some archivers on Windows separate folders by backslashes.
      const char* const given = archive_entry_pathname(entry);
      const std::string name = replace_all(given ? given : "", "\\", "/");
      const bool is_plain =
          archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
      const std::string reason = !is_plain      ? "it is a link, or no plain file"
                                 : name.empty() ? "its name cannot be read"
                                 : leaves_folder(name)
                                     ? "its name leads out of the archive"
                                     : write_entry(reader.get(), fs::path(folder) / name, room);
      if (!reason.empty()) {
        left_out.push_back({name.empty() ? "entry " + format_count(room.entries) : name, reason});
      }
    }
    return left_out;
  }

  std::string zip(const std::map<std::string, std::string>& files) const override {
    const NamesInUtf8 names;
    std::string bytes;
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                         archive_write_free);
    const auto check = [&](la_ssize_t status) {
      if (status < ARCHIVE_WARN) {
        throw MachineError(std::string("cannot make a zip: ") + archive_error_string(writer.get()));
      }
    };
    const auto append = [](archive*, void* to, const void* data, std::size_t size) {
      static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
      return static_cast<la_ssize_t>(size);
    };
    check(archive_write_set_format_zip(writer.get()));
    check(archive_write_set_bytes_in_last_block(writer.get(), 1));
    check(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
    for (const auto& [name, contents] : files) {
      const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                                archive_entry_free);
      const bool runs = contents.starts_with("#!") || contents.starts_with("\177ELF");
      archive_entry_set_pathname(entry.get(), name.c_str());
      archive_entry_set_mode(entry.get(), AE_IFREG | (runs ? 0755 : 0644));
      archive_entry_set_size(entry.get(), static_cast<la_int64_t>(contents.size()));
      archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
      check(archive_write_header(writer.get(), entry.get()));
      check(archive_write_data(writer.get(), contents.data(), contents.size()));
    }
    check(archive_write_close(writer.get()));
    return bytes;
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::ArchivesModule)
