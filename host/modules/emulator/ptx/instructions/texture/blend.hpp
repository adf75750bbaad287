// Linear filtering, with the arithmetic of an H100.
//
// The texture unit blends four texels at a time. Their weights are whole numbers, and the weights
// of all texels of a fetch add up to 256. Normalised integers are blended as 16-bit integers.
// Floats are cut off four bits below the last bit of the largest of the four, and the sum is
// rounded to the texture's own precision, with ties away from zero.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "host/modules/emulator/ptx/instructions/texture/coordinates.hpp"
#include "host/modules/emulator/ptx/instructions/texture/texels.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx::texture {

// Two by two texels, row by row.
struct Quad {
  std::array<Channels, 4> texels;
  std::array<Each<int>, 4> weights;
  int count = 4;  // the texels after these have no weight in any lane

  // Shares out `total`: first between the columns, and then within each.
  void weigh(const Each<int>& total, const Axis& x, const Axis& y) {
    int beyond = 0;  // 1 if any lane needs the second column, and 2 if any needs the second row
    for (int lane = 0; lane < warp_size; ++lane) {
      const int right = (total[lane] * x.fraction[lane] + whole / 2) >> 8;
      const int left = total[lane] - right;
      weights[3][lane] = (right * y.fraction[lane] + whole / 2) >> 8;
      weights[2][lane] = (left * y.fraction[lane] + whole / 2 - 1) >> 8;
      weights[1][lane] = right - weights[3][lane];
      weights[0][lane] = left - weights[2][lane];
      beyond |= (x.fraction[lane] != 0 ? 1 : 0) | (y.fraction[lane] != 0 ? 2 : 0);
    }
    count = beyond >= 2 ? 4 : beyond + 1;
  }
};

// The bits of the float for a weighted sum of normalised integers.
inline std::uint32_t blended_integers(int sum, Format format) {
  const bool is_signed = format.kind == ChannelKind::signed_integer;
  const bool is_byte = format.channel_bytes == 1;
  // 255 becomes 65535 exactly, but 127 is stretched to 32767 only roughly.
  const int stretched = sum + (((sum >> 4) + (sum >> 12) + 4) >> 3);
  const int wide = is_signed && is_byte ? stretched : (sum * (is_byte ? 257 : 1) + whole / 2) >> 8;
  const float one = is_signed ? 32767 : 65535;
  return std::bit_cast<std::uint32_t>(static_cast<float>(std::max(wide, -32767)) / one);
}

class Blend {
 public:
  explicit Blend(const Texture& texture) : texture_(texture) {
    // Adding to -0 keeps the sign of a zero.
    for (int channel = 0; channel < texture.format.channels; ++channel) sums_[channel].fill(-0.0);
  }

  // This spoils the quad's texels.
  void add(Quad& quad) {
    for (int channel = 0; channel < texture_.format.channels; ++channel) {
      if (has_floats(channel)) {
        add_floats(quad, channel);
        continue;
      }
      for (int i = 0; i < quad.count; ++i) {
        for (int lane = 0; lane < warp_size; ++lane) {
          sums_[channel][lane] +=
              quad.weights[i][lane] * static_cast<int>(quad.texels[i][channel][lane]);
        }
      }
    }
  }

  void finish(Channels& result) const {
    const Format format = texture_.format;
    for (int channel = 0; channel < texture_.format.channels; ++channel) {
      if (has_floats(channel)) {
        round_floats(result[channel], sums_[channel]);
      } else {
        for (int lane = 0; lane < warp_size; ++lane) {
          result[channel][lane] = blended_integers(static_cast<int>(sums_[channel][lane]), format);
        }
      }
    }
  }

 private:
  bool has_floats(int channel) const {
    return texture_.format.kind == ChannelKind::real || is_srgb(texture_, channel);
  }

  // Of the precision in which floats are blended; sRGB values count as halves.
  bool is_single() const { return texture_.format.channel_bytes == 4; }

  void add_floats(Quad& quad, int channel) {
    constexpr std::uint32_t exponent = 0x7F800000, sign = 0x80000000;
    const bool srgb = is_srgb(texture_, channel);

    // The bits of a power of two, of which a fixed part is the step.
    alignas(64) Each<std::uint32_t> top;
    top.fill(std::bit_cast<std::uint32_t>(is_single() ? 0x1p-126F : 0x1p-14F));
    for (int i = 0; i < quad.count; ++i) {
      Each<std::uint32_t>& texels = quad.texels[i][channel];
      if (srgb) raise_to_srgb_steps(top, texels, quad.weights[i]);
      if (!is_single()) convert_channel(texels, texture_, channel);
      const std::uint32_t counted = srgb ? 0 : exponent;
      for (int lane = 0; lane < warp_size; ++lane) {
        // A texel without weight counts for nothing even if it is NaN, and a denormal float is 0.
        const std::uint32_t bits = quad.weights[i][lane] != 0 ? texels[lane] : sign;
        texels[lane] = (bits & exponent) != 0 ? bits : bits & sign;
        top[lane] = std::max(top[lane], bits & counted);
      }
    }

    const double part = srgb ? 1 : (is_single() ? 0x1p-27 : 0x1p-14);
    for (int i = 0; i < quad.count; ++i) {
      for (int lane = 0; lane < warp_size; ++lane) {
        const double step = std::bit_cast<float>(std::min(top[lane], exponent - (1U << 23))) * part;
        // Negating the exponent is quicker than dividing.
        const auto inverse =
            std::bit_cast<double>((2046ULL << 52) - std::bit_cast<std::uint64_t>(step));
        const double steps =
            std::trunc(std::bit_cast<float>(quad.texels[i][channel][lane]) * inverse);
        sums_[channel][lane] += quad.weights[i][lane] * steps * step;
      }
    }
  }

  [[gnu::noinline]] static void raise_to_srgb_steps(Each<std::uint32_t>& top,
                                                    const Each<std::uint32_t>& codes,
                                                    const Each<int>& weights) {
    for (int lane = 0; lane < warp_size; ++lane) {
      const auto step = std::bit_cast<std::uint32_t>(srgb_values()[codes[lane]].step);
      if (weights[lane] != 0) top[lane] = std::max(top[lane], step);
    }
  }

  void round_floats(Each<std::uint32_t>& result, const Each<double>& sums) const {
    const int dropped = 52 - (is_single() ? single_format : half_format).fraction_bits;
    const std::uint64_t last_bit = std::uint64_t{1} << dropped;
    const std::uint32_t nan = is_single() ? 0x7FFFFFFF : 0x7FFFE000;
    // Adding the least normal half gives a denormal one the exponent at which it is rounded. A
    // denormal float becomes 0.
    const double least_half = is_single() ? 0 : 0x1p-14;
    for (int lane = 0; lane < warp_size; ++lane) {
      const double size = std::abs(sums[lane]) * (1.0 / whole);
      const double lift = size < least_half ? least_half : 0;
      const std::uint64_t bits =
          (std::bit_cast<std::uint64_t>(size + lift) + last_bit / 2) & -last_bit;
      const auto rounded = static_cast<float>(std::bit_cast<double>(bits) - lift);
      const auto sum = static_cast<float>(sums[lane]);
      const float value = std::copysign(rounded < 0x1p-126F ? 0 : rounded, sum);
      result[lane] = std::isnan(sum) ? nan : std::bit_cast<std::uint32_t>(value);
    }
  }

  const Texture& texture_;
  alignas(64) std::array<Each<double>, 4> sums_;
};

}  // namespace gpuhost::emulator::ptx::texture
