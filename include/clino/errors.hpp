#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace clino {

/// Base of everything that clino throws. what() is one sentence, fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option's value, or a combination of options, makes no sense.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The input cannot be read, or does not say enough to give a right answer.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The output cannot be written. Whatever was at its path before is still there.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// There is no usable GPU, or CUDA failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The progress callback asked to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("The job was cancelled.") {}
};

}  // namespace clino
#pragma GCC visibility pop
