#include "cli/progress_bar.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/host.hpp"
#include "cli/terminal.hpp"

namespace furrow {

void ProgressBar::show(const Progress& progress) {
  if (style_.empty()) {
    start_ = Clock::now();
    style_ = progress.style;
    if (style_ == "auto")
      style_ = stderr_reaches_terminal() && environment("TERM") != "dumb" ? "bar" : "lines";
  }
  const std::string figures = fmt::format("{}  {}  {} left", format_percent(progress.share_done),
                                          format_rate(progress.items_per_second, progress.item_name),
                                          format_duration(progress.seconds_left));
  const double elapsed = seconds_since(start_);
  if (style_ == "bar" && elapsed >= next_bar_) {
    // Short stages end thousands of rounds in a second, and a slow terminal would hold them up.
    constexpr double bar_interval = 0.05;
    next_bar_ = elapsed + bar_interval;
    constexpr std::size_t width = 24;
    show_transient_line(fmt::format("[{:<{}}] {}",
                                    std::string(static_cast<std::size_t>(progress.share_done * width), '#'),
                                    width, figures));
  }
  if (style_ == "lines" && elapsed >= next_line_) {
    print_message({Message::Level::info, figures});
    // Often at first, while someone is watching; then every five minutes, so that a week's log stays small.
    next_line_ = elapsed + std::clamp(elapsed / 10, 5.0, 300.0);
  }
}

}  // namespace furrow
