#pragma once

#include <functional>

#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// Does one item. A long one should ask `keep_going`, which turns false once another has failed.
using Worker = std::function<void(Index item, const Progress& keep_going)>;

// Hands out the items from 0 in order, to a worker that each thread makes for itself, while the
// calling thread reports progress. The first error stops them all, and is thrown from here.
void for_each_item(Index items, int threads, const std::function<Worker()>& make_worker,
                   const Progress& progress);

}  // namespace clino
