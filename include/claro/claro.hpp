#pragma once

// Claro's host library, for any OpenCL driver. Define opencl.hpp's CL_HPP_* macros first, as usual.

#include "claro/device.hpp"
#include "claro/error.hpp"
#include "claro/launch.hpp"
#include "claro/range.hpp"
#include "claro/rank.hpp"
#include "claro/selector.hpp"
