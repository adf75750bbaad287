// Records what a GPU answers for each form, and holds the simulator to it. See
// tests/instructions/README.md.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <stdexcept>
#include <thread>

#include "tests/instructions/answers.hpp"
#include "tests/instructions/device.hpp"

namespace gpuhost::proof {
namespace {

namespace fs = std::filesystem;

const char* const usage = R"(usage: instruction_proof COMMAND [FAMILY[:TEXT]...]
  record FOLDER   writes FAMILY.txt there, and FAMILY.full with every value
  check FOLDER    compares with FAMILY.full if it is there, and else with FAMILY.txt
  ptx FOLDER      writes each form's module there
Without a FAMILY it takes all, and with TEXT only the forms that have it in their names.
LD_LIBRARY_PATH must lead to NVIDIA's libcudart or to the simulator's.
)";

using Families = std::map<std::string, Forms>;

Families chosen(Strings choices) {
  if (choices.empty()) {
    for (const auto& [name, add] : Family::all()) choices.push_back(name);
  }
  Families families;
  for (const std::string& choice : choices) {
    const std::string family = choice.substr(0, choice.find(':'));
    const std::string text = choice.substr(std::min(family.size() + 1, choice.size()));
    if (!Family::all().contains(family)) throw std::runtime_error("no family '" + family + "'");
    Forms forms;
    Family::all()[family](forms);
    std::set<std::string> names;
    for (Form& form : forms) {
      if (form.name.empty()) form.name = form.code;
      if (!names.insert(form.name).second || form.name.find_first_of("\t\n") != std::string::npos) {
        throw std::runtime_error("a form needs a name of its own, on one line: " + form.name);
      }
      if (form.name.find(text) != std::string::npos) families[family].push_back(std::move(form));
    }
    if (families[family].empty()) throw std::runtime_error("no form matches '" + choice + "'");
  }
  return families;
}

fs::path part_file(const fs::path& stem, const char* extension, unsigned part) {
  return stem.string() + extension + "." + std::to_string(part);
}

// A fault leaves a GPU's context unusable, so of many failures the first is the one to read.
bool record_part(const Families& families, const fs::path& folder, unsigned part, unsigned parts) {
  int failures = 0;
  for (const auto& [family, forms] : families) {
    std::ofstream brief(part_file(folder / family, ".txt", part));
    std::ofstream full(part_file(folder / family, ".full", part));
    for (std::size_t i = part; i < forms.size(); i += parts) {
      const Form& form = forms[i];
      try {
        const std::optional<Table> outputs = run(form, operands_for(form));
        brief << form.name << '\t' << answer_of(outputs, form.close != nullptr) << std::endl;
        full << form.name << '\t' << answer_of(outputs, true) << std::endl;
      } catch (const std::exception& error) {
        if (++failures <= 2) std::cerr << form.name + " " + error.what() + "\n";
      }
    }
  }
  return failures == 0;
}

// The driver compiles one module at a time, so each core gets a process.
bool record(const Families& families, const fs::path& folder) {
  fs::create_directories(folder);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const unsigned parts = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  for (unsigned part = 0; part < parts; ++part) {
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child == 0) std::exit(record_part(families, folder, part, parts) ? 0 : 1);
  }
  bool complete = true;
  for (int status = 0; wait(&status) > 0;) complete = complete && status == 0;

  for (const auto& [family, forms] : families) {
    for (const char* extension : {".txt", ".full"}) {
      std::map<std::string, std::string> answers;
      for (unsigned part = 0; part < parts; ++part) {
        answers.merge(read_answers(part_file(folder / family, extension, part)));
        fs::remove(part_file(folder / family, extension, part));
      }
      std::ofstream file(folder / (family + extension));
      for (const auto& [name, answer] : answers) file << name << '\t' << answer << '\n';
      complete = complete && file.flush();
    }
  }
  return complete;
}

std::string problem_with(const Form& form, const std::string& answer) {
  if (answer.empty()) return "has no recorded answer";
  try {
    const Table inputs = operands_for(form);
    const std::optional<Table> outputs = run(form, inputs);
    return outputs ? disagreement(form, inputs, *outputs, answer) : "was refused";
  } catch (const std::exception& error) {
    return error.what();
  }
}

// The simulator would quietly use a lesser one.
bool lacks_chosen_vector_unit() {
#ifdef __x86_64__
  const char* const chosen = std::getenv("GPUHOST_SIM_VECTORS");
  const std::string unit = chosen != nullptr ? chosen : "";
  if (unit == "avx2") return !__builtin_cpu_supports("avx2");
  if (unit == "avx512") return !__builtin_cpu_supports("avx512vl");
#endif
  return false;
}

bool check(const Families& families, const fs::path& folder) {
  if (lacks_chosen_vector_unit()) {
    std::cout << "SKIPPED: this processor lacks the unit that GPUHOST_SIM_VECTORS names\n";
    return true;
  }
  bool passed = true;
  for (const auto& [family, forms] : families) {
    const fs::path full = folder / (family + ".full");
    auto answers = read_answers(fs::exists(full) ? full : folder / (family + ".txt"));
    std::size_t exact = 0, approximate = 0, wrong = 0;
    for (const Form& form : forms) {
      if (answers[form.name] == refused) continue;
      const std::string problem = problem_with(form, answers[form.name]);
      if (!problem.empty()) std::cout << form.name << ' ' << problem << std::endl;
      ++(!problem.empty() ? wrong : form.close ? approximate : exact);
    }
    std::cout << family << ": " << exact << " exact, " << approximate << " approximate, " << wrong
              << " wrong" << std::endl;
    passed = passed && wrong == 0 && exact + approximate > 0;
  }
  return passed;
}

bool write_modules(const Families& families, const fs::path& folder) {
  fs::create_directories(folder);
  for (const auto& [family, forms] : families) {
    for (std::size_t i = 0; i < forms.size(); ++i) {
      std::ofstream file(folder / (family + "-" + std::to_string(i) + ".ptx"));
      if (!(file << "// " << forms[i].name << '\n' << module_for(forms[i]))) return false;
    }
  }
  return true;
}

}  // namespace
}  // namespace gpuhost::proof

int main(int count, char** arguments) {
  using namespace gpuhost::proof;
  const std::map<std::string, decltype(&check)> commands{
      {"record", record}, {"check", check}, {"ptx", write_modules}};
  if (count < 3 || !commands.contains(arguments[1])) {
    std::cerr << usage;
    return 2;
  }
  try {
    return commands.at(arguments[1])(chosen({arguments + 3, arguments + count}), arguments[2]) ? 0
                                                                                               : 1;
  } catch (const std::exception& error) {
    std::cerr << "instruction_proof: " << error.what() << '\n';
    return 1;
  }
}
