#pragma once

inline constexpr double scale = 2e-12;
