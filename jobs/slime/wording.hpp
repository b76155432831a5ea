// The question as it was understood, in words.
#pragma once

#include <span>

#include "slime/question.hpp"

namespace furrow::jobs::slime {

/// "1 note" or "2 notes".
std::string counted(u64 count, std::string_view noun);

std::string chunk_and_block(Position chunk);

/// "(25, 40) (-3, 7)".
std::string list_chunks(std::span<const Position> chunks);

/// Whether the pattern is sought where it is when the user names no place.
bool is_at_default_position(const Question& question);

/// Lines of a name and its text: what is sought, where, and in which worlds.
std::vector<std::vector<std::string>> describe(const Question& question);

}  // namespace furrow::jobs::slime
