#pragma once

// `claro run --debug` sets these for the layer and the driver. They are not for users.

#include "support/settings.h"

namespace claro::settings {

inline constexpr Text kDebug{{"CLARO_DEBUG", "the program runs on Claro's CPU device, under a debugger"}};
inline constexpr Text kDebugItem{{"CLARO_DEBUG_ITEM", "the work-item at whose start it stops"}};

}  // namespace claro::settings
