// dlib's kernel recursive least squares, predicting and then learning one row at a time.
#include <dlib/svm/kernel.h>
#include <dlib/svm/krls.h>

#include <greedy/export.hpp>

/// x is row-major, with eight features. A size that is fixed at compile time is dlib's fastest.
extern "C" GREEDY_API void bridge_dlib_krls(double gamma, long budget, long rows, const double* x,
                                            const double* y, double* predictions) {
  using Sample = dlib::matrix<double, 8, 1>;
  using Kernel = dlib::radial_basis_kernel<Sample>;
  dlib::krls<Kernel> learner(Kernel(gamma), 0.001, budget);
  for (long i = 0; i < rows; ++i) {
    const Sample sample = dlib::mat(x + 8 * i, 8);
    predictions[i] = learner(sample);
    learner.train(sample, y[i]);
  }
}
