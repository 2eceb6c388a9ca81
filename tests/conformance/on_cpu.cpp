#include <hwy/targets.h>

#include <cstdlib>

#include "conformance/harness.hpp"

greedy::Device greedy::test::device_under_test() {
  return std::getenv("GREEDY_TEST_REFERENCE") != nullptr ? Device::reference : Device::cpu;
}

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  // Lower bits are better instruction sets. The portable fallback is always left.
  if (const char* skipped = std::getenv("GREEDY_TEST_SKIP_BEST_SIMD")) {
    std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
    for (int left = std::stoi(skipped); left > 0 && (targets & (targets - 1)) != 0; --left) {
      targets &= targets - 1;
    }
    hwy::SetSupportedTargetsForTest(targets);
  }
  std::printf("%s\n",
              greedy::Backends({}).get(greedy::test::device_under_test()).traits().description.c_str());
  return RUN_ALL_TESTS();
}
