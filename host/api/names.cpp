#include "greedy/fit.hpp"
#include "greedy/online.hpp"
#include "greedy/sparse.hpp"

namespace greedy {

const char* name(Device device) {
  switch (device) {
    case Device::automatic: return "auto";
    case Device::cuda: return "cuda";
    case Device::cpu: return "cpu";
    case Device::reference: return "reference";
  }
  return "unknown";
}

const char* name(Method method) {
  switch (method) {
    case Method::automatic: return "auto";
    case Method::forward: return "forward";
    case Method::rpsgla: return "rpsgla";
    case Method::rpgla: return "rpgla";
    case Method::osgla: return "osgla";
  }
  return "unknown";
}

const char* name(Loss loss) {
  switch (loss) {
    case Loss::squared: return "squared";
    case Loss::huber: return "huber";
    case Loss::logistic: return "logistic";
  }
  return "unknown";
}

const char* name(SparseMethod method) {
  switch (method) {
    case SparseMethod::oga: return "oga";
    case SparseMethod::osga: return "osga";
    case SparseMethod::pga: return "pga";
    case SparseMethod::rga: return "rga";
    case SparseMethod::gafr: return "gafr";
    case SparseMethod::rpga: return "rpga";
    case SparseMethod::rrga: return "rrga";
    case SparseMethod::rpsga: return "rpsga";
  }
  return "unknown";
}

const char* name(Storage storage) {
  switch (storage) {
    case Storage::automatic: return "auto";
    case Storage::stored_double: return "stored_double";
    case Storage::stored_single: return "stored_single";
    case Storage::stored_half: return "stored_half";
    case Storage::recomputed: return "recomputed";
  }
  return "unknown";
}

const char* name(StopReason reason) {
  switch (reason) {
    case StopReason::iteration_limit: return "iteration_limit";
    case StopReason::center_limit: return "center_limit";
    case StopReason::tolerance: return "tolerance";
    case StopReason::max_error: return "max_error";
    case StopReason::stagnation: return "stagnation";
    case StopReason::validation: return "validation";
    case StopReason::exhausted: return "exhausted";
    case StopReason::paper_rule: return "paper_rule";
    case StopReason::cancelled: return "cancelled";
    case StopReason::atom_limit: return "atom_limit";
  }
  return "unknown";
}

const char* name(KernelFamily family) {
  switch (family) {
    case KernelFamily::gaussian: return "gaussian";
    case KernelFamily::polynomial: return "polynomial";
    case KernelFamily::multiscale: return "multiscale";
    case KernelFamily::cosine: return "cosine";
    case KernelFamily::matern12: return "matern12";
    case KernelFamily::matern32: return "matern32";
    case KernelFamily::matern52: return "matern52";
    case KernelFamily::inverse_multiquadric: return "inverse-multiquadric";
    case KernelFamily::wendland: return "wendland";
  }
  return "unknown";
}

const char* name(OnlineMethod method) {
  switch (method) {
    case OnlineMethod::ftl: return "ftl";
    case OnlineMethod::sokr: return "sokr";
    case OnlineMethod::fokr: return "fokr";
    case OnlineMethod::nogd: return "nogd";
    case OnlineMethod::sketched_ftl: return "sketched-ftl";
  }
  return "unknown";
}

const char* name(FeatureMap map) {
  switch (map) {
    case FeatureMap::nystroem: return "nystroem";
    case FeatureMap::fourier: return "fourier";
  }
  return "unknown";
}

}  // namespace greedy
