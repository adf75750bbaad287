#include <stdexcept>

#include "peers.hpp"

#ifdef CLA_HAS_GMP
#include <gmp.h>
#endif

namespace cla {

#ifdef CLA_HAS_GMP

std::string why_no_gmp() { return ""; }

void add_gmp(const Limb* a, const Limb* b, Limb* sum, std::size_t limbs) {
  mpn_add_n(sum, a, b, static_cast<mp_size_t>(limbs));
}

#else

std::string why_no_gmp() { return "built without GMP; install libgmp-dev and build again"; }

void add_gmp(const Limb*, const Limb*, Limb*, std::size_t) { throw std::logic_error(why_no_gmp()); }

#endif

}  // namespace cla
