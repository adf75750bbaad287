// Downloads as teachers get them. Python's own modules write the archives.
#include "grading.hpp"

#include <filesystem>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;
namespace fs = std::filesystem;

const std::string right = kernels_with(right_body);
const std::string wrong = kernels_with("if (i < n) out[i] = 0;");
const Arguments quickly{"--no-check", "--json", "-", "--feedback", "feedback"};

bool can_unpack() { return has_command("python3") && can_load("archives.so"); }

void python(const TemporaryFolder& home, const std::string& code) {
  const Outcome run =
      run_command({"python3", "-c", "import io, shutil, tarfile, zipfile\n" + code}, {home.path()});
  REQUIRE_MESSAGE(run.status == 0, run.err);
}

std::string reason_for(const nlohmann::json& row, const std::string& file) {
  for (const auto& unused : row.at("unused_files")) {
    if (unused.at("name") == file) return unused.at("reason");
  }
  return "not listed among " + row.at("unused_files").dump();
}

}  // namespace

TEST_CASE("every learner of a download from Canvas gets a row") {
  if (!can_unpack()) return skip("needs libarchive and Python");
  const TemporaryFolder home;
  home.write("class/lovelaceada_11_501_kernels.cu", wrong);
  home.write("class/lovelaceada_11_1002_kernels-1.cu",
             kernels_with("if (i < n) out[i] = scaled(in[i]);", "#include \"mine.cuh\""));
  home.write("class/lovelaceada_11_503_mine-2.cuh",
             "__device__ int scaled(int x) { return factor * x + OFFSET; }");
  home.write("class/lovelaceada_11_504_kernels.hpp", "#error not the learner's to give");
  home.write(
      "class/g\xC3\xB6"
      "del_kurt_LATE_12_505_lab_1 (final).cu",
      right);
  home.write("class/smithj_13_506_report.pdf", "");
  home.write("class/smithj_14_text.html", "");
  home.write("class/turingalan_15_507_work.zip", "not an archive");
  home.write("handin/mine/kernels.cu", right);
  for (const std::string name : {"Makefile", "results.json", "report.pdf", "todo.txt"}) {
    home.write("handin/mine/" + name, "");
  }
  python(home,
         "shutil.move(shutil.make_archive('h', 'gztar', 'handin'), "
         "'class/hoppergrace_16_508_mine.tar-1.gz')\n"
         "shutil.make_archive('submissions', 'zip', 'class')");

  const Outcome run = grade(home, quickly, "submissions.zip");
  REQUIRE_MESSAGE(run.status == 1, run.err);
  const Rows rows = rows_of(run.out);
  CHECK(rows.size() == 6);
  check_row(rows, "lovelaceada", "ok");
  check_row(rows,
            "g\xC3\xB6"
            "del_kurt",
            "ok");
  check_row(rows, "smithj_13", "missing");
  check_row(rows, "smithj_14", "missing");
  check_row(rows, "turingalan", "missing", "work.zip was not used, since it cannot be unpacked");
  check_row(rows, "hoppergrace", "ok");
  CHECK(rows.at("hoppergrace").at("unused_files").size() == 1);
  CHECK(rows.at("hoppergrace").at("unused_files").dump() == Containing("todo.txt"));
  CHECK(rows.at("g\xC3\xB6"
                "del_kurt")
            .at("late") == true);

  const nlohmann::json& ada = rows.at("lovelaceada");
  CHECK(ada.at("id") == "11");
  CHECK(run.err == Containing("and not on lovelaceada_11_501_kernels.cu"));
  CHECK(ada.at("late") == false);
  CHECK(ada.at("files") == nlohmann::json{"kernels.cu", "mine.cuh"});
  CHECK(reason_for(ada, "lovelaceada_11_501_kernels.cu") == Containing("a later upload"));
  CHECK(reason_for(ada, "kernels.hpp") == "the exercise has its own");
  CHECK(contents(home / "feedback/smithj_13.txt") == Containing("Not used:\n  report.pdf: "));

  Arguments verbosely = quickly;
  verbosely.emplace_back("--verbose");
  CHECK(occurrences(grade(home, verbosely, "submissions.zip").err, " -c ") == 0);
}

TEST_CASE("Moodle's folders and files are grouped by learner, and a teacher's own names are not") {
  const TemporaryFolder home;
  home.write("class/Ada Lovelace_21_assignsubmission_file/src/kernels.cu", right);
  home.write("class/Ada Lovelace_21_assignsubmission_onlinetext/onlinetext.html", "");
  home.write("class/Alan Turing_22_assignsubmission_file_my_notes.txt", "");
  home.write("class/lab_3_2024_x.cu", "");
  home.write("class/lab_3_2024_y.cu", "");
  home.write("class/. Sukarno_23_assignsubmission_file/notes.txt", "");
  fs::create_directory(home / "around");
  fs::rename(home / "class", home / "around/Lab 1");
  home.write("around/grades.csv", "");
  const Rows rows = rows_of(grade(home, quickly, "around").out);
  CHECK(rows.size() == 5);
  check_row(rows, "Ada Lovelace", "ok");
  CHECK(rows.at("Ada Lovelace").at("id") == "21");
  CHECK(reason_for(rows.at("Alan Turing"), "my_notes.txt") == Containing("incomplete"));
  CHECK(rows.at("lab_3_2024_y").at("id").is_null());

  home.write("numbered/lab_3_1001_kernels.cu", right);
  home.write("numbered/lab_3_1002_kernels.cu", right);
  CHECK(rows_of(grade(home, quickly, "numbered").out).size() == 2);
  home.write("packed/lab_3_1001_ada.zip", "");
  home.write("packed/lab_3_1002_bob.zip", "");
  if (can_unpack()) CHECK(rows_of(grade(home, quickly, "packed").out).size() == 2);
}

TEST_CASE("headers that the learner has numbered are not taken for uploads of one file") {
  const TemporaryFolder home;
  home.write("class/ada_11_501_step-1.cuh", "");
  home.write("class/ada_11_502_step-2.cuh", right);
  home.write("class/ada_11_503_kernels.cu", "#include \"step-1.cuh\"\n#include \"step-2.cuh\"\n");
  check_row(rows_of(grade(home, quickly).out), "ada", "ok");
}

TEST_CASE("a hand-in is one submission and a folder around a class is none") {
  if (!can_unpack()) return skip("needs libarchive and Python");
  const TemporaryFolder home;
  REQUIRE(run_gpuhost({"new", "ada", "--from", "scale"}, {home.path()}).status == 0);
  home.write("ada/kernels.cu", right);
  home.write("ada/old/attempt.cu", wrong);
  home.write("around/lab1/a/kernels.cu", right);
  home.write("around/lab1/b.cu", wrong);
  python(home,
         "shutil.make_archive('ada', 'gztar', '.', 'ada')\nshutil.make_archive('lab1', 'zip', "
         "'around')");
  check_row(rows_of(grade(home, quickly, "ada.tar.gz").out), "ada", "ok");
  CHECK(rows_of(grade(home, quickly, "lab1.zip").out).size() == 2);

  for (const char* path : {"ada", "ada.tar.gz"}) {
    const Rows rows = rows_of(grade(home, {"--single", "--no-check", "--json", "-"}, path).out);
    CHECK(rows.size() == 1);
    check_row(rows, "ada", "ok");
  }
  CHECK(grade(home, {}, "ada/kernels.cu").err == Containing("--single grades it"));
  CHECK(grade(home, {"--csv", "lab1.zip"}, "lab1.zip").status == 2);
  home.write("cut.zip", contents(home / "lab1.zip").substr(0, 20));
  CHECK(grade(home, {}, "cut.zip").err == Containing("cut.zip: it cannot be unpacked"));
}

TEST_CASE("unpacking stays inside its folder and within its limits") {
  if (!can_unpack()) return skip("needs libarchive and Python");
  const TemporaryFolder home;
  fs::create_directory(home / "class");
  fs::create_directory(home / "tmp");
  python(home, R"(
import os
with tarfile.open('class/strays.tar', 'w') as t:
    link = tarfile.TarInfo('link')
    link.type, link.linkname = tarfile.SYMTYPE, os.getcwd()
    t.addfile(link)
    for name in ('../../../../stray', os.getcwd() + '/stray', 'link/stray'):
        t.addfile(tarfile.TarInfo(name))
with zipfile.ZipFile('class/large.zip', 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as z:
    with z.open('zeros', 'w') as f:
        for _ in range(257): f.write(bytes(1 << 20))
with zipfile.ZipFile('class/many.zip', 'w') as z:
    for i in range(10001): z.writestr(f'{i}/', '')
name, inner = 'notes.txt', b''
for depth in range(1, 5):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, 'w') as z: z.writestr(name, inner)
    name, inner = 'a.zip', packed.getvalue()
    if depth > 2: open(f'class/deep{depth}.zip', 'wb').write(inner)
)");
  const Outcome run = run_gpuhost(
      {"grade", "class", "--plugin", "scale", "--backend", "cpu", "--no-check", "--json", "-"},
      {home.path(), {{"TMPDIR", home / "tmp"}}});
  const Rows rows = rows_of(run.out);
  CHECK(!fs::exists(home / "stray"));
  CHECK(fs::is_empty(home / "tmp"));
  CHECK(reason_for(rows.at("strays"), "strays.tar/../../../../stray") == Containing("leads out"));
  CHECK(reason_for(rows.at("strays"), "strays.tar/link") == Containing("a link"));
  check_row(rows, "large", "missing", "more than 256 MiB");
  check_row(rows, "many", "missing", "more than 10,000 entries");
  check_row(rows, "deep4", "missing", "inside 3 other archives");
  CHECK(reason_for(rows.at("deep3"), "deep3.zip/a.zip/a.zip/notes.txt") ==
        Containing("incomplete"));
}

TEST_CASE("a learner's headers come only from the learner's own folder") {
  const TemporaryFolder home;
  home.write("class/a/kernels.cu", "#include \"../b/all.cuh\"\n");
  home.write("class/b/kernels.cu", "#include \"all.cuh\"\n");
  home.write("class/b/all.cuh", right);
  home.write("class/c.cu", "#include \"b/all.cuh\"\n");
  const Rows rows = rows_of(grade(home, quickly).out);
  check_row(rows, "a", "build-failed");
  check_row(rows, "b", "ok");
  check_row(rows, "c", "build-failed");
}
