#include "io/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "greedy/error.hpp"

namespace greedy {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open(const fs::path& path, const char* mode) { return {std::fopen(path.c_str(), mode), std::fclose}; }

[[noreturn]] void fail(const char* action, const fs::path& path, int error = errno) {
  throw FileError(
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error)));
}

bool write_all(const File& file, std::string_view content) {
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0;
}

bool is_special(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || is_standard_output(path);
}

/// Through symbolic links, so that a link stays a link.
fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) fail("write", path, error.value());
  return target;
}

}  // namespace

bool is_standard_output(const fs::path& path) {
  std::error_code ignored;
  return fs::equivalent(path, "/dev/stdout", ignored);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::exists(a, absent) || fs::exists(b, absent) ? fs::equivalent(a, b, absent)
                                                        : resolve(a) == resolve(b);
}

std::string read_file(const fs::path& path) {
  const File file = open(path, "rb");
  if (!file) fail("read", path);
  std::string content;
  std::array<char, 1 << 16> chunk{};
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size); !unknown_size) content.reserve(size);
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    content.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail("read", path);
  return content;
}

void check_replaceable(const fs::path& path) {
  if (is_special(path)) return;
  const fs::path target = resolve(path);
  if (fs::is_directory(target)) fail("write", path, EISDIR);
  if (access(target.parent_path().c_str(), W_OK) != 0) fail("write", path);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) fail("write", path);
}

void replace_file(const fs::path& path, std::string_view content) {
  if (is_special(path)) {
    if (!write_all(open(path, "ab"), content)) fail("write", path);
    return;
  }
  check_replaceable(path);
  const fs::path target = resolve(path);
  const fs::path temporary = target.parent_path() / fmt::format(".greedy-{:08x}.tmp", std::random_device{}());
  const File file = open(temporary, "wbx");
  if (!file) fail("write", path);
  if (struct stat earlier{}; stat(target.c_str(), &earlier) == 0) fchmod(fileno(file.get()), earlier.st_mode);
  if (!write_all(file, content) || fsync(fileno(file.get())) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int error = errno;
    std::remove(temporary.c_str());
    fail("write", path, error);
  }
}

}  // namespace greedy
