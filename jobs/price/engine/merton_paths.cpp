#include "price/engine/bind_paths.hpp"

template furrow::Kernel furrow::jobs::price::bind_paths<furrow::jobs::price::Merton>(const Device&,
                                                                                     const PathBook&, bool);
