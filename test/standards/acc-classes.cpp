// OpenACC in templates, members and lambdas.
//
// RUN: %accel-c++ -O2 -fopenacc -Wno-pass-failed --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_STRICT=1 %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 %t | FileCheck %s

#include <cstdio>

template <typename T> class Vector {
public:
  explicit Vector(int Size) : Size(Size), Data(new T[Size]()) {
#pragma acc enter data copyin(this[0 : 1], Data[0 : Size])
  }
  ~Vector() {
#pragma acc exit data delete (Data[0 : Size], this[0 : 1])
    delete[] Data;
  }

  template <typename Function> void assign(Function Make) {
#pragma acc parallel loop present(this, Data[0 : Size])
    for (int I = 0; I < Size; I++)
      Data[I] = Make(I);
  }

  T sum() const {
    T Total = 0;
#pragma acc parallel loop reduction(+ : Total) default(present)
    for (int I = 0; I < Size; I++)
      Total += Data[I];
    return Total;
  }

private:
  int Size;
  T *Data;
};

static int throughLambda(int *Out) {
  int Step = 1;
#pragma acc parallel loop
  for (int I = 0; I < 100; I++) {
    Step = 2;
    [&] { Step += I; }();
    Out[I] = Step;
  }
  return Step;
}

static int Tickets;

template <typename T> static void draw(T *Taken) {
#pragma acc parallel loop copy(Tickets)
  for (int I = 0; I < 50; I++) {
    int Ticket;
#pragma acc atomic capture
    Ticket = Tickets++;
    Taken[Ticket] = 1;
  }
}

int main() {
  Vector<int> Whole(1000);
  Vector<double> Halves(1000);
  Whole.assign([](int I) { return I; });
  Halves.assign([](int I) { return I * 0.5; });
  std::printf("%d %g\n", Whole.sum(), Halves.sum());
  // CHECK: 499500 249750

  int Out[100];
  int Step = throughLambda(Out);
  std::printf("%d %d\n", Step, Out[99]);
  // CHECK: 1 101

  float Other[100];
  draw(Out);
  draw(Other);
  std::printf("%d\n", Tickets);
  // CHECK: 100
}
