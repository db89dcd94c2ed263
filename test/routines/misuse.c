// RUN: %accel-cc -fsyntax-only -Xclang -verify=place -DPLACE %s
// RUN: %accel-cc -c -Xclang -verify=body -DBODY %s -o %t.o
// RUN: %accel-cc -DPLACE -E %s | grep '#pragma accel routine'

// clang-format off
#ifdef PLACE

#pragma accel routine seq // place-error {{extra tokens at end of '#pragma accel routine'}}
int clause(void);

#pragma accel rutine // place-error {{did you mean 'routine'?}}
int slip(void);

#pragma accel routine // place-error {{must be followed by a function}}
int variable;

#pragma accel routine // place-error {{must be followed by a function}}
int (*pointer)(void);

#pragma accel routine // place-error {{cannot apply to a variadic function}}
int many(int, ...);

void loop(int *a) {
#pragma accel routine // place-error {{must be followed by a function}}
  for (int i = 0; i < 9; i++)
    a[i] = 0;
}

#else

int calls, other(int);

static int counted(void) { return ++calls; }

#pragma accel routine
int stateful(void) { // body-error {{'stateful' cannot be a routine: it uses the variable 'calls'}}
  return counted();
}

#pragma accel routine
int calling(int x) { // body-error {{it calls 'other', which is not a routine}}
  return other(x);
}

#pragma accel routine
int applying(int (*f)(void)) { // body-error {{a call through a pointer}}
  return f();
}

// These run on a CPU only.
#pragma accel routine
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#pragma accel routine
int wide(int x, long double unused) { return x; }

void sharing(int *a) {
#pragma accel routine
  void bump(int *);
#pragma accel // body-warning {{it shares memory with the routine 'bump'; add 'independent'}}
  for (int i = 0; i < 900; i++)
    bump(&a[i]);
}

#endif
