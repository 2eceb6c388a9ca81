#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <string>

#include "backend/backend.hpp"

namespace greedy {

/// What the choice of device depends on.
struct Job {
  double operations;  ///< Roughly, in multiply-adds.
  bool data_on_device;
  double bytes = 0;  ///< The least that it needs, if that is known.
};

/// For evaluating a kernel on rows x columns pairs.
double count_operations(Index rows, Index columns, Index features);

bool any_on_device(std::initializer_list<View> views);

struct Placement {
  Backend& backend;
  const char* reason;
};

/// A context's backends, each created on first use. Online learners share in owning theirs.
class Backends {
 public:
  explicit Backends(const ContextOptions& options);

  Placement place(const Job& job);
  /// For a stream of unknown length, given its multiply-adds per row.
  Backend& place_stream(double operations_per_row);

  /// Throws `DeviceError` if the device is missing.
  Backend& get(Device device);

 private:
  /// Looks for a GPU only once.
  bool has_gpu();

  ContextOptions options_;
  std::map<Device, std::shared_ptr<Backend>> created_;
  std::string no_gpu_reason_;
};

}  // namespace greedy
