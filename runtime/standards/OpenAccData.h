// OpenACC's functions for data.

#ifndef ACCEL_RUNTIME_STANDARDS_OPENACCDATA_H
#define ACCEL_RUNTIME_STANDARDS_OPENACCDATA_H

#include <cstddef>

namespace accel::runtime {

/// Those that acc_malloc has given out, and acc_free has not taken back.
size_t allocatedBytes();

} // namespace accel::runtime

#endif
