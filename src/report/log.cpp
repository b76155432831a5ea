#include "report/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <atomic>

#include "report/format.hpp"

namespace furrow {

void set_up_log(bool is_root) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("furrow"));
  spdlog::set_pattern("%H:%M:%S %l: %v");
  spdlog::set_level(is_root ? spdlog::level::info : spdlog::level::off);
}

void print_error(const std::string& message) {
  show_transient_line({});
  std::fputs(fmt::format("furrow: error: {}\n", printable(message, "\n")).c_str(), stderr);
}

void show_transient_line(const std::string& line) {
  static std::atomic<bool> showing = false;
  if (showing.exchange(!line.empty()) || !line.empty())
    std::fputs(fmt::format("\r{}\033[K", line).c_str(), stderr);
}

}  // namespace furrow
