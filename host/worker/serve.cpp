#include "host/worker/serve.hpp"

#include "host/model/channel.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/worker/service.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <cstdlib>
#include <fstream>

namespace gpuhost {

int serve(const Arguments& /*arguments*/) {
  constexpr int socket = 3;
  if (struct stat status{}; fstat(socket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("`gpuhost worker` is started by gpuhost itself");
  }
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  // If memory runs out, let the case die and not the sweep; and let no crash litter the folder.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // or a crash would swallow a printf
  if (std::getenv(Confiner::variable) != nullptr) load_module<Confiner>().confine_worker();

  // A `verify` that reads in pieces would otherwise get fresh pages from the system for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);

  Channel channel(socket);
  Service service([&](Stage stage) { channel.send(Reply{StageEntered{stage}}); });
  while (channel.receive()) {
    for (Question question; channel.take(question);) {
      Reply reply;
      try {
        reply = service.answer(question);
      } catch (...) {
        reply = detail::identify_exception();
      }
      channel.send(reply);
    }
  }
  // After a fault, releasing the buffers would only raise more errors.
  std::exit(0);
}

}  // namespace gpuhost
