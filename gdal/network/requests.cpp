#include "gdal/network/requests.hpp"

#include <cpl_conv.h>

#include <condition_variable>
#include <thread>

#include "core/parallel.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

using Clock = std::chrono::steady_clock;

thread_local const std::atomic<bool>* own_job_has_ended = nullptr;

double setting(const char* key, const char* usual) {
  return CPLAtof(CPLGetConfigOption(key, usual));
}

}  // namespace

ThreadSettings::ThreadSettings(GdalSettings settings) : settings_(std::move(settings)) {
  for (const auto& [key, value] : settings_) set_.emplace_back(key.c_str(), value.c_str());
}

ThreadSettings::~ThreadSettings() {
  while (!set_.empty()) set_.pop_back();  // in reverse order, in case a key was set twice
}

struct Requests::Shared {
  static constexpr int most_threads = 24;
  static constexpr int failures_of_a_dead_server = 3 * most_threads;
  static constexpr std::chrono::seconds patience{45};
  static constexpr std::chrono::seconds longest_retry_after{120};

  GdalSettings settings;
  int retries = 0;
  double first_delay = 0;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::packaged_task<Reply()>> queue;
  int idle = 0;
  int failures_in_a_row = 0;
  Reply last_failure;
  std::atomic<bool> abandoned = false;
  std::atomic<bool> saw_a_change = false;

  void serve() {
    own_job_has_ended = &abandoned;
    const ThreadSettings own(settings);
    std::unique_lock lock(mutex);
    for (;;) {
      ++idle;
      changed.wait(lock, [&] { return abandoned || !queue.empty(); });
      --idle;
      if (abandoned) return;
      std::packaged_task<Reply()> next = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      next();
      next = {};
      lock.lock();
    }
  }

  // Retries with exponential backoff. The delay has a jitter that depends on the thread, so that
  // the threads do not all retry at once.
  Reply with_retries(const Attempt& attempt) {
    std::chrono::time_point<Clock, std::chrono::duration<double>> deadline =
        Clock::now() + patience;
    const auto spread = std::hash<std::thread::id>()(std::this_thread::get_id()) % 64;
    std::chrono::duration<double> delay(first_delay * (1 + static_cast<double>(spread) / 256));
    for (int tries = 1;; ++tries, delay *= 2) {
      if (const std::scoped_lock lock(mutex); failures_in_a_row > failures_of_a_dead_server)
        return last_failure;
      Reply reply = attempt();
      std::unique_lock lock(mutex);
      if (reply.changed) saw_a_change = true;
      if (reply.is_final()) {
        failures_in_a_row = 0;
        return reply;
      }
      if (reply.kind == Reply::Kind::stopped) return reply;
      const std::chrono::duration<double> asked(reply.retry_after);
      deadline += asked;
      if (asked > longest_retry_after)
        reply.reason += fmt::format(", and it asks for a wait of {} s", asked.count());
      if (tries > retries || Clock::now() > deadline || asked > longest_retry_after ||
          changed.wait_for(lock, std::max(delay, asked), [&] { return abandoned.load(); })) {
        ++failures_in_a_row;
        reply.reason += tries > 1 ? fmt::format(", {} times", tries) : "";
        return last_failure = reply;
      }
    }
  }
};

Requests::Requests(const GdalSettings& settings, Progress progress)
    : shared_(std::make_shared<Shared>()), progress_(std::move(progress)) {
  const ThreadSettings given(settings);
  shared_->retries = static_cast<int>(setting("GDAL_HTTP_MAX_RETRY", "5"));
  shared_->first_delay = setting("GDAL_HTTP_RETRY_DELAY", "0.25");
  shared_->settings = settings;
  shared_->settings.insert(shared_->settings.end(), {{"GDAL_HTTP_MAX_RETRY", "0"},
                                                     {"GDAL_DISABLE_READDIR_ON_OPEN", "TRUE"}});
}

Requests::~Requests() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->abandoned = true;
  shared_->queue.clear();
  shared_->changed.notify_all();
}

PendingReply Requests::start(Attempt attempt, bool urgent) {
  std::packaged_task<Reply()> task([shared = shared_.get(), attempt = std::move(attempt)] {
    return shared->with_retries(attempt);
  });
  PendingReply reply = task.get_future().share();
  Shared& shared = *shared_;
  const std::scoped_lock lock(shared.mutex);
  shared.queue.insert(urgent ? shared.queue.begin() : shared.queue.end(), std::move(task));
  if (std::ssize(shared.queue) > shared.idle && threads_.count() < Shared::most_threads)
    threads_.add([own = shared_] { own->serve(); });
  shared.changed.notify_all();
  return reply;
}

Reply Requests::wait(const PendingReply& reply) {
  const std::stop_token* stop = this_threads_stop();
  const auto goes_on = [&] {
    if (stop != nullptr) return !stop->stop_requested();
    try {
      if (!stopped_ && ThreadContext::current != nullptr) report(progress_, fraction_);
    } catch (...) {
      stopped_ = std::current_exception();
    }
    return !stopped_;
  };
  // Check for a stop before the first wait too, or a run of quick answers would never notice one.
  for (int wait = 0; reply.wait_for(std::chrono::milliseconds(wait)) != std::future_status::ready;
       wait = 40) {
    if (!goes_on()) return {Reply::Kind::stopped, "the job was stopped"};
  }
  return reply.get();
}

Reply Requests::wait_to_tidy(const PendingReply& reply) {
  Reply answer = wait(reply);
  if (answer.kind != Reply::Kind::stopped) return answer;
  std::call_once(tidying_began_,
                 [&] { tidying_ends_ = Clock::now() + std::chrono::milliseconds(900); });
  return reply.wait_until(tidying_ends_) == std::future_status::ready ? reply.get() : answer;
}

bool Requests::saw_a_change() const {
  return shared_->saw_a_change;
}

void Requests::forget_failures() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->failures_in_a_row = 0;
}

void Requests::rethrow_if_stopped() const {
  if (stopped_) std::rethrow_exception(stopped_);
}

bool Requests::is_abandoned() {
  return own_job_has_ended != nullptr && *own_job_has_ended;
}

GdalSettings Requests::retry_settings() const {
  return {{"GDAL_HTTP_MAX_RETRY", std::to_string(shared_->retries)},
          {"GDAL_HTTP_RETRY_DELAY", shortest(shared_->first_delay)}};
}

}  // namespace clino
