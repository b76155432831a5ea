#include "report/gnuplot.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <spdlog/fmt/fmt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <memory>

#include "base/format.hpp"

namespace furrow {
namespace {

/// Okabe and Ito's colours, which colour-blind readers tell apart.
constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

/// Within single quotes, gnuplot runs no backquoted command and expands no macro.
std::string quoted(const std::string& text) {
  // Its scanner mistakes a doubled quote for the string's end, so a typographic one stands in.
  return "'" + boost::replace_all_copy(printable(text), "'", "’") + "'";
}

std::string style_of(Series::Style style) {
  switch (style) {
    case Series::Style::points:
      return "points pointtype 7 pointsize 0.4";
    case Series::Style::dots:
      return "points pointtype 7 pointsize 0.15";
    case Series::Style::lines:
      return "lines linewidth 2";
    case Series::Style::bars:
      return "boxes fill solid 0.6 noborder";
  }
  return {};
}

std::string style_with_errors(Series::Style style) {
  return fmt::format("{} pointtype 7 pointsize 0.4",
                     style == Series::Style::lines ? "yerrorlines" : "yerrorbars");
}

std::string axes_of(const Plot& plot) {
  std::string script = fmt::format("set xlabel {} noenhanced\nset ylabel {} noenhanced\n",
                                   quoted(plot.x_label), quoted(plot.y_label));
  script += "set grid linecolor '#dddddd'\nset key above noenhanced\nset format '%g'\n";
  if (plot.log_x) script += "set logscale x\n";
  if (plot.log_y) script += "set logscale y\n";
  const auto is_positive = [](const Series& series) {
    return std::all_of(series.points.begin(), series.points.end(),
                       [](auto point) { return point.second >= 0; });
  };
  if (!plot.log_y && std::all_of(plot.series.begin(), plot.series.end(), is_positive))
    script += "set yrange [0:*]\n";
  if (plot.categories.empty()) return script;

  std::vector<std::string> ticks;
  for (const std::string& name : plot.categories)
    ticks.push_back(fmt::format("{} {}", quoted(boost::replace_all_copy(name, "%", "%%")), ticks.size()));
  return script + fmt::format("set xtics noenhanced ({})\nset xrange [-0.6:{}]\nset boxwidth {}\n",
                              boost::join(ticks, ", "), static_cast<double>(ticks.size()) - 0.4,
                              0.8 / static_cast<double>(plot.series.size()));
}

using MemoryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

MemoryFile memory_file() { return {fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+"), std::fclose}; }

/// What gnuplot prints for the script. Empty if it does not run to the end.
std::string run_gnuplot(const std::string& script) {
  const MemoryFile input = memory_file();
  const MemoryFile output = memory_file();
  if (!input || !output || std::fputs(script.c_str(), input.get()) < 0) return {};
  std::rewind(input.get());

  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  // Unless it is named as a file, gnuplot reads its input a byte at a time.
  std::array<std::string, 3> words = {"gnuplot", "--default-settings", "/dev/stdin"};
  const std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  int status = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (status != 0 || waitpid(child, &status, 0) != child || status != 0) return {};

  std::fseek(output.get(), 0, SEEK_END);
  std::string text(static_cast<std::size_t>(std::ftell(output.get())), '\0');
  std::rewind(output.get());
  text.resize(std::fread(text.data(), 1, text.size(), output.get()));
  return text;
}

}  // namespace

std::string gnuplot_script(const Plot& plot) {
  std::string script = "reset\n" + axes_of(plot);
  std::vector<std::string> curves;
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const Series& series = plot.series[index];
    const double place = (static_cast<double>(index) + 0.5) / static_cast<double>(plot.series.size()) - 0.5;
    std::string data;
    for (std::size_t point = 0; point < series.points.size(); ++point) {
      const auto [x, y] = series.points[point];
      if (!std::isfinite(x + y) || (plot.log_x && x <= 0) || (plot.log_y && y <= 0)) continue;
      data += fmt::format("{:.7g} {:.7g}", plot.categories.empty() ? x : x + 0.8 * place, y);
      if (!series.errors.empty()) data += fmt::format(" {:.7g}", series.errors.at(point));
      data += '\n';
    }
    if (data.empty()) continue;
    script += fmt::format("$data{} << END\n{}END\n", index, data);
    curves.push_back(
        fmt::format("$data{} title {} with {} linecolor '{}'", index, quoted(series.name),
                    series.errors.empty() ? style_of(series.style) : style_with_errors(series.style),
                    colours[index % colours.size()]));
  }
  if (curves.empty()) return "reset\nplot [0:1] [0:1] NaN title 'nothing to show'\n";
  return script + "plot " + boost::join(curves, ", ") + "\n";
}

std::vector<std::string> draw_plots(const std::vector<const Plot*>& plots) {
  if (plots.empty()) return {};
  std::string script = "set encoding utf8\n";
  for (const Plot* const& plot : plots) {
    // The name keeps the ids in one page's pictures apart.
    script += fmt::format("set terminal svg size 700,380 dynamic font 'sans-serif,12' name 'plot{}'\n{}",
                          &plot - plots.data(), gnuplot_script(*plot));
  }
  const std::string drawn = run_gnuplot(script);

  constexpr std::string_view closing = "</svg>";
  std::vector<std::string> pictures;
  for (std::size_t start = drawn.find("<svg"); start != std::string::npos;
       start = drawn.find("<svg", start + 1)) {
    pictures.push_back(drawn.substr(start, drawn.find(closing, start) + closing.size() - start));
  }
  return pictures.size() == plots.size() ? pictures : std::vector<std::string>();
}

}  // namespace furrow
