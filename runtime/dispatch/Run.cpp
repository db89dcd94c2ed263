// The functions that a program's host code calls.

#include "dispatch/Run.h"

#include "cpu/WorkerPool.h"
#include "inspection/Inspection.h"
#include "support/Profile.h"

using namespace accel::runtime;

void accel_run::execute(void *const *Arrays, int64_t WorkerCount) {
  Team Claim(AloneUntil);
  Workers = &Claim;
  if (Request.inspection)
    shiftArrays(Request, Arrays);
  Program.host(this, Request.parameters, Arrays, WorkerCount);
  Workers = nullptr;
  if (Failure)
    std::rethrow_exception(Failure);
}

/// Runs Step unless an earlier one has failed, and records its failure.
template <typename Body> static void attempt(accel_run *Run, Body Step) {
  if (Run->Failure)
    return;
  try {
    Step();
  } catch (const DeviceError &) {
    Run->Failure = std::current_exception();
  }
}

void accel_launch(accel_run *Run, int64_t Kernel, const int64_t *Grid,
                  int64_t SharedBytes, void *const *Arguments, int64_t Work) {
  if (Grid[0] <= 0 || Grid[1] <= 0 || Grid[2] <= 0)
    return;
  attempt(Run, [&] {
    int64_t Start = profileTime();
    Run->launch({Kernel, Grid, SharedBytes, Arguments, Work, Run->Workers});
    if (isProfiling())
      recordKernel(Run->Request.region->site, Run->Where, Start,
                   Run->Program.kernels[Kernel]);
  });
}

int64_t accel_begin_variant(accel_run *Run, int64_t Choice, int64_t Shape,
                            int64_t Usual, int64_t Rivals) {
  int64_t Chosen = Usual;
  if (VariantTuner *Tuner = Run->tuner())
    attempt(Run, [&] {
      Chosen = Tuner->begin({Choice, Shape, Usual, Rivals, Run->Request.work});
    });
  return Chosen;
}

void accel_end_variant(accel_run *Run) {
  if (VariantTuner *Tuner = Run->tuner())
    attempt(Run, [&] { Tuner->end(); });
}

void *accel_allocate(accel_run *Run, int64_t Bytes) {
  Address Buffer = 0;
  attempt(Run, [&] { Buffer = Run->allocate(std::max<int64_t>(Bytes, 0)); });
  return pointerTo(Buffer);
}

void *accel_abandon_flag(accel_run *Run) {
  attempt(Run, [&] {
    constexpr int32_t Clear = 0;
    Run->AbandonFlag = Run->allocate(sizeof Clear);
    Run->upload(Run->AbandonFlag, &Clear, sizeof Clear);
  });
  return pointerTo(Run->AbandonFlag);
}

void accel_release(accel_run *Run, void *Buffer) {
  if (Buffer)
    Run->release(addressOf(Buffer));
}

void accel_upload(accel_run *Run, void *To, const void *From, int64_t Bytes) {
  if (Bytes > 0)
    attempt(Run, [&] { Run->upload(addressOf(To), From, Bytes); });
}

void accel_set_constant(accel_run *Run, int64_t Constant, int64_t Offset,
                        const void *From, int64_t Bytes) {
  if (Bytes > 0)
    attempt(Run, [&] {
      Run->setConstant(Constant, Offset, addressOf(From), Bytes);
    });
}
