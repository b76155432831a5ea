// The forms in which players keep their notes: a table with a header, or a plain list of coordinates.
#pragma once

#include "slime/cells.hpp"

namespace furrow::jobs::slime {

/// Throws, for a fault of the note's "x", "z" or "slime".
using RefuseCell = std::function<void(std::string_view column, std::string_view why)>;
using TakeNote = std::function<void(const Note&, bool in_blocks, const RefuseCell&)>;

/// Takes at least one note, or throws an InputError. The file may show that it is in blocks where `in_blocks`
/// does not.
void read_note_file(const InputFile& file, const TableFormat& format, bool in_blocks, const TakeNote& take);

}  // namespace furrow::jobs::slime
