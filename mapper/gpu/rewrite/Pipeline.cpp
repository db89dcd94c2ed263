// Software pipelining of the copies to shared memory, with double buffering.
//
//   for (t = 0; t < n; t++) {        copy tile[0] <- strip 0;
//     copy tile <- strip t;          for (t = 0; t < n; t++) {
//     await; barrier;          =>      await; barrier;
//     use tile;                        if (t + 1 < n)
//     barrier;                           copy tile[(t + 1) % 2] <- strip t + 1;
//   }                                  use tile[t % 2];
//                                    }
//
// A copy may move up past `use`, since only tiles whose source the kernel never
// writes are double-buffered. It overwrites the half that iteration t - 1 used,
// which all threads have left once they pass the barrier. So the second
// barrier, which must protect nothing but the tiles, is needed only after the
// loop, and only if the loop can run again.

#include "accel/mapper/Errors.h"
#include "gpu/rewrite/Rewrites.h"

#include <span>

namespace accel::gpu {

using namespace plan;

/// Whether \p Code copies to double-buffered tiles, and does nothing else.
static bool isFetch(std::span<const Node> Code, const BufferTable &Buffers) {
  bool Result = !Code.empty();
  walk(Code, [&](const Node &Any) {
    const auto *Move = std::get_if<Copy>(&Any);
    Result &= Move ? Buffers.DoubleBuffered.contains(Move->To.Buffer)
                   : !blocksOf(Any).empty();
  });
  return Result;
}

/// Pipelines \p Loop, whose body starts with a fetch of \p FetchSize nodes.
static Block pipeline(For Loop, size_t FetchSize, const BufferTable &Buffers,
                      bool RunsAgain) {
  Block &Body = Loop.Body;
  ensure(Loop.Step.is(1) && Body.size() >= FetchSize + 3 &&
             std::holds_alternative<Barrier>(Body[FetchSize + 1]) &&
             std::holds_alternative<Barrier>(Body.back()),
         "a loop over strips uses its tiles between two barriers");
  const Expr Current = variable(Loop.Variable);
  walk(Body, [&](Node &Any) {
    for (Address *Place : addressesOf(Any))
      if (auto Half = Buffers.DoubleBuffered.find(Place->Buffer);
          Half != Buffers.DoubleBuffered.end())
        Place->Offset =
            (Current - Loop.Begin) % 2 * Half->second + Place->Offset;
  });
  const Block Fetch(Body.begin(), Body.begin() + FetchSize);
  Block Use(Body.begin() + FetchSize + 2, Body.end() - 1);
  Body = {AwaitCopies{}, Barrier{}};
  append(Body, when(less(Current + 1, Loop.End),
                    substitute(Fetch, {{Loop.Variable, Current + 1}})));
  append(Body, std::move(Use));

  const Expr IsEntered = less(Loop.Begin, Loop.End);
  Block Code = substitute(Fetch, {{Loop.Variable, Loop.Begin}});
  Code.emplace_back(std::move(Loop));
  if (RunsAgain)
    Code.emplace_back(Barrier{});
  return when(IsEntered, std::move(Code));
}

static Block pipelineAll(Block Code, const BufferTable &Buffers,
                         bool IsInLoop) {
  Block Result;
  for (Node &Next : Code) {
    auto *Loop = std::get_if<For>(&Next);
    if (Loop) {
      const auto Wait = find_if(Loop->Body, [](const Node &Any) {
        return std::holds_alternative<AwaitCopies>(Any);
      });
      const std::span Fetch(Loop->Body.begin(), Wait);
      if (Wait != Loop->Body.end() && isFetch(Fetch, Buffers)) {
        append(Result,
               pipeline(std::move(*Loop), Fetch.size(), Buffers, IsInLoop));
        continue;
      }
    }
    for (Block *Inner : blocksOf(Next))
      *Inner = pipelineAll(std::move(*Inner), Buffers, IsInLoop || Loop);
    Result.push_back(std::move(Next));
  }
  return Result;
}

Block pipelineCopies(Block Code, const BufferTable &Buffers) {
  return pipelineAll(std::move(Code), Buffers, /*IsInLoop=*/false);
}

} // namespace accel::gpu
