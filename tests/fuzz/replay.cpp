// Takes libFuzzer's place: runs a target on each file of a folder.
#include <cstdio>
#include <filesystem>

#include "io/files.hpp"
#include "target.hpp"

int main(int count, char** arguments) try {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(arguments[count - 1])) {
    std::puts(entry.path().c_str());
    const std::string bytes = greedy::read_file(entry.path());
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    ++files;
  }
  return files > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
