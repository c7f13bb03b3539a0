#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace clino {

/// What went wrong, for a program to act on. names.hpp gives each code's spelling in JSON. Each
/// error class below has a general code, and uses a more specific code where one applies.
enum class ErrorCode {
  internal = 1,  ///< a fault in clino, or a resource that the system refused
  out_of_memory,
  cancelled,
  device,
  check_failed,

  usage = 10,
  unknown_option,
  bad_value,
  conflicting_options,
  no_effect,

  input = 20,
  input_changed,
  bad_tiles,

  output = 30,
  output_exists,
  output_is_input,
  no_space,
};

/// Base of everything that clino throws. what() is one sentence, fit to show to a user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& sentence, std::string_view option = {},
                 ErrorCode code = ErrorCode::internal)
      : std::runtime_error(sentence), code_(code) {
    option.copy(option_.data(), option_.size() - 1);
  }

  [[nodiscard]] ErrorCode code() const { return code_; }

  /// Returns the option that is wrong, or that would resolve the error, as set_option() names it.
  /// Returns "" if no option is involved.
  [[nodiscard]] const char* option() const { return option_.data(); }

  /// Replaces the message, and keeps the code and the option.
  void reword(const std::string& sentence) {
    std::runtime_error::operator=(std::runtime_error(sentence));
  }

 private:
  ErrorCode code_;
  std::array<char, 32> option_{};  // a fixed array, so that copying an error cannot throw
};

/// An option's value, or a combination of options, makes no sense.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& sentence, std::string_view option = {},
                      ErrorCode code = ErrorCode::usage)
      : Error(sentence, option, code) {}
};

/// The input cannot be read, or does not say enough to give a right answer.
class InputError : public Error {
 public:
  explicit InputError(const std::string& sentence, std::string_view option = {},
                      ErrorCode code = ErrorCode::input)
      : Error(sentence, option, code) {}
};

/// The output cannot be written. Whatever was at its path before is still there.
class OutputError : public Error {
 public:
  explicit OutputError(const std::string& sentence, std::string_view option = {},
                       ErrorCode code = ErrorCode::output)
      : Error(sentence, option, code) {}
};

/// There is no usable GPU, or CUDA failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& sentence)
      : Error(sentence, "device", ErrorCode::device) {}
};

/// The progress callback asked to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("The job was cancelled.", {}, ErrorCode::cancelled) {}
};

}  // namespace clino
#pragma GCC visibility pop
