// What a job can put in report.html, where all text is shown as text, and in its own outputs.
#pragma once

#include "furrow/value.hpp"

namespace furrow {

struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows{};
  std::string note{};  ///< Stands under the title.
  /// Whether the report shows this in place of the first rows of results.csv.
  bool replaces_results = false;
};

struct Series {
  enum class Style { points, dots, lines, bars };

  std::string name;
  Style style = Style::points;
  std::vector<std::pair<double, double>> points{};
  /// None, or a standard error of each point's y, which is drawn as a bar to either side.
  std::vector<double> errors{};
};

struct Plot {
  std::string title;
  std::string x_label{};
  std::string y_label{};
  bool log_x = false;
  bool log_y = false;
  std::vector<Series> series{};
  /// Names for x = 0, 1, and so on. Bars of several series then stand side by side.
  std::vector<std::string> categories{};
  /// Keeps the gnuplot script, with its data, in the run directory.
  bool keep_script = false;
};

/// A map of square cells.
struct Grid {
  struct Cell {
    bool filled;
    bool outlined;
  };

  /// A circle over the map, in cells from its top left corner. A radius of 0 gives a dot.
  struct Ring {
    double across;
    double down;
    double radius;
  };

  std::string title;
  std::string legend{};
  std::vector<std::string> column_labels{};
  std::vector<std::string> row_labels{};
  std::vector<Cell> cells{};  ///< Row after row.
  std::vector<Ring> rings{};
};

using Exhibit = std::variant<Table, Plot, Grid>;

/// Rows in aligned columns, for Job::display.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// Adds a line as results.csv has them. Floats round-trip. Text that a spreadsheet would run as a formula
/// gets a ' first.
void append_csv_line(std::string& text, const std::vector<Value>& row);

}  // namespace furrow
