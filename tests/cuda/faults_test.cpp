// Makes the emulator's allocations, launches and library calls fail, one at a time.
#include <execinfo.h>

#include <cstdlib>
#include <set>

#include "conformance/harness.hpp"
#include "emulator/emulator.hpp"

namespace greedy::test {
namespace {

using Job = std::function<std::vector<double>(Context&)>;

/// Calls with the same innermost frames count as one. GREEDY_FAULT_DEPTH sets how many frames.
std::vector<void*> call_path() {
  static const char* const kDepth = std::getenv("GREEDY_FAULT_DEPTH");
  std::vector<void*> frames(kDepth != nullptr ? std::stoi(kDepth) : 6);
  frames.resize(backtrace(frames.data(), static_cast<int>(frames.size())));
  return frames;
}

class Faults : public testing::Test {
 protected:
  void TearDown() override { emulator::set_saboteur({}); }

  /// Runs `job` until no call is left that has not failed once. One context must get through all of it.
  void fail_each_call(const Job& job) {
    const std::int64_t bytes_before = emulator::counters().live_bytes;
    const std::int64_t handles_before = emulator::counters().live_handles;
    std::optional<Context> context(options_under_test());
    const std::vector<double> expected = job(*context);
    context.reset();

    static std::set<std::vector<void*>> failed;  // Jobs share most of their paths.
    int faults = 0;
    for (bool struck = true; struck; faults += struck ? 1 : 0) {
      struck = false;
      emulator::set_saboteur([&] { return !struck && (struck = failed.insert(call_path()).second); });
      try {
        if (!context) context.emplace(options_under_test());
        EXPECT_EQ(job(*context), expected);
        EXPECT_FALSE(struck) << "a failure went unnoticed";
      } catch (const Error& error) {
        ASSERT_TRUE(struck) << error.what();
      }
      emulator::set_saboteur({});
      if (!context) continue;
      const Backend& backend = context->backends().get(Device::cuda);
      ASSERT_EQ(backend.available_bytes(), backend.traits().memory_budget);
    }
    context.reset();
    EXPECT_GT(faults, 0);
    EXPECT_EQ(emulator::counters().live_bytes, bytes_before);
    EXPECT_EQ(emulator::counters().live_handles, handles_before);
  }

  void fail_each_call_of_fit(const FitOptions& options) {
    fail_each_call([&](Context& context) {
      return fit(context, view(x_), view(y_), options).model.predict(context, view(x_));
    });
  }

  MatrixXd x_ = random_matrix(24, 2, 1);
  VectorXd y_ = smooth_target(x_);
};

TEST_F(Faults, InThePapersMethods) {
  const Rpsgla options{.kernel = gaussian(2), .atoms_per_step = 2, .max_iterations = 2};
  fail_each_call_of_fit(options);
  fail_each_call_of_fit(options.as<Method::osgla>());
  fail_each_call_of_fit(
      Rpsgla{.loss = Loss::huber, .atoms_per_step = 1, .max_iterations = 1, .candidates = 4});
  fail_each_call_of_fit(
      Rpsgla{.kernel = gaussian(2), .max_iterations = 1, .storage = Storage::stored_single});
}

TEST_F(Faults, InForwardSelection) {
  fail_each_call_of_fit(Forward{.kernel = gaussian(2), .ridge = 0, .max_centers = 4});
  fail_each_call_of_fit(Auto{.max_centers = 4});
}

TEST_F(Faults, InOperations) {
  const VectorXd scores = random_matrix(1100, 1, 2);
  fail_each_call([&](Context& context) {
    std::vector<double> out(x_.rows() * x_.rows());
    kernel_matrix(context, gaussian(1), view(x_), view(x_), row_major(out.data(), x_.rows(), x_.rows()));
    kernel_product(context, gaussian(1), view(x_), view(x_), view(y_), row_major(out.data(), x_.rows(), 1));
    out.push_back(static_cast<double>(top_indices(context, view(scores), 1050).back()));
    out.push_back(sparse_code(context, view(x_), view(y_))[0].coefficients[0]);
    out.push_back(coherence(context, view(x_)));
    return out;
  });
}

/// After a failure, `read` must throw, or give what it gave before or would have given after.
template <class Update, class Read>
std::vector<double> update_all_or_nothing(Update update, Read read) {
  const std::vector<double> before = read();
  try {
    update();
  } catch (const Error&) {
    try {
      EXPECT_EQ(read(), before);
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("earlier failure"));
    }
    throw;
  }
  return read();
}

TEST_F(Faults, InStreams) {
  const Kernel kernel = gaussian(9);
  for (const OnlineOptions& options : std::initializer_list<OnlineOptions>{
           Ftl{.kernel = kernel, .budget = 3}, Fokr{.kernel = kernel, .budget = 3},
           SketchedFtl{.kernel = kernel, .budget = 3, .sketch_size = 6}}) {
    fail_each_call([&](Context& context) {
      OnlineRegressor learner(context, 2, options);
      return update_all_or_nothing([&] { learner.learn(view(x_), view(y_)); },
                                   [&] { return learner.snapshot().parameters().coefficients; });
    });
  }
  fail_each_call([&](Context& context) {
    FrequentDirections sketch(context, 2, 8, {.shrink = Shrink::svd});
    return update_all_or_nothing([&] { sketch.update(view(x_)); }, [&] { return sketch.sketch(); });
  });
}

}  // namespace
}  // namespace greedy::test
