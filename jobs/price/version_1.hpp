// The runs that version 1 of the job stored: how it numbered its units, and what its tallies mean today.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// It stored its default for --steps-per-year with every run.
OlderVersion version_1();

/// `pricer` must outlive it.
std::unique_ptr<Migration> migration_from_version_1(const Pricer& pricer);

}  // namespace furrow::jobs::price
