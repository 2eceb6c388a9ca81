// For the emulated backend and the real one alike: whichever the program is linked with.
#include "conformance/harness.hpp"

greedy::Device greedy::test::device_under_test() { return Device::cuda; }

int main(int count, char** arguments) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&count, arguments);
  const greedy::DeviceStatus status = greedy::devices().front();
  std::printf("%s\n", status.description.c_str());
  return status.available ? RUN_ALL_TESTS() : kSkipped;
}
