// OpenMP's loops in templates, members and lambdas.
//
// RUN: env OMP_NUM_THREADS=3 %compare -std=c++20 -O2 -fopenmp --accel-openmp
// RUN: not grep "stays OpenMP's" %t.messages

#include <algorithm>
#include <cassert>
#include <complex>
#include <cstdio>
#include <numeric>
#include <vector>

template <typename T> struct Field {
  std::vector<T> Values = std::vector<T>(5000);
  T Scale = 3;

  void fill() {
#pragma omp parallel for
    for (size_t I = 0; I < Values.size(); I++) {
      const T &Least = std::min(static_cast<T>(I), T(100));
      for (int Step : {1, 2})
        Values[I] += Least * Scale + Step;
      assert(Values[I] > 0);
    }
  }

  void addInTeam(const T &Amount) {
#pragma omp for
    for (auto At = Values.begin(); At < Values.end(); ++At)
      *At += Amount;
  }
};

int main() {
  Field<int> Whole;
  Field<double> Real;
  Whole.fill();
  Real.fill();
  int Amount = 4;
#pragma omp parallel
  Whole.addInTeam(Amount);

  std::vector<std::complex<double>> Turned(5000);
  [&, Factor = 2.0] {
#pragma omp parallel for
    for (int I = 0; I < 5000; I++) {
      std::complex<double> Point{Real.Values[I], double(Amount)};
      Turned[I] = Point * Factor;
    }
  }();
  std::printf("%d %g %g\n",
              std::accumulate(Whole.Values.begin(), Whole.Values.end(), 0),
              Turned[77].real(), Turned[77].imag());
}
