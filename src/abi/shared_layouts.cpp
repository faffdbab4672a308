#include "abi/device_queue.h"
#include "abi/image.h"
#include "abi/pipe.h"

namespace claro::abi {

#define CLARO_OF_QUEUES
#define CLARO_OF_IMAGES
#define CLARO_OF_PIPES
#include "abi/shared_layouts.def"

}  // namespace claro::abi
