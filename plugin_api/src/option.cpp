#include <gpuhost/option.hpp>

#include "facts.hpp"

#include <algorithm>

namespace gpuhost {

Option Option::at_least(double minimum) {
  facts_->minimum = minimum;
  return *this;
}

Option Option::at_most(double maximum) {
  facts_->maximum = maximum;
  return *this;
}

Option Option::multiple_of(std::int64_t multiple) {
  facts_->multiple = std::max<std::int64_t>(multiple, 1);
  return *this;
}

Option Option::together_with(std::string other_option) {
  facts_->partners.push_back(std::move(other_option));
  return *this;
}

Option Option::short_name(char letter) {
  facts_->letter = letter;
  return *this;
}

Option Option::positional() {
  facts_->positional = true;
  return *this;
}

Option Option::on_cpu(Value smaller) {
  facts_->cpu_defaults = {std::move(smaller)};
  return *this;
}

Option Option::for_launch() {
  facts_->scope = OptionFacts::Scope::launch;
  return *this;
}

Option Option::default_text(std::string text) {
  facts_->default_text = std::move(text);
  return *this;
}

Option Option::as_setting() {
  facts_->scope = OptionFacts::Scope::setting;
  return *this;
}

}  // namespace gpuhost
