#pragma once

// What all.hpp needs from outside the namespace that it is included in.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "core/reference/reference.hpp"
#include "kernels/fits/terms.hpp"
#include "kernels/neighbourhood.hpp"
#include "kernels/rules.hpp"
