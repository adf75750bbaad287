// Both ends are the same executable, so a struct travels as the plain list of its members.
#include "host/model/codec.hpp"

#include <gpuhost/support/results_json.hpp>

#include <nlohmann/json.hpp>
#include <tuple>

namespace gpuhost {
namespace {

using Json = nlohmann::ordered_json;

// clang-format off
auto members(OptionFacts& o) {
  return std::tie(o.name, o.help, o.type, o.scope, o.defaults, o.cpu_defaults, o.choices, o.minimum,
                  o.maximum, o.multiple, o.letter, o.positional, o.default_text, o.partners,
                  o.is_macro, o.tuning_values);
}
auto members(VariantFacts& v) {
  return std::tie(v.name, v.help, v.kind, v.on_host, v.needs_nvcc, v.needs_gpu, v.takes_all,
                  v.taken, v.skip_reason, v.loop_figures);
}
auto members(PluginFacts& d) {
  return std::tie(d.name, d.summary, d.options, d.variants, d.variant_option, d.variant_letter,
                  d.check_cases, d.grading_cases);
}
auto members(RunSettings& s) {
  return std::tie(s.library, s.backend, s.device, s.seed, s.samples, s.timeout, s.concludes,
                  s.only_counts, s.exclusive);
}
auto members(CaseOutcome& o) {
  return std::tie(o.result, o.spoils_process, o.lines, o.warnings, o.keys_seen, o.input_error);
}
auto members(PlanRequest& r) {
  return std::tie(r.given, r.variants, r.checking, r.grading, r.for_learner, r.macros, r.searching);
}
auto members(BackendSettings& s) {
  return std::tie(s.device, s.managed, s.cold_cache, s.checking, s.plugin_has_managed_memory,
                  s.explaining, s.gpu);
}
auto members(PlannedCase& p) { return std::tie(p.result, p.settings, p.cuda_block, p.order, p.is_repeat); }
auto members(SearchSpace& s) { return std::tie(s.problem, s.dimensions); }
auto members(SweepPlan& p) { return std::tie(p.cases, p.warnings, p.spaces, p.allowed); }
auto members(DeviceList& l) { return std::tie(l.devices, l.exclusive, l.why_none); }
auto members(DescribeQuestion& q) { return std::tie(q.library, q.backend, q.checking); }
auto members(DevicesQuestion& q) { return std::tie(q.backend); }
auto members(OpenQuestion& q) { return std::tie(q.settings); }
auto members(PlanQuestion& q) { return std::tie(q.settings, q.request, q.device); }
auto members(PointsQuestion& q) { return std::tie(q.space, q.points, q.wants_cases); }
auto members(CaseQuestion& q) { return std::tie(q.settings, q.planned, q.keys_seen); }
auto members(ReportQuestion& q) { return std::tie(q.library, q.results); }
auto members(StageEntered& s) { return std::tie(s.stage); }
auto members(detail::Thrown& t) { return std::tie(t.kind, t.message); }
// clang-format on

template <class T>
concept Listed = requires(T& value) {
  members(value);
};

template <class T>
concept Alternatives = requires {
  std::variant_size<T>::value;
};

template <class T>
concept ListOfListed = Listed<typename T::value_type>;

template <class T>
Json pack(const T& value) {
  Json list = Json::array();
  if constexpr (Listed<T>) {
    std::apply([&](const auto&... member) { (list.push_back(pack(member)), ...); },
               members(const_cast<T&>(value)));
  } else if constexpr (Alternatives<T>) {
    list.push_back(value.index());
    std::visit([&](const auto& held) { list.push_back(pack(held)); }, value);
  } else if constexpr (ListOfListed<T>) {
    for (const auto& item : value) list.push_back(pack(item));
  } else {
    return Json(value);
  }
  return list;
}

template <class T>
void unpack(const Json& json, T& value) {
  if constexpr (Listed<T>) {
    std::size_t i = 0;
    std::apply([&](auto&... member) { (unpack(json.at(i++), member), ...); }, members(value));
  } else if constexpr (Alternatives<T>) {
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      ((json.at(0) == index ? unpack(json.at(1), value.template emplace<index>()) : void()), ...);
    }
    (std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (ListOfListed<T>) {
    for (const Json& item : json) unpack(item, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

// Unlike JSON text, CBOR carries file names that are no UTF-8.
std::string to_bytes(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace

std::string encode(const Question& question) { return to_bytes(pack(question)); }
std::string encode(const Reply& reply) { return to_bytes(pack(reply)); }
void decode(const std::string& bytes, Question& question) {
  unpack(Json::from_cbor(bytes), question);
}
void decode(const std::string& bytes, Reply& reply) { unpack(Json::from_cbor(bytes), reply); }

}  // namespace gpuhost
