#include "bench/catalog.h"

namespace claro::bench {
#include "fragment.inc"
}
