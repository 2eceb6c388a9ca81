// Models and checkpoints. Their checksum is repaired first, or no change would get past it.
#include "greedy/greedy.hpp"
#include "io/safetensors.hpp"
#include "target.hpp"

namespace {

template <class Work>
void allow_refusal(Work work) try {
  work();
} catch (const greedy::Error&) {
  return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace greedy;
  static Context context({.device = Device::cpu, .threads = 1, .memory_budget = 8 << 20});
  std::string bytes(reinterpret_cast<const char*>(data), size);
  allow_refusal([&] {
    Archive archive = decode_unverified(bytes);
    archive.metadata.erase("checksum");
    bytes = encode_archive(archive);
  });
  allow_refusal([&] {
    const Model model = load_bytes(bytes);
    const std::vector point(model.features(), 0.5);
    std::vector<double> derivative(model.features() * model.outputs());
    to_c_header(model);
    static_cast<void>(model.predict(context, View(point).transposed()));
    model.jacobian(point, derivative);
  });
  allow_refusal([&] {
    OnlineRegressor learner = resume_bytes(context, bytes);
    for (const double value : {0.1, -0.7, 2.0}) {
      learner.learn(View(&value, 1, learner.features(), 0, 0), View(&value, 1, learner.outputs(), 0, 0));
    }
    to_bytes(learner);
  });
  return 0;
}
