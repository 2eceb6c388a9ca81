#include "forward/solution.hpp"

#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/losses.hpp"
#include "forward/walk.hpp"

namespace greedy {
namespace {

constexpr double kLeastRidgeGain = 1e-3;

Solution without_rows(const Task& task, Candidate model) {
  NormalEquations equations(task.backend, model.kernel,
                            import_rows(task.backend, model.centers, task.rows.features()),
                            task.rows.outputs(), model.precise);
  return {std::move(model), std::move(equations)};
}

void update_coefficients(const Workbench& bench, Solution& solution) {
  Candidate& model = solution.model;
  const auto solve = [&](double ridge) {
    return download_rows(bench.task().backend, solution.equations.solve(ridge));
  };
  const std::vector<double>& ridges = model.output_ridges;
  if (ridges.empty()) model.coefficients = solve(model.ridge);
  for (const double ridge : std::set(std::from_range, ridges)) {
    const std::vector<double> solved = solve(ridge);
    model.coefficients.resize(solved.size());
    for (std::size_t i = 0; i < solved.size(); ++i) {
      if (ridges[i % ridges.size()] == ridge) model.coefficients[i] = solved[i];
    }
  }
}

void update_and_judge(const Workbench& bench, Solution& solution) {
  update_coefficients(bench, solution);
  if (bench.judge() == nullptr) return;
  const Judge::Verdict verdict = (*bench.judge())(solution.model);
  solution.error = verdict.scaled_square;
  solution.truncated = verdict.truncated;
}

/// The best ridge, by factors of 4 from `start`.
template <class Error>
double search_ridge(double start, double least_gain, Index most_steps, Error error_at) {
  struct Scored {
    double ridge;
    double error;
  };
  const auto attempt = [&](const Scored& from, double step) {
    return Scored{from.ridge * step, error_at(from.ridge * step)};
  };
  return walk(attempt({start, 0}, 1), {0.25, least_gain, most_steps}, attempt).ridge;
}

/// Outputs share their centers, but each has its own noise.
void choose_output_ridges(const Workbench& bench, Solution& solution) {
  Backend& backend = bench.task().backend;
  const Sample rows = bench.tame();
  Candidate& model = solution.model;
  const double shared = model.ridge;
  const double least_gain =
      bench.has_few_rows() ? kLeastRidgeGain : bench.judge()->chance_fraction(kLeastRidgeGain, 1);
  std::map<double, std::vector<double>> judged;
  const auto by_judge = [&](Index output, double ridge) {
    if (!judged.contains(ridge)) {
      model.coefficients = download_rows(backend, solution.equations.solve(ridge));
      judged[ridge] = (*bench.judge())(model).by_output;
    }
    return judged[ridge][output];
  };
  const auto by_evidence = [&](Index output, double ridge) {
    const Buffer<double> coordinates(backend, rows.rows(), model.kernel.dimensions());
    map_to_coordinates(backend, model.kernel, rows.x, coordinates);
    const Sample one{coordinates, rows.y.column(output), rows.root_weights};
    return std::exp(evidence_loss(backend, model.kernel.kernel, one, 1, ridge, {}).value);
  };
  for (Index k = 0; k < rows.outputs() && !bench.task().monitor.cancelled(); ++k) {
    model.output_ridges.resize(rows.outputs(), shared);
    model.output_ridges[k] = search_ridge(shared, least_gain, 16, [&](double ridge) {
      return bench.has_few_rows() ? by_evidence(k, ridge) : by_judge(k, ridge);
    });
  }
}

}  // namespace

Solution solve_on_selection(const Workbench& bench, Candidate model) {
  Solution solution = without_rows(bench.task(), std::move(model));
  solution.equations.add(bench.selection());
  update_and_judge(bench, solution);
  return solution;
}

void choose_ridge(const Workbench& bench, Solution& solution) {
  if (solution.model.ridge == 0) return;
  const auto error_at = [&](double ridge) {
    if (std::exchange(solution.model.ridge, ridge) != ridge) update_and_judge(bench, solution);
    return solution.error;
  };
  const double least_gain = bench.judge()->chance_fraction(kLeastRidgeGain, bench.task().rows.outputs());
  error_at(search_ridge(solution.model.ridge, least_gain, 8, error_at));
}

Solution choose_width(const Workbench& bench, Solution solution) {
  const double least_gain = bench.judge()->chance_fraction(kNegligibleGain, bench.task().rows.outputs());
  return walk(std::move(solution), {2, least_gain, 3}, [&](const Solution& from, double step) {
    Candidate model = from.model;
    model.kernel = model.kernel.with_gamma_times(step);
    if (bench.task().monitor.cancelled()) return without_rows(bench.task(), std::move(model));
    return solve_on_selection(bench, std::move(model));
  });
}

void complete(const Workbench& bench, Solution& solution, bool ridge_is_free) {
  const bool added = bench.add_other_rows(solution.equations, bench.selection().rows());
  if (added && ridge_is_free && bench.judge() != nullptr) {
    update_and_judge(bench, solution);
    choose_ridge(bench, solution);
  }
  if (ridge_is_free && bench.task().rows.outputs() > 1 && solution.model.ridge > 0) {
    choose_output_ridges(bench, solution);
  }
  solution.equations.add(bench.held_out());
  update_coefficients(bench, solution);
}

Candidate solve_on_all_rows(const Workbench& bench, Candidate model) {
  Solution solution = without_rows(bench.task(), std::move(model));
  bench.add_other_rows(solution.equations, 0);
  solution.equations.add(bench.held_out());
  update_coefficients(bench, solution);
  return std::move(solution.model);
}

}  // namespace greedy
