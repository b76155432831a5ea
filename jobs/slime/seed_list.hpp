#pragma once

#include <vector>

#include "furrow/table.hpp"

namespace furrow::jobs::slime {

/// A player's seeds: one on each line, or the column `seed` of a table. Each once, ascending, and at least
/// one. Throws an InputError that names the line.
std::vector<i64> read_seed_list(const InputFile& file, const TableFormat& format);

}  // namespace furrow::jobs::slime
