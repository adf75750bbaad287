#include "host/modules/emulator/library.hpp"

#include "host/modules/emulator/analyses/list.hpp"

namespace gpuhost::emulator {
namespace {

Scene& started_scene() {
  static Scene* const scene = [] {
    auto* const made = new Scene(engine_sites());  // like the analyses, it is never destroyed
    start_analyses(make_analyses(*made));
    return made;
  }();
  return *scene;
}

}  // namespace

void start_checking() { started_scene(); }

std::vector<Finding> take_findings() {
  Scene& scene = started_scene();
  const auto lock = lock_events();
  return scene.findings.take();
}

}  // namespace gpuhost::emulator
