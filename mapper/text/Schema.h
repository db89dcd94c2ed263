// The fields of each kind of line in a region's text, for both directions.
//
// A line is a keyword, perhaps a name, and then `key=value` fields and flags in
// any order. `Field(Key, Member, Default)` prints or parses one member, which
// is left out where it has its default. docs/internals/region-format.md has an
// example.

#ifndef ACCEL_MAPPER_TEXT_SCHEMA_H
#define ACCEL_MAPPER_TEXT_SCHEMA_H

#include "accel/mapper/Names.h"

#include <algorithm>
#include <concepts>
#include <type_traits>

namespace accel::text {

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void fields(auto &Field, Is<Location> auto &Where, const std::string &File) {
  Field("file", Where.File, File);
  Field("line", Where.Line);
  Field("column", Where.Column);
}

void fields(auto &Field, Is<Region> auto &R) {
  fields(Field, R.Where, "");
  Field("last-line", R.LastLine);
  Field("refusal", R.Refusal);
  Field("obstacle-file", R.Obstacle.File);
  Field("obstacle-line", R.Obstacle.Line);
  Field("obstacle-column", R.Obstacle.Column);
  Field("touches-anything", R.TouchesAnything);
  Field("speculates", R.Speculates);
  Field("tile", R.TileSizes);
  Field("threads", R.ThreadCounts);
}

void fields(auto &Field, Is<Parameter> auto &P) {
  Field("spelling", P.Spelling, P.Name);
  Field("function", P.Function);
  Field("guard", P.Guard);
  Field("load-address", P.LoadAddress);
  Field("load-bytes", P.LoadBytes);
  Field("speculative", P.Speculative);
}

void fields(auto &Field, Is<Assumption> auto &A) {
  Field("holds", A.Holds);
  Field("test", A.Test, 1);
  Field("failure", A.Failure);
  Field("if-clause", A.IsIfClause);
}

void fields(auto &Field, Is<Array> auto &A) {
  Field("spelling", A.Spelling, A.Name);
  Field("type", A.Type);
  Field("bytes", A.ElementBytes, bytesOf(A.Type));
  Field("align", A.Alignment, std::max<int64_t>(bytesOf(A.Type), 1));
  Field("strides", A.Strides);
  Field("base", A.Base);
  Field("fresh-depth", A.FreshDepth);
  Field("live-out", A.LiveOut, !A.isLocal());
  Field("readable", A.Readable);
  Field("skip-upload", A.SkipUpload);
  Field("place", A.Requested);
}

void fields(auto &Field, Is<Loop> auto &L, const Region &Whole) {
  fields(Field, L.Where, Whole.Where.File);
  Field("independent", L.Independent);
}

void fields(auto &Field, Is<Statement> auto &S, const Region &Whole) {
  fields(Field, S.Where, Whole.Where.File);
  Field("function", S.Function);
  Field("atomic-function", S.AtomicFunction);
  Field("shared-function", S.SharedFunction);
  Field("shared-loops", S.SharedLoops);
  Field("loops", S.Loops);
  Field("cost", S.Cost, 1);
  Field("has-loop", S.HasLoop);
  Field("scattered", S.Scattered);
  Field("may-trap", S.MayTrap);
  Field("stores-last", S.StoresLast);
  Field("copy", S.IsCopy);
  Field("domain", S.Domain);
}

void fields(auto &Field, Is<Reference> auto &R, const Array &Accessed) {
  Field("reads", R.Reads);
  Field("writes", R.Writes);
  Field("view", R.IsView);
  Field("must", R.Must, !R.IsView);
  Field("offset", R.Offset);
  Field("type", R.Type, Accessed.Type);
  Field("bytes", R.Bytes, Accessed.ElementBytes);
  Field("access", R.Access);
}

void fields(auto &Field, Is<Update> auto &U) {
  Field("op", U.Op);
  Field("reorderable", U.Reorderable);
  Field("depth", U.Depth);
  Field("position", U.Position);
  Field("exact", U.Exact);
}

void fields(auto &Field, Is<Product> auto &P) {
  Field("sum", P.Sum);
  Field("left", P.Left);
  Field("right", P.Right);
  Field("fused", P.Fused);
}

void fields(auto &Field, Is<FinalValue> auto &F) {
  Field("bytes", F.Bytes);
  Field("value", F.Value);
}

} // namespace accel::text

#endif
