// Boost.DLL's library_info is no use here: it reads the table that `strip` removes, and trusts the
// sizes in a damaged file.
#include "host/driver/elf_symbols.hpp"

#include <elf.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

namespace gpuhost {
namespace {

// Empty unless all of them lie within the file.
template <class T>
std::vector<T> read_items(std::ifstream& file, std::size_t offset, std::size_t count) {
  const auto size = static_cast<std::size_t>(file.seekg(0, std::ios::end).tellg());
  if (!file || offset > size || count > (size - offset) / sizeof(T)) return {};
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return items;
}

}  // namespace

Symbols read_symbols(const std::string& library) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(library, error)) {
    return {.why_unreadable = error ? error.message() : "it is not a file"};
  }
  std::ifstream file(library, std::ios::binary);
  if (!file) return {.why_unreadable = std::strerror(errno)};
  const bool is_object = library.ends_with(".o");
  const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      header[0].e_ident[EI_CLASS] != ELFCLASS64 ||
      header[0].e_type != (is_object ? ET_REL : ET_DYN)) {
    return {.why_unreadable = "it is not a 64-bit shared library"};
  }
  const auto sections = read_items<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  if (sections.empty()) return {.why_unreadable = "it is cut short or damaged"};
  const Elf64_Word wanted = is_object ? SHT_SYMTAB : SHT_DYNSYM;
  Symbols symbols;
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != wanted || table.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    auto names = read_items<char>(file, strings.sh_offset, strings.sh_size);
    names.push_back(0);
    for (const Elf64_Sym& symbol :
         read_items<Elf64_Sym>(file, table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      const bool is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
      if (is_local || symbol.st_name >= names.size()) continue;
      (symbol.st_shndx == SHN_UNDEF ? symbols.imported : symbols.exported)
          .insert(&names[symbol.st_name]);
    }
  }
  return symbols;
}

std::string why_not_a_plugin(const std::string& library) {
  const Symbols symbols = read_symbols(library);
  if (!symbols.why_unreadable.empty()) return symbols.why_unreadable;
  if (symbols.exported.contains("gpuhost_plugin")) return "";
  return "it exports no exercise, as GPUHOST_PLUGIN(\"name\", Class) would";
}

bool has_managed_memory(const std::string& library) {
  const std::set<std::string> imported = read_symbols(library).imported;
  return std::ranges::any_of(
      std::array{"cudaMallocManaged", "cuMemAllocManaged", "__cudaRegisterManagedVar"},
      [&](const char* call) { return imported.contains(call); });
}

}  // namespace gpuhost
