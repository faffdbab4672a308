#include "abi/build_options.h"
