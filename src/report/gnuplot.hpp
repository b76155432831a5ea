#pragma once

#include "furrow/report.hpp"

namespace furrow {

/// A script with its data in it, for any terminal.
std::string gnuplot_script(const Plot& plot);

/// An <svg> element for each plot, or none at all if gnuplot is missing or fails.
std::vector<std::string> draw_plots(const std::vector<const Plot*>& plots);

}  // namespace furrow
