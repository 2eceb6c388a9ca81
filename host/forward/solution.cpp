#include "forward/solution.hpp"

#include <utility>

#include "backend/transfer.hpp"
#include "forward/walk.hpp"

namespace greedy {
namespace {

Solution without_rows(const Task& task, Candidate model) {
  NormalEquations equations(task.backend, model.kernel,
                            import_rows(task.backend, model.centers, task.rows.features()),
                            task.rows.outputs(), model.precise);
  return {std::move(model), std::move(equations)};
}

void update_coefficients(const Workbench& bench, Solution& solution) {
  solution.model.coefficients =
      download_rows(bench.task().backend, solution.equations.solve(solution.model.ridge));
}

void update_and_judge(const Workbench& bench, Solution& solution) {
  update_coefficients(bench, solution);
  if (bench.judge() == nullptr) return;
  const Judge::Verdict verdict = (*bench.judge())(solution.model);
  solution.error = verdict.scaled_square;
  solution.truncated = verdict.truncated;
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
  struct Scored {
    double ridge;
    double error;
  };
  const auto attempt = [&](const Scored& from, double step) {
    solution.model.ridge = from.ridge * step;
    update_and_judge(bench, solution);
    return Scored{solution.model.ridge, solution.error};
  };
  attempt(walk(Scored{solution.model.ridge, solution.error}, {0.25, 1e-3, 8}, attempt), 1);
}

Solution choose_width(const Workbench& bench, Solution solution) {
  return walk(std::move(solution), {2, kNegligibleGain, 3}, [&](const Solution& from, double step) {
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
