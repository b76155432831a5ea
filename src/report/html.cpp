#include "report/html.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>

#include "base/format.hpp"
#include "report/console.hpp"
#include "report/gnuplot.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace {

constexpr int shown_digits = 8;
constexpr std::size_t most_workers_shown = 256;

constexpr std::string_view style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 74rem; margin: 2rem auto; padding: 0 1rem }
h2 + p { margin-top: 0; color: #555 }
h2 { font-size: 1.1rem; margin: 2rem 0 0.5rem }
div, pre { overflow: auto; max-height: 46rem }
pre { background: #f4f4f4; padding: 0.6rem; white-space: pre-wrap }
svg { min-width: 30rem; max-width: 46rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; white-space: nowrap; padding: 0.15rem 1rem 0.15rem 0; border-bottom: 1px solid #e4e4e4 }
table:not(.grid) th { position: sticky; top: 0; background: #fff }
table:not(:has(th)) td + td { white-space: normal }
.grid th { font: 10px monospace; border: 0; padding: 0 4px; text-align: right; white-space: pre }
.grid tr:first-child th { padding: 4px 0; vertical-align: bottom }
.grid tr:first-child span { writing-mode: vertical-rl }
.grid td { min-width: 16px; height: 16px; padding: 0; border: 1px solid #ddd; position: relative }
.ring { position: absolute; z-index: 1; border: 2px solid #c22; border-radius: 50%; transform: translate(-50%, -50%) }
.filled { background: #5cb85c }
.outlined { box-shadow: inset 0 0 0 2px #333 }
)";

std::string escaped(std::string text) {
  for (const auto& [mark, entity] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    boost::replace_all(text, mark, entity);
  }
  return text;
}

std::string element(std::string_view tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string html_of(const Table& table) {
  std::string html = (table.note.empty() ? "" : element("p", table.note)) + "<div><table>\n<tr>";
  for (const std::string& column : table.columns) html += element("th", column);
  for (const std::vector<Value>& row : table.rows) {
    html += "</tr>\n<tr>";
    for (const Value& value : row) html += element("td", text_of(value, shown_digits));
  }
  return html + "</tr>\n</table></div>";
}

/// Each ring hangs in the cell that has its centre.
std::string rings_in(const Grid& grid, std::size_t column, std::size_t row) {
  constexpr double cell_pixels = 17;  // With its border.
  std::string html;
  for (const Grid::Ring& ring : grid.rings) {
    const double left = ring.across - static_cast<double>(column);
    const double top = ring.down - static_cast<double>(row);
    if (left < 0 || left >= 1 || top < 0 || top >= 1) continue;
    html += fmt::format(
        R"(<i class="ring" style="left: {0:.1f}px; top: {1:.1f}px; width: {2:.1f}px; height: {2:.1f}px"></i>)",
        left * cell_pixels, top * cell_pixels, 2 * ring.radius * cell_pixels);
  }
  return html;
}

std::string html_of(const Grid& grid) {
  std::string html = element("p", grid.legend) + "<div><table class=\"grid\">\n<tr><th></th>";
  for (const std::string& label : grid.column_labels) html += "<th>" + element("span", label) + "</th>";
  for (std::size_t index = 0; index < grid.cells.size(); ++index) {
    const std::size_t width = grid.column_labels.size();
    if (index % width == 0) html += "</tr>\n<tr>" + element("th", grid.row_labels.at(index / width));
    const Grid::Cell cell = grid.cells[index];
    html += fmt::format(R"(<td class="{} {}">{}</td>)", cell.filled ? "filled" : "",
                        cell.outlined ? "outlined" : "", rings_in(grid, index % width, index / width));
  }
  return html + "</tr>\n</table></div>";
}

Table table_of(std::string title, const Json& objects, std::vector<std::string> keys) {
  Table table{std::move(title), std::move(keys)};
  for (const Json& object : objects) {
    if (table.rows.size() == most_workers_shown) {
      table.title += fmt::format(": the first {} of {}", most_workers_shown, objects.size());
      break;
    }
    std::vector<Value>& row = table.rows.emplace_back();
    for (const std::string& key : table.columns) {
      const Json value = object.value(key, Json(""));
      row.emplace_back(value.is_number_float() ? text_of(value.get<double>(), 3) : text_in(value));
    }
  }
  return table;
}

Table table_of_phases(const Json& phases) {
  constexpr std::array<std::pair<const char*, const char*>, 5> labels = {{{"reading", "reading and planning"},
                                                                          {"starting", "starting devices"},
                                                                          {"computing", "computing"},
                                                                          {"saving", "waiting for saves"},
                                                                          {"writing", "writing results"}}};
  double total = 0;
  for (const auto& [phase, label] : labels) total += phases.value(phase, 0.0);
  Table table{"Where the time of the last attempt went", {"phase", "time", "share"}};
  for (const auto& [phase, label] : labels) {
    const double seconds = phases.value(phase, 0.0);
    table.rows.push_back({label, format_duration(seconds), fmt::format("{:.1f}%", 100 * seconds / total)});
  }
  return table;
}

/// Each device's work so far, and its speed.
void add_timeline(const Json& run, std::vector<Exhibit>& exhibits) {
  if (!run.contains("timeline") || run.at("timeline").at("seconds").size() < 2) return;
  const std::vector<double> seconds = run.at("timeline").at("seconds");
  const std::string items = run.at("items");
  Plot work{"Work of each device in the last attempt", "seconds", items};
  Plot speed{"Speed of each device in the last attempt", "seconds", items + " a second"};
  for (const Json& device : run.at("timeline").at("devices")) {
    const std::vector<double> done = device.at("items");
    auto& totals = work.series.emplace_back(Series{device.at("name"), Series::Style::lines, {{0, 0}}}).points;
    auto& rates = speed.series.emplace_back(Series{device.at("name"), Series::Style::lines}).points;
    for (std::size_t sample = 0; sample < seconds.size(); ++sample) {
      rates.emplace_back(seconds[sample],
                         (done[sample] - totals.back().second) / (seconds[sample] - totals.back().first));
      totals.emplace_back(seconds[sample], done[sample]);
    }
  }
  exhibits.emplace_back(std::move(work));
  exhibits.emplace_back(std::move(speed));
}

std::string command_for(const Json& config) {
  std::string command =
      shell_word(program_invocation_short_name) + " " + shell_word(text_in(config.at("job")));
  for (const auto& [name, value] : config.items()) {
    if (name == "job" || value == false) continue;
    command += " --" + name;
    if (value == true) continue;
    for (const Json& item : value.is_array() ? value : Json::array({value}))
      command += " " + shell_word(text_in(item));
  }
  return command;
}

}  // namespace

std::string report_page(const Json& summary, const Json& config, std::vector<Exhibit> exhibits,
                        const Log& log) {
  const Json& run = summary.at("run");
  Table overview{"Summary", {}};
  for (const std::vector<std::string>& row : describe_run(summary)) overview.rows.push_back({row[0], row[1]});
  for (const auto& [name, note] : run.at("notes").items())
    overview.rows.push_back(
        {name, note.is_array() ? Value(note.get<std::vector<std::string>>()) : Value(text_in(note))});
  exhibits.insert(exhibits.begin(), std::move(overview));
  if (run.contains("phases")) exhibits.emplace_back(table_of_phases(run.at("phases")));
  add_timeline(run, exhibits);
  if (run.contains("workers")) {
    exhibits.emplace_back(table_of("Workers of the last attempt", run.at("workers"),
                                   {"rank", "host", "device", "name", "units", "busy_seconds", "rate"}));
  }
  exhibits.emplace_back(table_of("Attempts", run.at("attempts"),
                                 {"started", "outcome", "ranks", "devices", "units", "compute_seconds"}));

  std::vector<const Plot*> plots;
  for (const Exhibit& exhibit : exhibits) {
    if (const auto* plot = std::get_if<Plot>(&exhibit)) plots.push_back(plot);
  }
  const std::vector<std::string> pictures = draw_plots(plots);
  const std::string advice =
      fmt::format("install gnuplot if it is missing, then run: {} report {}", program_invocation_short_name,
                  shell_word(text_in(run.at("directory"))));
  if (pictures.size() < plots.size()) log.info("the report has no plots; {}", advice);

  const std::string title =
      fmt::format("{}: {}", text_in(summary.at("job").at("name")), text_in(summary.at("status")));
  std::string page = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
      "content=\"width=device-width\">\n{}\n<style>{}</style>\n{}\n",
      element("title", title), style, element("h1", title));
  std::size_t drawn = 0;
  for (const Exhibit& exhibit : exhibits) {
    std::visit(
        [&]<class Kind>(const Kind& shown) {
          page += element("h2", shown.title);
          if constexpr (std::is_same_v<Kind, Plot>) {
            page += pictures.empty() ? element("p", "To draw this, " + advice)
                                     : "<div>" + pictures[drawn++] + "</div>";
          } else {
            page += html_of(shown);
          }
          page += '\n';
        },
        exhibit);
  }
  return page + element("h2", "To reproduce it") + element("p", "In the run directory:") +
         element("pre", command_for(config)) + "\n</html>\n";
}

}  // namespace furrow
