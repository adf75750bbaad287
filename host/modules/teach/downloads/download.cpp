#include "host/modules/teach/downloads/download.hpp"

#include "host/model/recipe.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/fingerprint.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr UnpackingRoom room_for_a_class{.most_bytes = 8ULL << 30, .most_entries = 500'000};
constexpr UnpackingRoom room_for_a_learner{.most_bytes = 256 << 20, .most_entries = 10'000};
constexpr int deepest_archive = 3;  // within a learner's submission

// Throws an InputError if this archive is at fault, and a MachineError if no archive would do.
std::vector<UnusedFile> unpack(const fs::path& archive, const fs::path& folder,
                               UnpackingRoom& room) {
  if (!has_module(Archiver::module_name)) {
    throw MachineError("cannot unpack " + archive.filename().string() +
                       ", since gpuhost was built without libarchive; unpack it yourself");
  }
  return load_module<Archiver>().unpack(archive, folder, room);
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    // Someone who has only one name may be enrolled with a dot for the other.
    const std::string name = entry.path().filename();
    if (!is_litter(name) || (name.starts_with(". ") && parse_upload_name(name))) {
      entries.insert(entry.path());
    }
  }
  if (failure) {
    throw InputError("cannot read the folder " + folder.string() + ": " + failure.message());
  }
  return entries;
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_cuda_file(const fs::path& path) { return lower_case(path.extension()) == ".cu"; }

// "ada" for ada/, ada.cu and ada.tar.gz.
std::string short_name(const fs::path& path) {
  if (is_folder(path)) return path.filename();
  const fs::path stem = path.stem();
  return is_archive(path) && lower_case(stem.extension()) == ".tar" ? stem.stem() : stem;
}

bool may_be_submission(const fs::path& entry) {
  return is_folder(entry) || is_cuda_file(entry) || is_archive(entry) ||
         parse_upload_name(entry.filename());
}

// Whether a download's only folder is a whole class, and not one learner's hand-in. The names of
// Canvas and Moodle settle that. In an archive several pieces of work do too, since people pack a
// class by its folder.
bool holds_a_class(const fs::path& folder, const std::vector<std::string>& wanted,
                   bool was_packed) {
  const std::set<fs::path> entries = entries_of(folder);
  const auto is_wanted = [&](const fs::path& entry) {
    return std::ranges::any_of(wanted, [&](const fs::path& file) {
      return lower_case(file.filename()) == lower_case(entry.filename());
    });
  };
  const auto is_upload = [](const fs::path& entry) {
    return parse_upload_name(entry.filename()).has_value();
  };
  const auto is_work = [&](const fs::path& entry) {
    if (!is_folder(entry)) return may_be_submission(entry);
    return has_learner_files(entry, wanted) || std::ranges::any_of(files_below(entry), is_archive);
  };
  if (is_upload(folder) || std::ranges::any_of(entries, is_wanted)) return false;
  return std::ranges::any_of(entries, is_upload) ||
         (was_packed && std::ranges::count_if(entries, is_work) > 1);
}

// A teacher's own lab_3_1001_ada.cu and lab_3_1002_bob.cu look like Canvas's names. But a class is
// not one learner with several tries, unless Canvas has counted those, or just one has the name
// that is asked for.
bool is_a_class_under_one_name(const std::map<fs::path, Upload>& uploads,
                               const std::vector<std::string>& wanted) {
  int sources = 0;
  int archives = 0;
  int as_wanted = 0;
  for (const auto& [entry, upload] : uploads) {
    if (upload.number == 0 || upload.id != uploads.begin()->second.id ||
        without_resubmission_count(upload.file) != upload.file) {
      return false;
    }
    sources += static_cast<int>(is_cuda_file(entry));
    archives += static_cast<int>(is_archive(entry));
    as_wanted += static_cast<int>(fs::path(wanted[0]).filename() == upload.file);
  }
  return (archives > 1 || (wanted.size() == 1 && sources + archives > 1)) && as_wanted != 1;
}

// Nor are lab_3_2024_ada.cu and lab_3_2024_bob.cu from Canvas, which never gives two files the same
// number.
std::map<fs::path, Upload> uploads_among(const std::set<fs::path>& entries,
                                         const std::vector<std::string>& wanted) {
  std::map<fs::path, Upload> uploads;
  std::multiset<std::pair<std::string, std::uint64_t>> numbers;
  for (const fs::path& entry : entries) {
    const std::optional<Upload> upload = parse_upload_name(entry.filename());
    if (!upload || (upload->number > 0 && is_folder(entry))) continue;
    uploads.emplace(entry, *upload);
    const bool is_saved_again = entry.stem().string().ends_with(" (1)");  // by a browser
    if ((is_cuda_file(entry) || is_archive(entry)) && !is_saved_again) {
      numbers.emplace(upload->id, upload->number);
    }
  }
  std::erase_if(uploads, [&](const auto& one) {
    return one.second.number > 0 && numbers.count({one.second.id, one.second.number}) > 1;
  });
  if (is_a_class_under_one_name(uploads, wanted)) uploads.clear();
  return uploads;
}

// A name becomes that of a file, so it must not be "..", and must stand for one learner.
void make_names_unique(std::vector<Submission>& submissions) {
  std::multiset<std::string> names;
  for (const Submission& submission : submissions) names.insert(submission.name);
  for (Submission& submission : submissions) {
    if (!submission.name.empty() && names.count(submission.name) == 1) continue;
    submission.name = submission.id.empty() ? fs::path(submission.parts[0].path).filename().string()
                                            : submission.name + "_" + submission.id;
  }
  std::ranges::sort(submissions, {}, &Submission::name);
}

// Copies the parts into `folder`, under the names that the learner gave them.
void gather(Submission& submission, const fs::path& folder,
            const std::vector<std::string>& wanted) {
  std::vector<Submission::Part> parts = submission.parts;
  std::ranges::stable_sort(parts, std::greater{},
                           [](const auto& part) { return part.upload.number; });
  std::set<std::string> taken;
  for (const auto& [path, upload] : parts) {
    const auto is_wanted = [&name = upload.file](const fs::path& file) {
      return file.filename() == name;
    };
    const bool keeps_name = upload.number == 0 || std::ranges::any_of(wanted, is_wanted);
    const std::string name = keeps_name ? upload.file : without_resubmission_count(upload.file);
    const std::string as_given = fs::path(path).filename();
    if (is_folder(path)) {
      for (const std::string& file : files_below(path)) {
        fs::create_directories((folder / file).parent_path());
        fs::copy_file(fs::path(path) / file, folder / file, fs::copy_options::skip_existing);
      }
    } else if (!fs::is_regular_file(path) || access(path.c_str(), R_OK) != 0) {
      submission.unused.push_back({as_given, "it cannot be read"});
    } else if (is_litter(name) || name.empty()) {
      submission.unused.push_back({as_given, "it is a hidden file"});
    } else {
      // A header's number may be the learner's own, and so be in the #include.
      const bool is_numbered_header = name != upload.file && is_header(name);
      if (is_numbered_header) {
        fs::copy_file(path, folder / upload.file, fs::copy_options::skip_existing);
      }
      if (taken.insert(lower_case(name)).second) {
        fs::copy_file(path, folder / name, fs::copy_options::skip_existing);
      } else if (!is_numbered_header) {
        submission.unused.push_back({as_given, "a later upload has the same name"});
      }
    }
  }
}

// Each archive makes way for a folder of its own name, so messages show where a file came from.
void unpack_within(Submission& submission, const fs::path& folder,
                   const std::vector<std::string>& wanted) {
  UnpackingRoom room = room_for_a_learner;
  for (int depth = 0; depth <= deepest_archive && !has_learner_files(folder, wanted); ++depth) {
    for (const std::string& name : files_below(folder)) {
      if (!is_archive(name)) continue;
      const fs::path packed = folder / ".packed";
      fs::rename(folder / name, packed);
      try {
        if (depth == deepest_archive) {
          throw InputError(fmt::format("it lies inside {} other archives", deepest_archive));
        }
        for (const UnusedFile& entry : unpack(packed, folder / name, room)) {
          submission.unused.push_back({name + "/" + entry.name, entry.reason});
        }
      } catch (const InputError& error) {
        fs::remove_all(folder / name);
        submission.unused.push_back({name, error.what()});
      }
      fs::remove(packed);
    }
  }
}

}  // namespace

Download::WorkFolder::WorkFolder(const std::string& key)
    : path(fs::temp_directory_path() / fmt::format("gpuhost-class-{}-{}", getuid(), key)) {
  if (mkdir(path.c_str(), 0700) != 0) path = other_.emplace().path();
  path = fs::canonical(path);
}

Download::WorkFolder::~WorkFolder() {
  std::error_code ignored;
  if (!other_) fs::remove_all(path, ignored);
}

Download::Download(const std::string& path, std::vector<std::string> wanted, bool is_single,
                   int share)
    : wanted_(std::move(wanted)),
      work_(Fingerprint()
                .add(fs::absolute(path).string())
                .add(std::to_string(share))
                .hex()
                .substr(0, 12)) {
  std::error_code failure;
  const fs::path whole = fs::canonical(path, failure);
  if (failure) throw InputError("cannot read " + path + ": " + failure.message());
  if (is_single) {
    const std::string name = whole.filename();
    const Upload upload =
        parse_upload_name(name).value_or(Upload{.learner = short_name(whole), .file = name});
    submissions_.push_back({upload.learner, upload.id, upload.late, {{whole, upload}}});
  } else {
    sort_by_learner(open(path), !is_folder(path));
  }
  if (submissions_.empty()) {
    throw InputError(path +
                     " holds no submission; give each learner a folder, an archive or a .cu file");
  }
  make_names_unique(submissions_);
}

// Returns it as a folder.
std::string Download::open(const std::string& path) {
  if (is_folder(path)) return path;
  if (!is_archive(path)) {
    throw InputError(path + " is no folder or archive; --single grades it as one submission");
  }
  const std::string folder = work_.path + "/download";
  fs::create_directory(folder);
  try {
    UnpackingRoom room = room_for_a_class;
    nobodys_files_ = unpack(path, folder, room);
  } catch (const InputError& error) {
    throw InputError(path + ": " + error.what());
  }
  return folder;
}

void Download::sort_by_learner(const std::string& folder, bool was_packed) {
  const std::set<fs::path> entries = entries_of(folder);
  const bool has_only_one = std::ranges::count_if(entries, may_be_submission) == 1;
  const std::map<fs::path, Upload> uploads = uploads_among(entries, wanted_);
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const fs::path& entry : entries) {
    const std::string name = entry.filename();
    if (const auto found = uploads.find(entry); found != uploads.end()) {
      const Upload& upload = found->second;
      const auto [place, is_new] =
          places.try_emplace({upload.learner, upload.id}, submissions_.size());
      if (is_new) submissions_.push_back({upload.learner, upload.id});
      Submission& submission = submissions_[place->second];
      submission.late = submission.late || upload.late;
      submission.parts.push_back({entry, upload});
    } else if (has_only_one && is_folder(entry) && holds_a_class(entry, wanted_, was_packed)) {
      sort_by_learner(entry, was_packed);
    } else if (may_be_submission(entry)) {
      submissions_.push_back({.name = short_name(entry), .parts = {{entry, {.file = name}}}});
    } else {
      nobodys_files_.push_back(
          {name, "it is no folder, archive or .cu file, and names no learner"});
    }
  }
}

void Download::prepare(Submission& submission) const {
  try {
    submission.path = submission.parts[0].path;
    if (submission.parts.size() == 1 && is_folder(submission.path) &&
        (has_learner_files(submission.path, wanted_) ||
         std::ranges::none_of(files_below(submission.path), is_archive))) {
      return;
    }
    const fs::path folder = fs::path(work_.path) / Fingerprint().add(submission.name).hex();
    fs::create_directory(folder);
    submission.path = folder;
    gather(submission, folder, wanted_);
    unpack_within(submission, folder, wanted_);
  } catch (const SubmissionError& error) {  // a folder that cannot be searched
    submission.unused.push_back({".", error.what()});
  } catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::permission_denied &&
        error.code() != std::errc::filename_too_long) {
      throw MachineError("cannot gather the files of " + submission.name + ": " +
                         error.code().message());
    }
    submission.unused.push_back({error.path1().filename(), error.code().message()});
  }
}

}  // namespace gpuhost
