// A signal handler may leave a region in any way. The loop then stops, and
// leaves nothing behind. Unless it does stop, each of these runs for days.
//
// RUN: %cc %unseen --accel-strict %s %S/Inputs/step.c -o %t
// DEFINE: %{run} = env ACCEL_NUM_THREADS=3 timeout -s KILL 300
// RUN: %{run} env ACCEL_DEVICE=cpu %t
// RUN: %{run} env ACCEL_DEVICE=emu %t
// RUN: %{run} env ACCEL_DEVICE=auto %t
// RUN: %if !asan %{ %cc -static %s %S/Inputs/step.c -o %t.static %}
// RUN: %if !asan %{ %{run} env ACCEL_DEVICE=cpu %t.static %}

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <assert.h>
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { N = 1 << 14 };
static const long Endless = 1L << 40;
static unsigned out[N], a[N], b[N] = {1};
static sigjmp_buf back;

void step(int n, unsigned *out, const unsigned *in);

static void search(long rounds) {
#pragma accel
  for (int i = 0; i < N; i++) {
    unsigned h = i;
    for (long k = 0; k < rounds; k++)
      h = (h ^ h >> 7) * 2654435761u + 1;
    out[i] = h | 1;
  }
}

// The inspection follows these links before any kernel runs.
static void chase(int n, double *to, const int *next) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int k = i; k >= 0; k = next[k])
      to[i] += k;
}

static void alarmIn(int microseconds) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, microseconds}},
            NULL);
}

static int countThreads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = -2;
  while (readdir(tasks))
    count++;
  closedir(tasks);
  return count;
}

static void *runRegion(void *unused) {
  a[0] = 0;
  step(N, a, b);
  assert(a[0] == 1);
  return unused;
}

// The workers have ended, no lock is held, and the next region gets new ones.
static void checkAftermath(void) {
  while (countThreads() > 1)
    sched_yield();
  pthread_t thread;
  pthread_create(&thread, NULL, runRegion, NULL);
  pthread_join(thread, NULL);
  search(10);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  assert(CPU_COUNT(&cores) == 1 || countThreads() > 1 ||
         strcmp(getenv("ACCEL_DEVICE"), "cpu") != 0);
}

static void jump(int number) { siglongjmp(back, 1); }
// NOLINTBEGIN(bugprone-signal-handler)
static void endThread(int number) { pthread_exit(NULL); }
static void endProgram(int number) { exit(0); }
// NOLINTEND(bugprone-signal-handler)

static void *searchInThread(void *unused) {
  // NOLINTNEXTLINE(bugprone-*)
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  search(Endless);
  abort();
}

static void maskAlarm(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGALRM);
  pthread_sigmask(how, &signals, NULL);
}

static void *stepForEver(void *size) {
  maskAlarm(SIG_UNBLOCK);
  for (alarmIn(500);;)
    step((long)size, a, b);
}

// The thread is the only one that takes the signal.
static void endThreadAnywhere(long size) {
  maskAlarm(SIG_BLOCK);
  pthread_t thread;
  pthread_create(&thread, NULL, stepForEver, (void *)size);
  pthread_join(thread, NULL);
  maskAlarm(SIG_UNBLOCK);
  runRegion(NULL);
}

static void stopThread(int cancels) {
  pthread_t thread;
  pthread_create(&thread, NULL, searchInThread, NULL);
  usleep(200000);
  cancels ? pthread_cancel(thread) : pthread_kill(thread, SIGUSR1);
  pthread_join(thread, NULL);
  checkAftermath();
}

static void atExit(void) { runRegion(NULL); }

int main(void) {
  signal(SIGALRM, jump);
  if (!sigsetjmp(back, 1))
    alarmIn(200000), search(Endless), abort();
  checkAftermath();

  static double sums[N];
  static int circle[N];
  if (!sigsetjmp(back, 1))
    alarmIn(200000), chase(N, sums, circle), abort();
  runRegion(NULL);

  // Resident data keeps what earlier regions wrote.
  a[0] = 0;
#pragma accel data map(tofrom : a, out)
  {
    step(N, a, b);
    if (!sigsetjmp(back, 1))
      alarmIn(200000), search(Endless), abort();
    step(N, a, b);
  }
  assert(a[0] == 4);

  // The signal may come at any instruction of the runtime.
  for (volatile int round = 1; round <= 300; round++) {
    if (!sigsetjmp(back, 1))
      for (alarmIn(round * 3);;)
        step(N, a, b), step(10, a, b);
    runRegion(NULL);
  }

  signal(SIGALRM, endThread);
  for (int round = 0; round < 200; round++)
    endThreadAnywhere(round % 2 ? N : 10);

  signal(SIGUSR1, endThread);
  stopThread(0);
  stopThread(1);

  atexit(atExit);
  signal(SIGALRM, endProgram);
  alarmIn(200000), search(Endless), abort();
}
