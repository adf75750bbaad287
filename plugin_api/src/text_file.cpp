#include <gpuhost/files.hpp>

#include <gpuhost/error.hpp>

#include <iconv.h>
#include <algorithm>
#include <cerrno>
#include <optional>

// In a conda environment <iconv.h> is GNU libiconv's, which renames these three functions to its
// own. Plugins are not linked with that library, so the names go back to the C library's.
#ifdef _LIBICONV_VERSION
#undef iconv_open
#undef iconv
#undef iconv_close
extern "C" iconv_t iconv_open(const char*, const char*);
extern "C" std::size_t iconv(iconv_t, char**, std::size_t*, char**, std::size_t*);
extern "C" int iconv_close(iconv_t);
#endif

namespace gpuhost {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string text;
  std::string chunk(1 << 16, '\0');
  char* from = bytes.data();
  std::size_t left = bytes.size();
  for (bool is_valid = true; left > 0 && is_valid;) {
    char* to = chunk.data();
    std::size_t room = chunk.size();
    is_valid = iconv(converter, &from, &left, &to, &room) == 0 || errno == E2BIG;
    text.append(chunk.data(), to);
  }
  iconv_close(converter);
  if (left > 0) return std::nullopt;
  return text;
}

// Null for an encoding of single bytes.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, UTF-16 shows by a zero in every other byte.
  const std::size_t pairs = std::min<std::size_t>(bytes.size() / 2, 256);
  for (const std::size_t side : {1, 0}) {
    std::size_t plain = 0;
    for (std::size_t i = 0; i < pairs; ++i) {
      plain += bytes[2 * i + side] == 0 && bytes[2 * i + 1 - side] != 0 ? 1 : 0;
    }
    if (plain * 4 > pairs * 3) return side == 1 ? "UTF-16LE" : "UTF-16BE";
  }
  return nullptr;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t limit) {
  std::string text = read_file(path, limit);
  if (const char* encoding = wide_encoding(text)) {
    std::optional<std::string> decoded = to_utf8(text, encoding);
    if (!decoded) throw InputError("cannot read '" + path + "': it is broken " + encoding);
    text = std::move(*decoded);
  } else if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; })) {
    // Windows-1252 leaves five bytes undefined; Latin-1 takes any.
    for (const char* guess : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
      if (std::optional<std::string> decoded = to_utf8(text, guess)) {
        text = std::move(*decoded);
        break;
      }
    }
  }
  while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();  // DOS's end of file
  unify_line_ends(text);
  return text;
}

}  // namespace gpuhost
