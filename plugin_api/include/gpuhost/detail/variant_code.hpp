// How a variant's code is kept without the exercise's type. Not part of the API.
#pragma once

#include <functional>
#include <type_traits>
#include <utility>

namespace gpuhost {

class Exercise;

namespace detail {

// A variant's part in the stage that is handed an `Argument`.
template <class Argument>
struct StageCode {
  std::function<void(Exercise&, Argument&)> call;
  bool (*fits)(Exercise&) = nullptr;  // whether the exercise is of the class that `call` needs
};

// The class of which some code is a member, or which it takes first. These are never called.
template <class Class, class Member>
Class* owner_of(Member Class::*);
template <class Result, class Class, class... Rest>
Class* first_parameter_of(std::function<Result(Class&, Rest...)>);
template <class Code>
auto owner_of(Code code) -> decltype(first_parameter_of(std::function{code}));

template <class Argument, class Code, class... Extra>
StageCode<Argument> stage_code(Code code, Extra... extra) {
  if constexpr (requires { owner_of(code); }) {
    using Owner = std::remove_pointer_t<decltype(owner_of(code))>;
    constexpr bool takes_argument =
        std::is_invocable_v<const Code&, Owner&, Argument&, const Extra&...>;
    constexpr bool is_callable =
        takes_argument || std::is_invocable_v<const Code&, Owner&, const Extra&...>;
    static_assert(is_callable,
                  "a variant's code takes what its stage is handed (runs: const gpuhost::Launch&, "
                  "allocates: gpuhost::Device&, verifies: gpuhost::Verdict&, cross_checks: "
                  "gpuhost::Trial&) or nothing, and then the values that follow it in the call");
    const auto call = [code = std::move(code), extra...](Exercise& exercise,
                                                         [[maybe_unused]] Argument& argument) {
      if constexpr (takes_argument) {
        std::invoke(code, dynamic_cast<Owner&>(exercise), argument, extra...);
      } else if constexpr (is_callable) {
        std::invoke(code, dynamic_cast<Owner&>(exercise), extra...);
      }
    };
    return {call, [](Exercise& exercise) { return dynamic_cast<Owner*>(&exercise) != nullptr; }};
  } else {
    static_assert(sizeof(Code) == 0,
                  "a variant's code is a member of the exercise, as in &Dot::shuffle, or a lambda "
                  "that names the exercise's class first, as in [](Dot& dot) { ... }");
    return {};
  }
}

}  // namespace detail
}  // namespace gpuhost
