// The operands of tex and tld4. Results in halves are fetched as floats, and then rounded.
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "host/modules/emulator/ptx/instructions/texture/fetch.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx::texture {
namespace {

const Op* pack_two_halves(Warp& warp, const Op& op, Mask lanes) {
  Each<std::uint32_t> words;
  for (int lane = 0; lane < warp_size; ++lane) {
    words[lane] = float_to_half(warp.lanes<float>(op[1])[lane]) |
                  float_to_half(warp.lanes<float>(op[2])[lane]) << 16;
  }
  warp.write(op[0], words, lanes);
  return op.next();
}

// Only a sparse array has texels that are not resident.
const Op* say_resident(Warp& warp, const Op& op, Mask lanes) {
  warp.write_predicate(op[0], all_lanes, lanes);
  return op.next();
}

void decode_fetch(Decoder& d, Form form) {
  form.dimensions = take_dimensions(d);
  const int count = form.dimensions.count;
  const bool is_packed = d.take_one_of({"v4", "v2"}) == 1;
  const bool has_halves = d.take_type().kind == Type::half;
  form.has_integers = d.take_type().is_integer();
  if (form.has_integers && (form.dimensions.is_cube || form.has_gradients || form.gathers)) {
    throw Missing{};
  }

  const bool asks_residency = d.operand(0).kind == Operand::pair;
  const Operand& results = asks_residency ? d.operand(0).parts.at(0) : d.operand(0);
  if (results.parts.size() != (is_packed ? 2 : 4) || (is_packed && !has_halves)) throw Missing{};
  std::array<Operand, 4> floats;
  for (int i = 0; i < 4; ++i) {
    floats[i] = has_halves ? d.temporary(b32) : results.parts[i];
    d.write(floats[i], b32);
  }

  read_handle(d, d.operand(1));
  const Operand& coordinates = coordinates_in(d.operand(1));
  const Type type = form.has_integers ? s32 : f32;
  const int layers = form.dimensions.has_layer ? 1 : 0;
  read_elements(d, coordinates, u32, layers);
  read_elements(d, coordinates, type, count, layers);
  std::size_t next = 2;
  if (form.has_level) d.read(next++, type);
  for (int i = 0; i < (form.has_gradients ? 2 : 0); ++i) {
    read_elements(d, d.operand(next++), f32, count);
  }
  form.has_offsets = next < d.operand_count() && d.operand(next).kind == Operand::vector;
  if (form.has_offsets) read_elements(d, d.operand(next++), s32, count);
  if (next < d.operand_count()) throw Missing{};  // a depth to compare with, which is for graphics
  d.emit(fetch_handler(), std::bit_cast<std::uint32_t>(form));

  for (std::size_t i = 0; has_halves && i < results.parts.size(); ++i) {
    d.write(results.parts[i], is_packed ? b32 : b16).read(floats[is_packed ? 2 * i : i], f32);
    d.read(floats[is_packed ? 2 * i + 1 : i], f32).emit(pack_two_halves);
  }
  if (asks_residency) d.write(d.operand(0).parts.at(1), pred).emit(say_resident);
}

}  // namespace

void decode_tex(Decoder& d) {
  const int detail = d.take_one_of({"base", "level", "grad"});
  decode_fetch(d, {.has_level = detail == 1, .has_gradients = detail == 2});
}

void decode_tld4(Decoder& d) {
  const int channel = d.take_one_of({"r", "g", "b", "a"});
  if (channel < 0) throw Missing{};
  decode_fetch(d, {.gathers = true, .gathered_channel = static_cast<std::uint8_t>(channel)});
}

}  // namespace gpuhost::emulator::ptx::texture
