// The runtime's own kernel, which packs a column, is valid PTX.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %cc %s -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEL_DEVICE=cuda ACCEPT_PTX=1 PRINT_PTX=1 %t 2>&1 | grep -v '^driver:' > %t.ptx
// RUN: grep -c '\.entry accel_pack' %t.ptx | grep -x 2
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

#include <accel.h>

static int Table[1000][100];

int main(void) {
#pragma accel data map(to : Table)
  {
    accel_device_pointer(Table);
#pragma accel update from(Table[0 : 1000][3 : 1])
  }
}
