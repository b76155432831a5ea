#include "cli/terminal.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <filesystem>

#include "base/format.hpp"
#include "base/host.hpp"

namespace furrow {

void print(const std::string& text) {
  show_transient_line({});
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

void print_message(const Message& message) {
  static spdlog::logger log = [] {
    spdlog::logger made("furrow", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%H:%M:%S %l: %v");
    return made;
  }();
  constexpr std::array levels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  show_transient_line({});
  log.log(levels.at(static_cast<std::size_t>(message.level)), printable(message.text, "\n"));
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

bool stderr_reaches_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  std::error_code error;
  if (!environment("OMPI_COMM_WORLD_SIZE") || !std::filesystem::is_fifo("/proc/self/fd/2", error))
    return false;
  const std::string parent = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), error);
  return parent.starts_with("/dev/pts/") || parent.starts_with("/dev/tty");
}

}  // namespace furrow
