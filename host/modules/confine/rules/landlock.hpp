// Landlock's interface to the kernel, whose numbers never change. It is spelled out because
// <linux/landlock.h> is missing on RHEL 8, and knows only the first version on Ubuntu 22.04.
#pragma once

#include <cstdint>

namespace gpuhost::landlock {

// The system calls, which have these numbers on x86-64 and on arm64.
constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;

constexpr unsigned only_tell_the_version = 1;  // a flag of create_ruleset
constexpr unsigned rule_for_a_path = 1;        // a kind of rule, for add_rule

// Rights on files and folders.
constexpr std::uint64_t execute = 1 << 0;
constexpr std::uint64_t write_file = 1 << 1;
constexpr std::uint64_t read_file = 1 << 2;
constexpr std::uint64_t read_folder = 1 << 3;
constexpr std::uint64_t remove_folder = 1 << 4;
constexpr std::uint64_t remove_file = 1 << 5;
constexpr std::uint64_t make_folder = 1 << 7;
constexpr std::uint64_t make_file = 1 << 8;
constexpr std::uint64_t rights_of_version_1 = (1 << 13) - 1;
constexpr std::uint64_t move_file = 1 << 13;      // from version 2
constexpr std::uint64_t truncate_file = 1 << 14;  // from version 3

constexpr std::uint64_t sockets_and_signals = 3;  // scopes, from version 6

struct RulesetAttributes {
  std::uint64_t file_rights = 0;
  std::uint64_t network_rights = 0;  // the filter of system calls sees to the network
  std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathRule {
  std::uint64_t rights;
  std::int32_t descriptor;
};

}  // namespace gpuhost::landlock
