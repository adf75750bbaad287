// Turns a folder or an archive, as a teacher gets it, into one submission for each learner.
//
// Nothing in the download is changed. A learner's folder is used where it lies, and everything else
// is copied or unpacked into a folder of that learner's own, which goes with the Download.
#pragma once

#include "host/modules/teach/downloads/archiver.hpp"
#include "host/modules/teach/downloads/upload_names.hpp"

#include <gpuhost/support/temporary_folder.hpp>

#include <optional>

namespace gpuhost {

struct Submission {
  std::string name;
  std::string id;  // empty unless it comes from Canvas or Moodle
  bool late = false;

  // The files and folders of the download that are this learner's.
  struct Part {
    std::string path;
    Upload upload;
  };
  std::vector<Part> parts;

  // These come from Download::prepare.
  std::string path;  // a folder
  std::vector<UnusedFile> unused;
};

class Download {
 public:
  // `wanted` are the files that the exercise asks for. With `is_single`, all of `path` is one
  // submission. `share` tells apart the runs that may read one download at the same time. Throws an
  // InputError if it holds no submission.
  Download(const std::string& path, std::vector<std::string> wanted, bool is_single, int share);
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download() = default;

  // Sorted by name, and no two have the same.
  const std::vector<Submission>& submissions() const { return submissions_; }
  const std::vector<UnusedFile>& nobodys_files() const { return nobodys_files_; }

  // Gathers the learner's files. Archives among them are unpacked only while a wanted file is
  // missing, since a folder often holds an archive of itself. Throws MachineError.
  void prepare(Submission& submission) const;

 private:
  // It has the same path in every run if that is free, since the path of a source is part of what
  // the compiler's cache goes by.
  class WorkFolder {
   public:
    explicit WorkFolder(const std::string& key);
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;
    ~WorkFolder();

    std::string path;

   private:
    std::optional<TemporaryFolder> other_;
  };

  std::string open(const std::string& path);
  void sort_by_learner(const std::string& folder, bool was_packed);

  std::vector<std::string> wanted_;
  WorkFolder work_;
  std::vector<Submission> submissions_;
  std::vector<UnusedFile> nobodys_files_;
};

}  // namespace gpuhost
