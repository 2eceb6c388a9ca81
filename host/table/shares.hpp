#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <type_traits>
#include <vector>

#include "greedy/view.hpp"

namespace greedy {

/// Cuts [0, count) into a share for each thread, if `cells` are enough to repay them, and returns each
/// work(first, end). If any of them throw, the earliest share's exception passes through.
template <class Work>
auto in_shares(Index count, std::size_t cells, Work work) {
  const Index shares = std::clamp<Index>(static_cast<Index>(cells >> 16), 1, omp_get_max_threads());
  std::vector<std::invoke_result_t<Work, Index, Index>> results(shares);
  std::vector<std::exception_ptr> errors(shares);
#pragma omp parallel for if (shares > 1)
  for (Index i = 0; i < shares; ++i) {
    try {
      results[i] = work(count * i / shares, count * (i + 1) / shares);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return results;
}

}  // namespace greedy
