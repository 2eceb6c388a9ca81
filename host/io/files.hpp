#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace greedy {

/// The whole of a file or pipe. Throws `FileError`.
std::string read_file(const std::filesystem::path& path);

/// Replaces a file all at once: writes a temporary one beside it, syncs it and renames it. On any failure,
/// which throws `FileError`, an earlier file stays as it was. A device, a pipe or standard output is simply
/// written to.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Such as /dev/stdout, which may lead to a file that the shell opened for appending.
bool is_standard_output(const std::filesystem::path& path);

/// Whether two names lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws the `FileError` that `replace_file` would, where it can be foreseen.
void check_replaceable(const std::filesystem::path& path);

}  // namespace greedy
