// Moves a directory's run out of the way of a new one, and keeps it.
#pragma once

#include "store/file.hpp"

namespace furrow {

inline constexpr std::string_view set_aside_name = "furrow-previous";

/// The run goes to furrow-previous, and the one that was there to furrow-previous-N. A kill at any moment
/// leaves both whole. The caller holds the claim. Returns where the run now is.
Path move_run_aside(const Path& directory);

/// The same, but the run stays in the directory too. It makes no second copy of a run that is there.
Path copy_run_aside(const Path& directory);

/// Deletes the files of a run that nobody is writing, and the directory if it has no others.
void delete_run(const Path& directory);

}  // namespace furrow
