// The formats of texels.
#include "host/modules/emulator/ptx/instructions/texture/texels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/modules/emulator/ptx/machine/counting.hpp"
#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"
#include "host/modules/emulator/runtime/reach.hpp"

namespace gpuhost::emulator::ptx::texture {
namespace {

template <class Channel, int count>
void read_as(Channels& channels, const Reader& reader, const Addresses& addresses, Mask lanes) {
  using Texel = std::array<Channel, count>;
  const auto unpack = [&](int lane, const Texel& texel) {
    for (int channel = 0; channel < count; ++channel) channels[channel][lane] = texel[channel];
  };
  count_request(reader.warp, reader.op, StateSpace::global, Access::load,
                {addresses, lanes, sizeof(Texel)});
  if (reader.texture.array && !analysing()) {
    // An address inside an array needs no check.
    static constexpr Texel nothing{};
    for (int lane = 0; lane < warp_size; ++lane) {
      const Texel* const texel = storage_of(reinterpret_cast<Texel*>(addresses[lane]));
      unpack(lane, lanes == all_lanes || (lanes & Warp::lane_bits[lane]) != 0 ? *texel : nothing);
    }
    return;
  }
  Each<Texel> texels{};
  load_each(reader.warp, reader.op, StateSpace::global, addresses, lanes, sizeof(Texel),
            texels.data());
  for (int lane = 0; lane < warp_size; ++lane) unpack(lane, texels[lane]);
}

template <class Channel>
constexpr std::array readers{read_as<Channel, 1>, read_as<Channel, 2>, read_as<Channel, 4>};

std::uint32_t extended(std::uint32_t bits, const Format& format) {
  const int unused = 32 - 8 * format.channel_bytes;
  const std::uint32_t high = bits << unused;
  return format.kind == ChannelKind::signed_integer ? static_cast<std::int32_t>(high) >> unused
                                                    : high >> unused;
}

std::uint32_t srgb_for(float value) {
  const double linear = value > 0 ? std::min(value, 1.0F) : 0;
  return std::lround(
      255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055));
}

}  // namespace

void read_texels(Channels& channels, const Reader& reader, const Addresses& addresses, Mask lanes) {
  static constexpr std::array table{readers<std::uint8_t>, readers<std::uint16_t>,
                                    readers<std::uint32_t>};
  const Format format = reader.texture.format;
  table[format.channel_bytes / 2][format.channels / 2](channels, reader, addresses, lanes);
  if (format.kind != ChannelKind::signed_integer) return;
  for (int channel = 0; channel < format.channels; ++channel) {
    for (std::uint32_t& bits : channels[channel]) bits = extended(bits, format);
  }
}

// The colour is first turned into a texel of the texture's own format. Integers that are read as
// they are take the float's bits.
void read_border(Channels& channels, const Texture& texture, Mask lanes) {
  const Format format = texture.format;
  const bool is_number = format.kind == ChannelKind::real || texture.sampler.reads_normalised != 0;
  for (int channel = 0; channel < format.channels; ++channel) {
    const float colour = texture.sampler.border[channel];
    const std::uint32_t bits = is_srgb(texture, channel) ? srgb_for(colour)
                               : is_number               ? channel_for(colour, format)
                                           : extended(std::bit_cast<std::uint32_t>(colour), format);
    for (int lane = 0; lane < warp_size; ++lane) {
      channels[channel][lane] =
          (lanes & Warp::lane_bits[lane]) != 0 ? bits : channels[channel][lane];
    }
  }
}

void convert_channel(Each<std::uint32_t>& bits, const Texture& texture, int channel) {
  const Format format = texture.format;
  const auto convert = [&](auto function) {
    for (std::uint32_t& word : bits) word = std::bit_cast<std::uint32_t>(function(word));
  };
  if (is_srgb(texture, channel)) {
    convert([&values = srgb_values()](std::uint32_t word) { return values[word].value; });
  } else if (texture.sampler.reads_normalised != 0) {
    const int value_bits =
        8 * format.channel_bytes - (format.kind == ChannelKind::signed_integer ? 1 : 0);
    const auto one = static_cast<float>((1 << value_bits) - 1);
    convert([=](std::int32_t word) { return std::max(static_cast<float>(word) / one, -1.0F); });
  } else if (format.kind == ChannelKind::real && format.channel_bytes == 2) {
    convert([](std::uint32_t word) { return from_half(word); });
  }
}

const std::array<SrgbValue, 256>& srgb_values() {
  static const auto values = [] {
    std::array<SrgbValue, 256> table{};
    double step = 0x1p-14;
    for (int code = 0; code < 256; ++code) {
      for (const int coarser_from : {32, 48, 64, 96, 136, 184, 248}) {
        step *= code == coarser_from ? 2 : 1;
      }
      const double x = code / 255.0;
      const double exact = x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
      table[code] = {static_cast<float>(std::round(exact / step) * step), static_cast<float>(step)};
    }
    return table;
  }();
  return values;
}

std::uint32_t channel_for(float value, const Format& format) {
  if (format.channel_bytes == 4) return std::bit_cast<std::uint32_t>(value);
  if (format.kind == ChannelKind::real) return narrowed(value, half_format, Rounding::toward_zero);
  const bool is_signed = format.kind == ChannelKind::signed_integer;
  const int bits = 8 * format.channel_bytes - (is_signed ? 1 : 0);
  if (std::isnan(value) || (value < 0 && !is_signed)) return 0;
  // The hardware multiplies by 2^bits - 1 in fixed point, with four bits after the point.
  const auto fixed = static_cast<int>(std::ldexp(std::min(std::abs(value), 1.0F), bits + 4));
  const int rounded = (fixed - (fixed >> bits) + 7) >> 4;
  return value < 0 ? -rounded : rounded;
}

}  // namespace gpuhost::emulator::ptx::texture
