// Finding a learner's files in what they handed in.
#pragma once

#include <gpuhost/error.hpp>

#include <string>
#include <vector>

namespace gpuhost {

// The folder in which a starter has a teacher's own exercise. Nothing in it is the learner's work.
inline constexpr const char* exercise_copy_folder = "exercise.copy";

class SubmissionError : public InputError {
 public:
  enum class Kind { missing, ambiguous };

  SubmissionError(Kind kind_, const std::string& message) : InputError(message), kind(kind_) {}

  Kind kind;
};

// A path for each of `wanted`. A folder is searched at any depth for files of those names, in any
// case. If only one is wanted, a single file or a folder's only source may have any name.
std::vector<std::string> find_learner_files(const std::string& submission,
                                            const std::vector<std::string>& wanted);

// Whether each of `wanted` is in the folder under its own name.
bool has_learner_files(const std::string& folder, const std::vector<std::string>& wanted);

// Named from `folder`, without hidden folders and the litter of archivers. Links are left out too:
// one within it would only repeat a file, and one that leaves it could lead to the solution or to
// another learner's work. Throws SubmissionError.
std::vector<std::string> files_below(const std::string& folder);

// Whether the name is that of something hidden, or left behind by an archiver.
bool is_litter(const std::string& name);

bool may_be_source(const std::string& file);
bool is_archive(const std::string& name);

}  // namespace gpuhost
