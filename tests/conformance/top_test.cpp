#include <numeric>

#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

using testing::ElementsAre;

class Top : public Conformance {
 protected:
  void check(const VectorXd& scores, Index count) {
    std::vector<Index> expected(scores.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](Index i) { return std::pair(-scores[i], i); });
    expected.resize(count);

    const Buffer<Index> indices(backend_, count);
    const Buffer<double> values(backend_, count);
    backend_.top(put(scores), indices, values);
    EXPECT_EQ(download(backend_, indices), expected) << count << " of " << scores.size();
    EXPECT_EQ(get(values), scores(expected));
  }
};

TEST_F(Top, RandomScores) {
  for (const auto& [size, count] :
       {std::pair{1, 1}, {5, 5}, {300, 1}, {1025, 32}, {4500, 129}, {2300, 1024}, {1500, 1500}}) {
    check(random_matrix(size, 1, size), count);
  }
}

TEST_F(Top, AscendingScoresAllPassTheThreshold) {
  for (const Index count : {3, 255, 256, 1000}) check(VectorXd::LinSpaced(3300, 0, 1), count);
}

TEST_F(Top, ManyOfMany) {
  const VectorXd scores = random_matrix(3000, 1, 1);
  check(scores, 600);
  // A sample of every 19th sees only these, and expects far too much of the others.
  check(VectorXd::NullaryExpr(3000, [&](Index i) { return scores[i] + (i % 19 == 0 ? 5 : 0); }), 600);
}

TEST_F(Top, TiesGoToTheLowestIndex) {
  const VectorXd few_values = (random_matrix(2500, 1, 1) * 2).array().round();  // With zeros of both signs.
  check(few_values, 40);
  check(few_values, 2000);
  check(few_values, 1100);
  check(VectorXd::Zero(2100), 7);
}

TEST_F(Top, InfinitiesAndCountsBeyondTheSizeGiveDistinctIndices) {
  const std::vector<float> scores{-INFINITY, 0.5, -INFINITY, INFINITY, -INFINITY};
  EXPECT_THAT(top_indices(context_, scores, 3), ElementsAre(3, 1, 0));
  EXPECT_THAT(top_indices(context_, scores, 9), ElementsAre(3, 1, 0, 2, 4));
  EXPECT_THAT(top_indices(context_, scores, 0), ElementsAre());
}

TEST_F(Top, RefusesNan) {
  const std::vector<double> scores{1, 2, NAN};
  EXPECT_THAT([&] { top_indices(context_, scores, 1); }, throws<DataError>("NaN at row 2"));
}

}  // namespace
}  // namespace greedy::test
