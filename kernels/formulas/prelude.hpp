#pragma once

// The headers that all.hpp needs. It cannot include them itself, because it is included inside a
// namespace.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "core/rays.hpp"
#include "core/reference/reference.hpp"
#include "kernels/fits/terms.hpp"
#include "kernels/neighbourhood.hpp"
#include "kernels/rules.hpp"
