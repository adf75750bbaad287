// How the host finds an exercise in a library. Not part of the API.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

namespace gpuhost {

class Description;
class Exercise;
class Launch;

namespace detail {

// Raised with every change to the layout of a type in these headers or in src/facts.hpp.
inline constexpr std::uint32_t api_version = 8;

struct Thrown {
  enum class Kind { input, machine, out_of_memory, other };
  Kind kind = Kind::other;
  std::string message;
};

// Tells what the exception in flight is. Each library has its own copy, which knows that library's
// types, so that nothing rests on RTTI across the boundary.
Thrown identify_exception();

// Lives as long as the library, which is never unloaded.
struct PluginEntry {
  std::uint32_t api_version;  // stays first, so that any host can read it from any plugin
  const char* name;
  void (*describe)(Description&);
  Exercise* (*create)();
  Thrown (*identify_exception)();
  bool has_launch;
};

template <class T>
concept InheritsLaunch = std::is_same_v<decltype(&T::launch), void (Exercise::*)(const Launch&)>;

[[noreturn]] void throw_no_launch();

template <class T>
void describe(Description& description) {
  if constexpr (requires { T::describe(description); }) {
    T::describe(description);
  } else {
    static_assert(
        !requires { &T::describe; },
        "write `static void describe(gpuhost::Description& d)`: it must be static and public");
  }
}

template <class T>
Exercise* create() {
  static_assert(std::is_base_of_v<Exercise, T>, "write `class Name : public gpuhost::Exercise`");
  static_assert(!std::is_abstract_v<T>,
                "a stage is missing. Write all three, each with `override`: "
                "void setup(const gpuhost::Problem&), void allocate(gpuhost::Device&) "
                "and void verify(gpuhost::Verdict&)");
  return new T;
}

}  // namespace detail
}  // namespace gpuhost
