// AddressSanitizer and gdb name a statement's line inside an emu kernel.
// RUN: %accel-cc --accel-targets=emu -g -O1 -fsanitize=address %s -o %t.asan
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 %t.asan
// RUN: env ACCEL_DEVICE=emu not %t.asan overrun 2>&1 | FileCheck %s

// RUN: %accel-cc --accel-targets=emu -g %s -o %t
// RUN: %if gdb %{ env ACCEL_DEVICE=emu gdb -batch -nx %t \
// RUN:   -ex 'break emu-debugging.c:23' -ex run -ex backtrace 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GDB %}

int main(int argc, char **argv) {
  int from[64], to[64], at[64];
  for (int i = 0; i < 64; i++) {
    from[i] = i;
    at[i] = 63 - i + (argc - 1);
  }
  int *table = from;
  // CHECK: AddressSanitizer
  // CHECK: #0 {{.*}}_emu_{{.*}}emu-debugging.c:[[@LINE+4]]
  // GDB: Breakpoint 1{{.*}}_emu_{{.*}}emu-debugging.c:[[@LINE+3]]
#pragma accel map(to : table[0 : 64])
  for (int i = 0; i < 64; i++)
    to[i] = table[at[i]];
  return to[0] != 63;
}
