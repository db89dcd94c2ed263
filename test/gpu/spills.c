// A kernel that spills is mapped and compiled again, into one valid module.
// REQUIRES: ptxas
// RUN: rm -rf %t && %accel-cc -O2 -c --accel-targets=cuda --accel-save-temps=%t %s -o %t.o
// RUN: cat %t/*.sm_80.ptx | FileCheck %s --implicit-check-not=.version
// RUN: ptxas -arch sm_80 %t/*.sm_80.ptx -o %t.cubin

// CHECK: .version
void quotients(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma accel tile(128, 128, 8) threads(32, 32)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] / b[k][j];
}
