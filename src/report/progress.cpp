#include "report/progress.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "cluster/launcher.hpp"
#include "report/format.hpp"
#include "report/log.hpp"

namespace furrow {

Progress::Progress(std::string mode) : mode_(std::move(mode)) {
  if (mode_ == "auto") mode_ = stderr_reaches_terminal() && environment("TERM") != "dumb" ? "bar" : "lines";
}

Progress::~Progress() { show_transient_line({}); }

void Progress::show(double share_done, const std::string& rate, double seconds_left) {
  const std::string figures =
      fmt::format("{}  {}  {} left", format_percent(share_done), rate, format_duration(seconds_left));
  const double elapsed = seconds_since(start_);
  if (mode_ == "bar" && elapsed >= next_bar_) {
    // Short stages end thousands of rounds in a second, and a slow terminal would hold them up.
    constexpr double bar_interval = 0.05;
    next_bar_ = elapsed + bar_interval;
    constexpr std::size_t width = 24;
    show_transient_line(fmt::format(
        "[{:<{}}] {}", std::string(static_cast<std::size_t>(share_done * width), '#'), width, figures));
  }
  if (mode_ == "lines" && elapsed >= next_line_) {
    spdlog::info("{}", figures);
    // Often at first, while someone is watching; then every five minutes, so that a week's log stays small.
    next_line_ = elapsed + std::clamp(elapsed / 10, 5.0, 300.0);
  }
}

}  // namespace furrow
