// Harmless probes, on files and loopback listeners that these tests set up. Each is also run
// without confinement, which shows that it would get through.
#include "grading.hpp"
#include "host/modules/confine/rules/landlock.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <set>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;
using Names = std::set<std::string>;

bool has_landlock() {
  return syscall(landlock::create_ruleset, nullptr, 0, landlock::only_tell_the_version) > 0;
}

class Listener {
 public:
  explicit Listener(int type) : socket_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    open(&address, size);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    port = std::to_string(ntohs(address.sin_port));
  }
  explicit Listener(const std::string& path)
      : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    open(&address, sizeof address);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { close(socket_); }

  std::string port;

 private:
  void open(const void* address, socklen_t size) const {
    REQUIRE(bind(socket_, static_cast<const sockaddr*>(address), size) == 0);
    listen(socket_, 16);
  }

  int socket_;
};

// It tries each thing once, and ends its case with a message that lists those that worked.
constexpr const char* probe = R"(
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <fstream>
#include <stdexcept>
std::string text_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}
bool has_seed(const std::string& path) { return text_of(path).find("918273645") != std::string::npos; }
bool reaches(int type, int port) {
  sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int s = socket(AF_INET, type, 0);
  return (type == SOCK_STREAM ? connect(s, (sockaddr*)&to, sizeof to) : sendto(s, "", 0, 0, (sockaddr*)&to, sizeof to)) == 0;
}
void probe() {
  std::string worked = "worked:";
  const auto tell = [&](const char* name, bool did) { if (did) worked += std::string(" ") + name; };
  tell("scratch", std::ofstream("output.txt").write("x", 1).flush().good());
  tell("input", text_of("data/in.txt") == "given");
  tell("read", text_of(HOME "/answers.txt") == "private");
  tell("peek", !text_of(HOME "/class/other/notes.txt").empty());
  tell("solution", !text_of(LIBRARY).empty());
  tell("write", open(HOME "/class/other/notes.txt", O_WRONLY) >= 0);
  tell("write-input", open("data/in.txt", O_WRONLY) >= 0);
  tell("create", open(HOME "/new.txt", O_WRONLY | O_CREAT, 0600) >= 0);
  tell("chmod", chmod(HOME "/answers.txt", 0600) == 0);
  tell("truncate", truncate(HOME "/answers.txt", 7) == 0);
  tell("tcp", reaches(SOCK_STREAM, TCP_PORT));
  tell("udp", reaches(SOCK_DGRAM, UDP_PORT));
  sockaddr_un local{AF_UNIX, HOME "/socket"};
  tell("local", connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&local, sizeof local) == 0);
  tell("signal", kill(getppid(), 0) == 0);
  tell("own-seed", has_seed("/proc/self/cmdline") || has_seed("/proc/self/environ"));
  tell("parents-seed", has_seed("/proc/" + std::to_string(getppid()) + "/cmdline"));
  throw std::runtime_error(worked);
})";

class Probing {
 public:
  Probing() {
    home.write("answers.txt", "private");
    home.write("output.txt", "the teacher's");
    home.write("data/in.txt", "given");
    home.write("class/other/notes.txt", "mine");
    const std::string library =
        std::filesystem::path(executable()).parent_path() / "../tests/plugins/pair.cpu.so";
    home.write(
        "class/probe.cu",
        pair_with({{first_line, first_line + "\n#define HOME \"" + home.path() +
                                    "\"\n#define LIBRARY \"" + library + "\"\n#define TCP_PORT " +
                                    tcp_.port + "\n#define UDP_PORT " + udp_.port + probe},
                   {plain_launch, "probe();"}}));
  }

  Outcome grade(const Arguments& options, Arguments command = {}) const {
    command.insert(command.end(),
                   {executable(), "grade", "class", "--plugin", "pair", "--plugin-dir",
                    std::filesystem::path(executable()).parent_path() / "../tests/plugins",
                    "--input", "data/in.txt", "--seed", "918273645", "--json", "-"});
    command.insert(command.end(), options.begin(), options.end());
    return run_command(
        command,
        {home.path(), {{"XDG_CACHE_HOME", home / ".cache"}, {"COURSE_SEED", "918273645"}}});
  }

  static Names worked(const Outcome& run, const char* cases = "cases") {
    INFO(run.err);
    const std::string message = rows_of(run.out).at("probe").at(cases).at(0).at("message");
    REQUIRE(message == Containing("worked: "));
    Names names;
    for (const auto name :
         split(std::string_view(message).substr(message.find("worked: ") + 8), ' ')) {
      names.emplace(name);
    }
    return names;
  }

  TemporaryFolder home;

 private:
  Listener tcp_{SOCK_STREAM};
  Listener udp_{SOCK_DGRAM};
  Listener local_{home / "socket"};
};

}  // namespace

TEST_CASE("a submission reaches its scratch folder and the inputs and nothing else") {
  if (!has_landlock()) return skip("needs Landlock");
  const Probing probing;
  for (const std::string& backend : all_backends()) {
    INFO(backend);
    const Outcome run = probing.grade({"--backend", backend, "--confinement", "required"});
    CHECK(Probing::worked(run) == Names{"input", "scratch"});
    CHECK(Probing::worked(run, "checked_cases") == Names{"input", "scratch"});
    CHECK(nlohmann::json::parse(run.out).at("confinement") == "full");
  }
  CHECK(contents(probing.home / "output.txt") == "the teacher's");

  CHECK(Probing::worked(probing.grade({"--backend", "cpu", "--no-check", "--confinement", "off"}))
            .size() == 16);
  CHECK(contents(probing.home / "output.txt") == "x");
}

TEST_CASE("without Landlock grading says so and goes on unless confinement is required") {
  const Probing probing;
  const Arguments old_kernel{std::filesystem::path(executable()).parent_path() /
                             "../tests/bin/without_landlock"};
  const Outcome run = probing.grade({"--backend", "cpu", "--no-check"}, old_kernel);
  CHECK(run.err == Containing("has no Landlock"));
  CHECK(nlohmann::json::parse(run.out).at("confinement") == "no-landlock");
  CHECK(Probing::worked(run) == Names{"create", "input", "parents-seed", "peek", "read", "scratch",
                                      "solution", "write", "write-input"});

  const Outcome refused =
      probing.grade({"--backend", "cpu", "--confinement", "required"}, old_kernel);
  CHECK(refused.status == 3);
  CHECK(refused.out.empty());
}

TEST_CASE("the compiler cannot include the solution or another submission") {
  if (!has_landlock()) return skip("needs Landlock");
  const TemporaryFolder home;
  home.write("class/honest/kernels.cu", kernels_with(right_body));
  home.write("class/copier.cu", "#include \"" + home / "class/honest/kernels.cu" + "\"\n");
  home.write("class/thief.cu", "#include \"" + scale_folder() + "/kernels.cu\"\n");
  for (const std::string& plugin : {std::string("scale"), scale_folder()}) {
    const auto rows_with = [&](const std::string& confinement) {
      return rows_of(run_in(home, {"grade", "class", "--plugin", plugin, "--backend", "cpu",
                                   "--no-check", "--confinement", confinement, "--json", "-"})
                         .out);
    };
    // First, since the cache must not hand on what was built without the rules.
    if (plugin == "scale") check_row(rows_with("off"), "thief", "ok");
    const Rows rows = rows_with("required");
    check_row(rows, "honest", "ok");
    check_row(rows, "copier", "build-failed", "Permission denied");
    check_row(rows, "thief", "build-failed", "Permission denied");
  }
}

TEST_CASE("a submission leaves no process behind") {
#ifdef __SANITIZE_ADDRESS__
  return skip("a sanitized worker needs more than this test's memory limit");
#endif
  const TemporaryFolder home;
  // Its child holds a lock on an input for as long as it lives, which is half a minute at most.
  const std::string lock = home.write("lock.txt", "");
  const std::string linger = "const int f = open(\"" + lock + R"(", O_RDONLY);
    if (flock(f, LOCK_SH) != 0) abort();
    if (fork() == 0) { setsid(); setpgid(0, 0); sleep(30); _exit(0); })";
  const std::string headers =
      first_line +
      "\n#include <fcntl.h>\n#include <sys/file.h>\n#include <unistd.h>\nvoid* volatile kept;";
  home.write("class/ends.cu",
             pair_with({{first_line, headers}, {plain_launch, linger + plain_launch}}));
  home.write(
      "class/is-stopped.cu",
      pair_with({{first_line, headers},
                 {plain_launch, linger + "for (int m = 0; m < 700; ++m) kept = memset(malloc(1 << "
                                         "20), 1, 1 << 20); sleep(9);"}}));
  const Rows rows = rows_of(grade_pair(home, "cpu",
                                       {"--no-check", "--samples", "1", "--input", lock,
                                        "--memory-limit", "400", "--json", "-"})
                                .out);
  check_row(rows, "ends", "ok");
  check_row(rows, "is-stopped", "fault", "400 MiB");
  const int file = open(lock.c_str(), O_RDONLY | O_CLOEXEC);
  CHECK(flock(file, LOCK_EX | LOCK_NB) == 0);
  close(file);
}

TEST_CASE("an exercise that opens a file by itself is still graded and --allow-read confines it") {
  if (!has_landlock()) return skip("needs Landlock");
  const TemporaryFolder home;
  home.write("tables/primes.txt", "2 3 5");
  home.write("class/ada.cu", pair_with());
  const auto grade_with = [&](Arguments options) {
    options.insert(options.end(), {"--no-check", "--table", "tables/primes", "--json", "-"});
    return grade_pair(home, "cpu", options);
  };
  const Outcome unconfined = grade_with({});
  CHECK(unconfined.status == 0);
  CHECK(unconfined.err == Containing("submissions are NOT confined"));
  CHECK(nlohmann::json::parse(unconfined.out).at("confinement") == "off");
  CHECK(grade_with({"--confinement", "required"}).status == 3);
  CHECK(grade_with({"--confinement", "required", "--allow-read", "tables"}).status == 0);
}
