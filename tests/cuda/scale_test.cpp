// Sizes that the emulator cannot hold, in memory that has addresses but few pages.
#include "conformance/harness.hpp"
#include "emulator/device_memory.hpp"
#include "emulator/emulator.hpp"

namespace greedy::test {
namespace {

class Scale : public Conformance {
 protected:
  Scale() : Conformance(Index{64} << 30) {}
  void TearDown() override {
    emulator::set_dry_run(false);
    for (void* memory : sparse_) emulator::release_device(memory);
  }

  template <class T = double>
  Matrix<T> sparse(Index rows, Index columns, Index stride) {
    sparse_.push_back(emulator::allocate_sparse((stride * (columns - 1) + rows) * sizeof(T)));
    return {static_cast<T*>(sparse_.back()), rows, columns, stride};
  }

  /// The last columns start beyond entry 2^32.
  Matrix<double> spread_out(const MatrixXd& values) {
    const Matrix<double> matrix =
        sparse(values.rows(), values.cols(), round_up((Index{5} << 30) / (values.cols() - 1), 8));
    copy(backend_, view(values), view_of(backend_, matrix));
    return matrix;
  }

  std::vector<void*> sparse_;
};

TEST_F(Scale, OffsetsBeyond32BitsReachTheirEntries) {
  const KernelForm form{.family = KernelFamily::polynomial, .degree = 1};
  for (const Index features : {3, 11}) {
    const MatrixXd points = random_matrix(70, features + 1, 1);
    const Buffer<double> near_points = put(points);
    const Buffer<double> v = put(random_matrix(70, 1, 2));
    const auto results = [&](Matrix<const double> x, Matrix<double> block) {
      const Buffer<double> sums(backend_, 70, 4);
      backend_.kernel_block(Pairs<double>{form, x, x}, block);
      backend_.kernel_product(Pairs<double>{form, x, x}, Entries::plain, v, sums.column(0));
      backend_.sweep(block, v, sums.column(1));
      backend_.squared_column_norms(block, sums.column(2));
      copy(backend_, block.column(69), sums.column(3));
      return get(sums);
    };
    const MatrixXd expected = results(near_points, Buffer<double>(backend_, 70, 70));
    EXPECT_GT(expected.norm(), 1);
    EXPECT_EQ(results(spread_out(points), spread_out(MatrixXd::Zero(70, 70))), expected);
  }
}

TEST_F(Scale, ADecompositionThatCusolverGetsWrongIsRefused) {
  const Matrix<double> square = sparse(19'000, 19'000, 19'000);
  EXPECT_THAT([&] { backend_.symmetric_eigen(square, square.column(0)); }, throws<SettingError>("16384"));
  EXPECT_THAT([&] { backend_.singular_vectors(square, square, square.column(0)); },
              throws<SettingError>("16384"));
}

// A launch outside CUDA's limits would throw.
TEST_F(Scale, AHundredMillionRowsGetValidLaunches) {
  constexpr Index kRows = 100'000'000;
  emulator::set_dry_run(true);
  const Matrix<double> v = sparse(kRows, 1, kRows);
  const Matrix<double> out = sparse(kRows, 1, kRows);
  const Matrix<float> tall = sparse<float>(kRows, 64, kRows);
  const Matrix<float> wide = sparse<float>(64, kRows, 64);
  const std::int64_t launches = emulator::counters().launches;
  for (const Index width : {4, 40}) {
    const Matrix<const float> points = tall.column_range(0, width);
    const Pairs<float> pairs{{}, points, points.head(64)};
    backend_.kernel_block(pairs, tall);
    backend_.kernel_block(pairs.transposed(), wide);
    backend_.kernel_product(pairs, Entries::plain, v.head(64), out);
    backend_.kernel_product(pairs.transposed(), Entries::plain, v, out.head(64));
    backend_.kernel_product(Pairs<float>{{}, points, points}, Entries::plain, v, out);
  }
  backend_.sweep(tall, v, out.head(64));
  backend_.sweep(wide, v.head(64), out);
  fill(backend_, sparse(1, kRows, 1), 0);
  fill(backend_, out, 0);
  backend_.top(v, sparse<Index>(32, 1, 32), out.head(32));
  EXPECT_GT(emulator::counters().launches - launches, 15);
}

}  // namespace
}  // namespace greedy::test
