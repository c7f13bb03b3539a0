#include <gmock/gmock.h>

#include <latch>

#include "gdal/network/requests.hpp"

namespace clino {
namespace {

std::atomic<bool> connection_is_open = false;

// As GDAL keeps one for each thread.
struct ThreadsConnection {
  ThreadsConnection() { connection_is_open = true; }
  ~ThreadsConnection() {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    connection_is_open = false;
  }
};

// The status is 1 if the connection is still open when GDAL would be destroyed.
[[noreturn]] void exit_after_a_request_of(std::chrono::milliseconds length) {
  if (std::atexit([] { std::_Exit(connection_is_open ? 1 : 0); }) != 0) std::abort();
  {
    static std::latch begun(1);
    Requests requests({}, {});
    requests.start([length] {
      thread_local const ThreadsConnection connection;
      begun.count_down();
      std::this_thread::sleep_for(length);
      return Reply();
    });
    begun.wait();
  }
  std::exit(2);
}

TEST(RequestThreads, HaveLeftGdalBeforeTheProcessExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  using std::chrono::milliseconds;
  EXPECT_EXIT(exit_after_a_request_of(milliseconds(0)), ::testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_after_a_request_of(milliseconds(600)), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace clino
