// What a Monte Carlo job gives beside its means: the collectors' files, and the report's exhibits.
#pragma once

#include "forms/sampling.hpp"

namespace furrow::forms {

/// histograms.csv and quantiles.csv, if it has such collectors.
std::vector<std::string> collector_files(const Sampling& sampling);
void write_collector_file(const Sampling& sampling, std::string_view name, const Totals& totals,
                          const TextWriter& write);

std::vector<Exhibit> exhibits_of(const Sampling& sampling, const Totals& totals);

}  // namespace furrow::forms
