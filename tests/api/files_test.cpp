#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/testing.hpp>

#include <sys/resource.h>
#include <csignal>
#include <filesystem>

using namespace gpuhost;
using namespace std::string_view_literals;
namespace fs = std::filesystem;

TEST_CASE("a text file reads the same in every usual encoding and line end") {
  const TemporaryFolder folder;
  for (const std::string_view saved :
       {"a \xC3\xA9\nb\n"sv, "\xEF\xBB\xBF\x61 \xC3\xA9\r\nb\r\n"sv, "a \xE9\rb\r"sv,
        "\xFF\xFE\x61\0 \0\xE9\0\r\0\n\0b\0\n\0"sv, "\0a\0 \0\xE9\0\n\0b\0\n"sv}) {
    CHECK(read_text_file(folder.write("text", saved), 100) == "a \xC3\xA9\nb\n");
  }
}

TEST_CASE("a file that cannot be read is named with the cause") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(read_file(folder / "absent", 9), doctest::Contains("absent': No such file"));
  CHECK_THROWS_WITH(read_file(folder.path(), 9), doctest::Contains("it is a folder"));
  CHECK_THROWS_WITH(read_file(folder.write("long", "0123456789"), 9),
                    doctest::Contains("limit of 9 B"));
  CHECK_THROWS_AS(read_file("/dev/zero", 1 << 20), InputError);
}

TEST_CASE("replacing a file follows a link and keeps the permissions") {
  const TemporaryFolder folder;
  const std::string target = folder.write("target", "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", folder / "link");
  replace_file(folder / "link", "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(target, 9) == "new");
  CHECK(fs::status(target).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a write that runs out of room leaves the old file and nothing else") {
  const TemporaryFolder folder;
  const std::string path = folder.write("results", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{16, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string error;
  try {
    replace_file(path, std::string(100, 'x'));
  } catch (const InputError& thrown) {
    error = thrown.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(error == testing::Containing("cannot write"));
  CHECK(read_file(path, 200) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("asking whether a path is writable leaves no trace") {
  const TemporaryFolder folder;
  require_writable(folder / "new");
  CHECK(fs::is_empty(folder.path()));
  CHECK_THROWS_WITH(require_writable(folder / "no/file"), doctest::Contains("does not exist"));
  CHECK_THROWS_WITH(require_writable(folder.path()), doctest::Contains("it is a folder"));
}

TEST_CASE("a shell reads quoted words back as they were") {
  const std::vector<std::string> words{"plain", "two words", "it's", "$(id)", "", "*"};
  const Finished shell = run_program({{"sh", "-c", "printf '[%s]' " + shell_words(words)}});
  CHECK(shell.out == "[plain][two words][it's][$(id)][][*]");
}

TEST_CASE("a program that outlasts its limit is killed") {
  const Finished finished = run_program({{"sleep", "60"}}, 0.05);
  CHECK(finished.timed_out);
  CHECK(finished.signal == SIGKILL);
  CHECK_THROWS_AS(run_program({{"no-such-program"}}), MachineError);
}
