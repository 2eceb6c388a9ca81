#include "frontend/settings.hpp"

#include "greedy/error.hpp"

namespace greedy::frontend {

Kernel KernelArguments::make() const {
  if (family == KernelFamily::polynomial) {
    return polynomial(degree.value_or(3), gamma, offset.value_or(1)).with_length_scales(length_scales);
  }
  if (degree || offset) throw SettingError("degree and offset need the polynomial kernel");
  return {.family = family.value_or(KernelFamily::gaussian), .gamma = gamma, .length_scales = length_scales};
}

std::optional<Kernel> KernelArguments::for_fit() const {
  const Kernel kernel = make();
  return family || has_width() ? std::optional(kernel) : std::nullopt;
}

FitOptions for_method(const Auto& options, Method method) {
  switch (method) {
    case Method::forward: return options.as<Method::forward>();
    case Method::rpsgla: return options.as<Method::rpsgla>();
    case Method::rpgla: return options.as<Method::rpgla>();
    case Method::osgla: return options.as<Method::osgla>();
    case Method::automatic: break;
  }
  return options;
}

OnlineOptions for_method(const Ftl& options, OnlineMethod method) {
  switch (method) {
    case OnlineMethod::sokr: return options.as<OnlineMethod::sokr>();
    case OnlineMethod::fokr: return options.as<OnlineMethod::fokr>();
    case OnlineMethod::nogd: return options.as<OnlineMethod::nogd>();
    case OnlineMethod::sketched_ftl: return options.as<OnlineMethod::sketched_ftl>();
    case OnlineMethod::ftl: break;
  }
  return options;
}

RefitOptions for_refit(const Auto& options) {
  return {options.ridge, options.weights, options.validation, options.fit_intercept,
          options.clip,  options.seed,    options.loss};
}

}  // namespace greedy::frontend
