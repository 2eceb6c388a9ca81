#include "pieces.hpp"
#include "target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  greedy::test::parse_both_ways({reinterpret_cast<const char*>(data), size}, greedy::make_npy_parser);
  return 0;
}
