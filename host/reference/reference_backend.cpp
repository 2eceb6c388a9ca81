#include "reference/reference_backend.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/host_backend.hpp"
#include "backend/scalar_math.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

#include "backend/formulas-inl.hpp"

template <class T>
auto as_eigen(const Matrix<T>& matrix) {
  using Dense = Eigen::MatrixX<std::remove_const_t<T>>;
  using Mapped =
      Eigen::Map<std::conditional_t<std::is_const_v<T>, const Dense, Dense>, 0, Eigen::OuterStride<>>;
  const Elements elements(matrix);
  return Mapped(elements.data, matrix.rows(), matrix.columns(), Eigen::OuterStride<>(elements.stride));
}

template <class T>
Eigen::MatrixXd in_double(const Matrix<T>& matrix) {
  return as_eigen(matrix).template cast<double>();
}

/// Calls visit(i, j, formula, sum) for every pair, where formula.value(sum) is its entry of K.
template <class T, class Visit>
void for_each_entry(const Pairs<T>& pairs, Visit visit) {
  const Elements x(pairs.x);
  const Elements z(pairs.z);
  const Index features = pairs.features();
  with_formula<ScalarMath<double>>(pairs.form, [&](auto formula) {
    for (Index j = 0; j < pairs.z.rows(); ++j) {
      for (Index i = 0; i < pairs.x.rows(); ++i) {
        double sum = formula.start(x(i, features), z(j, features));
        for (Index k = 0; k < features; ++k) sum = formula.step(sum, x(i, k), z(j, k));
        visit(i, j, formula, sum);
      }
    }
  });
}

template <class T>
void block(const Pairs<T>& pairs, Elements<T> out) {
  for_each_entry(pairs, [&](Index i, Index j, auto formula, double sum) {
    out(i, j) = static_cast<T>(formula.value(sum));
  });
}

template <class T>
void product(const Pairs<T>& pairs, Entries entries, Elements<const double> v, Vector<double> out) {
  as_eigen(out).setZero();
  for_each_entry(pairs, [&](Index i, Index j, auto formula, double sum) {
    const double value = formula.value(sum);
    Elements{out}[i] += (entries == Entries::squared ? value * value : value) * v[j];
  });
}

template <class T>
void sweep_columns(Matrix<const T> a, Vector<const double> v, Elements<double> out) {
  for (Index j = 0; j < a.columns(); ++j) {
    out[j] = as_eigen(a).col(j).template cast<double>().dot(as_eigen(v).col(0));
  }
}

template <class T>
void multiply_dense(const Product<T>& product) {
  Eigen::MatrixXd a = in_double(product.a);
  if (product.transpose_a == Transpose::yes) a.transposeInPlace();
  Eigen::MatrixXd b = in_double(product.b);
  if (product.transpose_b == Transpose::yes) b.transposeInPlace();
  Eigen::MatrixXd result = a * b;
  result *= product.alpha;
  if (product.beta != 0) result += product.beta * in_double(product.out);
  as_eigen(product.out) = result.cast<T>();
}

/// The team of "backend/routines.hpp", in plain loops.
struct SerialTeam {
  template <class Body>
  static void each(Index count, Body body) {
    for (Index i = 0; i < count; ++i) body(i);
  }

  static double dot(Index count, const double* a, const double* b) {
    return std::inner_product(a, a + count, b, 0.0);
  }

  template <class Columns, class Use>
  static void dot_columns(Index rows, Index columns, Columns a, const double* x, Use use) {
    for (Index j = 0; j < columns; ++j) use(j, dot(rows, &a(0, j), x));
  }

  template <class Columns>
  static void combine(Index rows, Index columns, double alpha, Columns a, const double* x, double beta,
                      double* out) {
    for (Index i = 0; i < rows; ++i) {
      double sum = 0;
      for (Index j = 0; j < columns; ++j) sum += a(i, j) * x[j];
      out[i] = alpha * sum + (beta == 0 ? 0 : beta * out[i]);
    }
  }

  static Index best(Index count, const double* values, const double* weights) {
    Index found = -1;
    double largest = 0;
    for (Index i = 0; i < count; ++i) {
      if (const double score = std::abs(values[i]) * weights[i]; score > largest) {
        largest = score;
        found = i;
      }
    }
    return found;
  }

  static void add_outer(Index size, const double* x, Elements<double> a) {
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < size; ++i) a(i, j) += x[i] * x[j];
    }
  }
};

class ReferenceBackend final : public HostBackend {
 public:
  using HostBackend::HostBackend;

  void for_each(Index rows, Index columns, const Map& map) override {
    std::visit([&](const auto& functor) { map_serially(0, rows, columns, functor); }, map);
  }

  Tally reduce(Index rows, const Reduction& reduction) override {
    return std::visit([&](const auto& functor) { return reduce_serially(0, rows, functor); }, reduction);
  }

  void run(const Routine& routine) override {
    std::visit([](const auto& rounds) { rounds(SerialTeam{}); }, routine);
  }

  void run_each(Index items, double /*operations*/, const BatchRoutine& routine) override {
    for (Index item = 0; item < items; ++item) {
      std::visit([&](const auto& work) { work(SerialTeam{}, item); }, routine);
    }
  }

  void kernel_block(const Pairs<double>& pairs, Matrix<double> out) override { block<double>(pairs, out); }
  void kernel_block(const Pairs<float>& pairs, Matrix<float> out) override { block<float>(pairs, out); }

  void scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values) override {
    for_each_entry(pairs, [&](Index i, Index j, auto formula, double sum) {
      Elements{values}(i, j) *= formula.slope(sum);
    });
  }

  void kernel_product(const Pairs<double>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    product(pairs, entries, v, out);
  }
  void kernel_product(const Pairs<float>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    product(pairs, entries, v, out);
  }

  void sweep(Matrix<const double> a, Vector<const double> v, Vector<double> out) override {
    sweep_columns(a, v, out);
  }
  void sweep(Matrix<const float> a, Vector<const double> v, Vector<double> out) override {
    sweep_columns(a, v, out);
  }

  void sweep_both_ways(const TwoWaySweep& sweep) override {
    sweep_columns(sweep.a, sweep.row_weights, sweep.column_sums);
    as_eigen(sweep.row_sums) = in_double(sweep.a) * in_double(sweep.column_weights);
  }

  void squared_column_norms(Matrix<const double> a, Vector<double> out) override {
    as_eigen(out) = as_eigen(a).cast<long double>().colwise().squaredNorm().transpose().cast<double>();
  }

  void top(Vector<const double> scores, Vector<Index> indices, Vector<double> values) override {
    const Elements score(scores);
    std::vector<Index> order(scores.rows());
    std::ranges::iota(order, 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return score[a] > score[b]; });
    for (Index rank = 0; rank < indices.rows(); ++rank) {
      Elements{indices}[rank] = order[rank];
      Elements{values}[rank] = score[order[rank]];
    }
  }

  void multiply(const Product<double>& product) override { multiply_dense(product); }
  void multiply(const Product<float>& product) override { multiply_dense(product); }

  void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) override {
    Eigen::MatrixXd full = in_double(out);
    multiply_dense(Product<double>{
        a, a, {full.data(), out.rows(), out.rows(), out.rows()}, Transpose::yes, alpha, beta});
    as_eigen(out).triangularView<Eigen::Upper>() = full;
  }

  bool cholesky(Matrix<double> a) override {
    const Eigen::LLT<Eigen::MatrixXd> factor(in_double(a).transpose());
    as_eigen(a).triangularView<Eigen::Upper>() = factor.matrixLLT().transpose();
    return factor.info() == Eigen::Success && factor.matrixLLT().diagonal().allFinite();
  }

  void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b) override {
    const Eigen::MatrixXd factor = in_double(r);
    Eigen::MatrixXd solution = in_double(b);
    if (transpose == Transpose::yes) {
      factor.triangularView<Eigen::Upper>().transpose().solveInPlace(solution);
    } else {
      factor.triangularView<Eigen::Upper>().solveInPlace(solution);
    }
    as_eigen(b) = solution;
  }

  void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues) override {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(as_eigen(a).transpose()));
    if (solver.info() != Eigen::Success) throw DeviceError("the eigendecomposition did not converge");
    as_eigen(a) = solver.eigenvectors();
    as_eigen(eigenvalues) = solver.eigenvalues();
  }

  void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values) override {
    const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::HouseholderQRPreconditioner> svd(in_double(a),
                                                                                    Eigen::ComputeThinU);
    as_eigen(vectors) = svd.matrixU();
    as_eigen(values) = svd.singularValues();
  }
};

}  // namespace

std::unique_ptr<Backend> create_reference_backend(const ContextOptions& options) {
  return std::make_unique<ReferenceBackend>(
      BackendTraits{.device = Device::reference,
                    .description = "serial, double precision, Eigen",
                    .memory_budget = options.memory_budget ? *options.memory_budget : default_host_budget()});
}

}  // namespace greedy
