#include <gpuhost/support/results_json.hpp>

#include "results_fields.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

namespace gpuhost {
namespace {

using Json = nlohmann::ordered_json;
using format_1::fields;
using format_1::names;

template <class T>
concept Sequence = std::ranges::range<T> && !std::same_as<T, std::string>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
Json encode(const T& value);

// JSON has no such numbers, and null would not say which one it was.
Json encode_real(double real) {
  if (std::isfinite(real)) return real;
  Json json;
  json["non_finite"] = std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf";
  return json;
}

bool is_set(bool flag) { return flag; }
bool is_set(double real) { return real != 0; }
bool is_set(std::uint64_t count) { return count != 0; }
bool is_set(Arithmetic arithmetic) { return arithmetic != Arithmetic::unspecified; }
bool is_set(const Timing& timing) { return timing.median != 0 || !timing.samples.empty(); }
bool is_set(const WarpRequest& request) { return !request.offsets.empty(); }
bool is_set(const Parameters& values) { return !values.entries().empty(); }
bool is_set(const Optional auto& maybe) { return maybe.has_value(); }
bool is_set(const auto& list) { return !list.empty(); }

class FieldWriter {
 public:
  Json json = Json::object();

  void operator()(const char* name, const auto& value) { put(name, encode(value)); }
  void required(const char* name, const auto& value) { put(name, encode(value)); }
  void if_set(const char* name, const auto& value) {
    if (is_set(value)) put(name, encode(value));
  }
  void parameters(Parameters all, const Parameters& launch) {
    std::vector<std::string> launch_names;
    for (const auto& [name, value] : launch.entries()) {
      all.set(name, value);
      launch_names.push_back(name);
    }
    put("parameters", encode(all));
    put("launch_parameters", encode(launch_names));
  }
  void put(const char* name, Json value) { json[name] = std::move(value); }
};

template <class T>
Json encode(const T& value) {
  if constexpr (std::same_as<T, double>) {
    return encode_real(value);
  } else if constexpr (std::integral<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return names(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::same_as<T, Value>) {
    if (value.type() == Value::Type::integer) return value.integer();
    return value.type() == Value::Type::real ? encode(value.number()) : encode(value.text());
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (Sequence<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else {
    FieldWriter writer;
    // An ordered object copies all that it holds when it grows, and a case holds much.
    if constexpr (std::same_as<T, CaseResult>) writer.json.get_ref<Json::object_t&>().reserve(28);
    if constexpr (std::same_as<T, Parameters>) {
      for (const auto& [name, entry] : value.entries()) writer(name.c_str(), entry);
    } else if constexpr (std::same_as<T, Section::Block>) {
      writer("type", names(value)[value.index()]);
      std::visit([&](const auto& block) { fields(writer, block); }, value);
    } else {
      if constexpr (std::same_as<T, Results>) writer("format", results_format);
      fields(writer, value);
    }
    return std::move(writer.json);
  }
}

// The path grows as this travels outward, so that reading a good file builds none.
struct BadField {
  std::string complaint;
  std::string path;
};

void expect(bool holds, const char* what) {
  if (!holds) throw BadField{std::string("should be ") + what};
}

const Json* member(const Json& object, const char* name) {
  expect(object.is_object(), "an object");
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

double decode_real(const Json& json) {
  if (json.is_number()) return json.get<double>();
  const Json* which = json.is_object() ? member(json, "non_finite") : nullptr;
  expect(which != nullptr && which->is_string(), "a number");
  return std::strtod(which->get_ref<const std::string&>().c_str(), nullptr);
}

template <std::integral T>
T decode_integer(const Json& json) {
  if (json.is_number_unsigned()) {
    if (const auto n = json.get<std::uint64_t>(); std::in_range<T>(n)) return static_cast<T>(n);
  } else if (json.is_number_integer()) {
    if (const auto n = json.get<std::int64_t>(); std::in_range<T>(n)) return static_cast<T>(n);
  } else if (json.is_number_float()) {
    // Tools that hold every number as a double write 12582912.0 or 1e+20.
    const auto n = json.get<double>();
    const bool fits = n >= static_cast<double>(std::numeric_limits<T>::min()) &&
                      n < static_cast<double>(std::numeric_limits<T>::max());
    if (fits && n == std::floor(n)) return static_cast<T>(n);
  }
  throw BadField{std::is_signed_v<T> ? "should be a whole number" : "should be a count"};
}

Value decode_value(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_boolean()) return json.get<bool>() ? 1 : 0;
  if (json.is_null()) return std::nan("");
  const bool too_large =
      json.is_number_unsigned() && !std::in_range<std::int64_t>(json.get<std::uint64_t>());
  if (json.is_number_integer() && !too_large) return json.get<std::int64_t>();
  return decode_real(json);
}

std::size_t position(const format_1::Names& known, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
}

template <class T>
void decode(const Json& json, T& value);

template <class T>
void decode_member(const Json& json, const char* name, T& value) {
  try {
    decode(json, value);
  } catch (BadField& bad) {
    bad.path = "." + (name + bad.path);
    throw;
  }
}

class FieldReader {
 public:
  const Json& json;

  void operator()(const char* name, auto& value) const {
    if (const Json* found = member(json, name)) decode_member(*found, name, value);
  }
  void if_set(const char* name, auto& value) const { (*this)(name, value); }
  void required(const char* name, auto& value) const {
    if (member(json, name) == nullptr) throw BadField{"is missing", std::string(".") + name};
    (*this)(name, value);
  }
  void parameters(Parameters& problem, Parameters& launch) const {
    Parameters all;
    std::vector<std::string> launch_names{"cuda-block"};
    (*this)("parameters", all);
    (*this)("launch_parameters", launch_names);
    for (const auto& [name, value] : all.entries()) {
      (std::ranges::count(launch_names, name) > 0 ? launch : problem).set(name, value);
    }
  }
};

void decode_block(const Json& json, Section::Block& block) {
  const FieldReader reader{json};
  std::string type;
  reader.required("type", type);
  const std::array<Section::Block, 4> empty{Paragraph{}, List{}, Table{}, Chart{}};
  if (const std::size_t index = position(names(block), type); index < empty.size()) {
    block = empty[index];
    std::visit([&](auto& known) { fields(reader, known); }, block);
  } else {
    block = Paragraph{"(A newer gpuhost would show a block of the type '" + type + "' here.)"};
  }
}

template <Sequence T>
void decode_list(const Json& json, T& list) {
  expect(json.is_array(), "a list");
  if constexpr (requires { list.resize(0); }) list.resize(json.size());
  expect(json.size() == list.size(), "a list of x, y and z");
  for (std::size_t i = 0; i < list.size(); ++i) {
    try {
      decode(json[i], list[i]);
    } catch (BadField& bad) {
      bad.path = "[" + std::to_string(i) + "]" + bad.path;
      throw;
    }
  }
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (std::same_as<T, double>) {
    value = decode_real(json);
  } else if constexpr (std::same_as<T, bool>) {
    expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  } else if constexpr (std::integral<T>) {
    value = decode_integer<T>(json);
  } else if constexpr (std::same_as<T, std::string>) {
    expect(json.is_string(), "text");
    value = json.get_ref<const std::string&>();
  } else if constexpr (std::is_enum_v<T>) {
    std::string name;
    decode(json, name);
    const format_1::Names known = names(value);
    const std::size_t index = position(known, name);
    // A later release may add a kind, which then keeps its default. A status must not be guessed.
    if (index == known.size() && !std::same_as<T, Status>) return;
    if (index == known.size()) {
      throw BadField{"is '" + name + "', but should be " + list_of(known, "or")};
    }
    value = static_cast<T>(index);
  } else if constexpr (std::same_as<T, Value>) {
    value = decode_value(json);
  } else if constexpr (std::same_as<T, Parameters>) {
    expect(json.is_object(), "an object");
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) {
      Value entry;
      decode_member(item, name.c_str(), entry);
      value.set(name, std::move(entry));
    }
  } else if constexpr (std::same_as<T, Section::Block>) {
    decode_block(json, value);
  } else if constexpr (Optional<T>) {
    decode(json, value.emplace());
  } else if constexpr (Sequence<T>) {
    decode_list(json, value);
  } else {
    const FieldReader reader{json};
    fields(reader, value);
  }
}

template <class T>
void decode_whole(const Json& json, T& value) {
  try {
    T fresh;
    decode(json, fresh);
    value = std::move(fresh);
  } catch (const BadField& bad) {
    throw InputError((bad.path.empty() ? "the value" : bad.path.substr(1)) + " " + bad.complaint);
  }
}

}  // namespace

void to_json(Json& json, const Value& value) { json = encode(value); }
void to_json(Json& json, const Parameters& parameters) { json = encode(parameters); }
void to_json(Json& json, const DeviceInfo& device) { json = encode(device); }
void to_json(Json& json, const Finding& finding) { json = encode(finding); }
void to_json(Json& json, const KernelRecord& kernel) { json = encode(kernel); }
void to_json(Json& json, const CaseResult& result) { json = encode(result); }
void to_json(Json& json, const RunInfo& run) { json = encode(run); }
void to_json(Json& json, const Document& document) { json = encode(document); }
void to_json(Json& json, const Results& results) { json = encode(results); }

void from_json(const Json& json, Value& value) { decode_whole(json, value); }
void from_json(const Json& json, Parameters& parameters) { decode_whole(json, parameters); }
void from_json(const Json& json, DeviceInfo& device) { decode_whole(json, device); }
void from_json(const Json& json, Finding& finding) { decode_whole(json, finding); }
void from_json(const Json& json, KernelRecord& kernel) { decode_whole(json, kernel); }
void from_json(const Json& json, CaseResult& result) { decode_whole(json, result); }
void from_json(const Json& json, RunInfo& run) { decode_whole(json, run); }
void from_json(const Json& json, Document& document) { decode_whole(json, document); }
void from_json(const Json& json, Results& results) { decode_whole(json, results); }

}  // namespace gpuhost
