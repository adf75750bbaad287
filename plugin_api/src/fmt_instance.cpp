// The one place that compiles fmt's engine. Other files include only <fmt/core.h> and call
// fmt::format or fmt::print, which saves seconds of compiling in each, and nothing needs libfmt at
// run time.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace gpuhost::detail {

[[gnu::used]] std::string (*const emit_vformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
[[gnu::used]] void (*const emit_vprint)(fmt::string_view, fmt::format_args) = &fmt::vprint;

[[gnu::used]] void (*const emit_vprint_to)(std::FILE*, fmt::string_view,
                                           fmt::format_args) = &fmt::vprint;

}  // namespace gpuhost::detail
