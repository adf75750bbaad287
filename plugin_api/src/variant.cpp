#include <gpuhost/variant.hpp>

#include "facts.hpp"

namespace gpuhost {

Variant Variant::on_host() {
  facts_->on_host = true;
  facts_->takes_all = false;
  if (facts_->kind == VariantKind::teaching) facts_->kind = VariantKind::baseline;
  return *this;
}

Variant Variant::tuned() { return as(VariantKind::tuned); }
Variant Variant::peer() { return as(VariantKind::peer); }
Variant Variant::limit() { return as(VariantKind::limit); }

Variant Variant::as(VariantKind kind) {
  facts_->kind = kind;
  facts_->takes_all = false;
  return *this;
}

Variant Variant::takes(std::vector<std::string> launch_parameters) {
  facts_->takes_all = false;
  facts_->taken = std::move(launch_parameters);
  return *this;
}

Variant Variant::needs_memory(MemoryEstimate estimate) {
  facts_->memory = estimate;
  return *this;
}

Variant Variant::needs_gpu() {
  facts_->needs_gpu = true;
  return *this;
}

Variant Variant::skip(std::string reason) {
  if (!reason.empty()) facts_->skip_reason = std::move(reason);
  return *this;
}

Variant Variant::with_loop_figures() {
  facts_->loop_figures = true;
  return *this;
}

}  // namespace gpuhost
