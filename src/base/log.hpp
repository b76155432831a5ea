// Hands messages to the caller of the library.
#pragma once

#include <spdlog/fmt/fmt.h>

#include <mutex>

#include "furrow/run.hpp"

namespace furrow {

/// Copies share their listener, and any thread may use one.
class Log {
 public:
  /// Says nothing.
  Log() = default;
  explicit Log(std::function<void(const Message&)> listener) : listener_(std::move(listener)) {}

  template <class... Values>
  void info(fmt::format_string<Values...> format, Values&&... values) const {
    say(Message::Level::info, fmt::format(format, std::forward<Values>(values)...));
  }
  template <class... Values>
  void warn(fmt::format_string<Values...> format, Values&&... values) const {
    say(Message::Level::warning, fmt::format(format, std::forward<Values>(values)...));
  }

  void say(Message::Level level, std::string text) const {
    if (!listener_) return;
    const std::lock_guard lock(*mutex_);
    listener_({level, std::move(text)});
  }

 private:
  std::function<void(const Message&)> listener_;
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();
};

}  // namespace furrow
