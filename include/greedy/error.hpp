#pragma once

#include <stdexcept>

#include "greedy/export.hpp"

namespace greedy {

/// The base of everything that the library throws. The message names the cause.
class GREEDY_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The data cannot be used: NaN, mismatched shapes, overflow.
class GREEDY_API DataError : public Error {
 public:
  using Error::Error;
};

/// A setting is impossible, or the chosen method does not use it.
class GREEDY_API SettingError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written, or is not what it claims to be.
class GREEDY_API FileError : public Error {
 public:
  using Error::Error;
};

/// The job does not fit in the memory budget or in the machine.
class GREEDY_API MemoryError : public Error {
 public:
  using Error::Error;
};

/// The device is missing, or a call to it or to a numerical library failed.
class GREEDY_API DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace greedy
