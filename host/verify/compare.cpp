#include "host/verify/compare.hpp"

#include "host/verify/poison.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace gpuhost {
namespace {

using detail::ElementType;

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

std::string scalar_text(const std::byte* scalar, const ElementType& type) {
  const std::size_t bytes = type.scalar_bytes;
  if (type.scalar == ElementType::Scalar::real) {
    return bytes == 4 ? fmt::format("{}", load<float>(scalar))
                      : fmt::format("{}", real_at(scalar, bytes));
  }
  if (type.scalar == ElementType::Scalar::opaque) {
    std::string text = "bytes";
    for (std::size_t i = 0; i < std::min<std::size_t>(bytes, 32); ++i) {
      text += fmt::format(" {:02x}", static_cast<unsigned>(scalar[i]));
    }
    return text;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, scalar, bytes);
  if (type.scalar == ElementType::Scalar::unsigned_integer) return std::to_string(bits);
  const std::size_t unused = 64 - 8 * bytes;
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

// How many values of its type lie between two finite numbers.
template <class Real, class Bits>
std::uint64_t steps_between(double a, double b) {
  const auto rank = [](double value) {
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const auto bits = std::bit_cast<Bits>(static_cast<Real>(value));
    return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
  };
  return std::max(rank(a), rank(b)) - std::min(rank(a), rank(b));
}

// Of the finite values other than 0, in short stretches all over the array.
double median_magnitude(const Elements& values) {
  constexpr std::size_t stretch = 64;
  std::vector<double> sizes;
  for (std::size_t first = 0; first < values.count; first += std::max(stretch, values.count / 61)) {
    const std::size_t count = std::min(stretch, values.count - first);
    const std::byte* piece = values.fetch(first, count);
    for (std::size_t i = 0; i < count * values.type.lanes(); ++i) {
      const double value = real_at(piece + i * values.type.scalar_bytes, values.type.scalar_bytes);
      if (value != 0 && std::isfinite(value)) sizes.push_back(std::abs(value));
    }
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>((sizes.size() - 1) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

Tolerance settled(Tolerance tolerance, const ElementType& type, const Elements& expected) {
  if (!(tolerance.absolute >= 0 && tolerance.relative >= 0)) {
    throw std::invalid_argument("a tolerance is negative or NaN");
  }
  if (!tolerance.follows_data) return tolerance;
  const double relative = type.scalar_bytes == 4 ? 1e-5 : 1e-12;
  return {tolerance.absolute + relative * median_magnitude(expected), tolerance.relative + relative,
          tolerance.ulps};
}

class Comparer {
 public:
  Comparer(const Elements& got, const Elements& expected, const Tolerance* tolerance,
           std::optional<std::uint64_t> poison)
      : got_(got.type),
        expected_(expected.type),
        is_real_(got.type.scalar == ElementType::Scalar::real),
        is_exact_(tolerance == nullptr),
        tolerance_(is_exact_ ? Tolerance{} : settled(*tolerance, got.type, expected)),
        poison_(poison) {}

  void add(const std::byte* got, const std::byte* expected, std::size_t first, std::size_t count) {
    const std::size_t lanes = got_.lanes();
    if (is_exact_ && std::memcmp(got, expected, count * got_.bytes) == 0) {
      result_.matched_poison |=
          poison_ && holds_poison(got, count * lanes, got_.scalar_bytes, *poison_);
      result_.mismatch.right.add_run(first, count);
      return;
    }
    for (std::size_t index = first; index < first + count; ++index) {
      bool is_right = true;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (!matches(got, expected) && std::exchange(is_right, false)) {
          record(index, lane, got, expected);
        }
        got += got_.scalar_bytes;
        expected += expected_.scalar_bytes;
      }
      if (is_right) result_.mismatch.right.add(index);
    }
  }

  const Comparison& result() const { return result_; }

 private:
  bool is_unwritten(const std::byte* got) const {
    return poison_ && is_poison(got, got_.scalar_bytes, *poison_);
  }

  double allowed_for(double expected) const {
    return tolerance_.absolute + tolerance_.relative * std::abs(expected);
  }

  bool is_close(double got, double expected) const {
    if (std::abs(got - expected) <= allowed_for(expected)) return true;
    if (tolerance_.ulps == 0) return false;
    return (got_.scalar_bytes == 4
                ? steps_between<float, std::uint32_t>(got, expected)
                : steps_between<double, std::uint64_t>(got, expected)) <= tolerance_.ulps;
  }

  bool matches(const std::byte* got, const std::byte* expected) {
    if (!is_real_) return std::memcmp(got, expected, got_.scalar_bytes) == 0;
    const double value = real_at(got, got_.scalar_bytes);
    const double wanted = real_at(expected, expected_.scalar_bytes);
    if (std::isnan(wanted)) return std::isnan(value) && !is_unwritten(got);
    if (std::isinf(wanted)) return value == wanted;
    if (wanted != 0) {
      ++result_.non_zero;
      if (is_close(0, wanted)) ++result_.zero_passes;
    }
    return std::isfinite(value) && is_close(value, wanted);
  }

  void record(std::size_t index, std::size_t lane, const std::byte* got,
              const std::byte* expected) {
    Mismatch& mismatch = result_.mismatch;
    if (mismatch.wrong.count == 0) {
      if (got_.lanes() > 1) mismatch.lane = {'.', "xyzw"[lane]};
      mismatch.got = is_unwritten(got) ? "nothing" : scalar_text(got, got_);
      mismatch.expected = scalar_text(expected, expected_);
      const double allowed = is_real_ ? allowed_for(real_at(expected, expected_.scalar_bytes)) : 0;
      if (allowed > 0 && std::isfinite(allowed)) {
        mismatch.allowed = fmt::format("{:.3g}", allowed);
      } else if (tolerance_.ulps > 0) {
        mismatch.allowed = fmt::format("{} ULP", tolerance_.ulps);
      }
    }
    mismatch.wrong.add(index);
    if (is_unwritten(got)) {
      mismatch.unwritten.add(index);
    } else if (is_real_ && !std::isfinite(real_at(got, got_.scalar_bytes))) {
      ++mismatch.not_finite;
    } else if (is_poison(got, got_.scalar_bytes, 0)) {
      ++mismatch.zeros;
    }
  }

  ElementType got_;
  ElementType expected_;
  bool is_real_;
  bool is_exact_;
  Tolerance tolerance_;
  std::optional<std::uint64_t> poison_;
  Comparison result_;
};

}  // namespace

double real_at(const std::byte* scalar, std::size_t bytes) {
  if (bytes == sizeof(float)) return load<float>(scalar);
  if (bytes == sizeof(double)) return load<double>(scalar);
  return static_cast<double>(load<long double>(scalar));
}

Elements elements_of(const detail::HostArray& array) {
  return {array.type, array.count, [array](std::size_t first, std::size_t /*count*/) {
            return static_cast<const std::byte*>(array.data) + first * array.type.bytes;
          }};
}

Comparison compare_elements(const Elements& got, const Elements& expected,
                            const Tolerance* tolerance, std::optional<std::uint64_t> poison) {
  const std::size_t piece = std::max<std::size_t>(1, (std::size_t{4} << 20) / got.type.bytes);
  Comparer comparer(got, expected, tolerance, poison);
  for (std::size_t first = 0; first < got.count; first += piece) {
    const std::size_t count = std::min(piece, got.count - first);
    comparer.add(got.fetch(first, count), expected.fetch(first, count), first, count);
  }
  return comparer.result();
}

}  // namespace gpuhost
