// Splits an array of structs into an array for each field, where the fields are
// accumulators.
//
// The mapper reduces arrays of numbers, each with one operator. So in
//
//   force[a].x += dx, force[a].y += dy;
//
// `force` is one array of numbers. If the fields differ in type or in use, as
// in
//
//   bin[k].sum += x, bin[k].count++;
//
// each becomes an array of its own, with the struct's size as its stride. That
// is legal because the arrays, though interleaved, share no byte; the runtime's
// test for overlap confirms it.

#include "extract/arrays/Fields.h"

namespace accel::extract {

/// Whether \p Made is an update that is worth a layout of its own: one that is
/// scattered, or in an array that a `reduction` clause names.
static bool accumulates(const Access *Made) {
  return Made->AtomicFlag ||
         (Made->Reduction && Made->Reduction->Reorderable && !Made->Position &&
          llvm::any_of(Made->object().Annotations,
                       std::mem_fn(&Annotation::IsReduced)));
}

/// The bytes [first, second) that \p Made stays within, in each struct of
/// \p Size bytes.
static std::optional<std::pair<int64_t, int64_t>> fieldOf(SymbolTable &Symbols,
                                                          const Access &Made,
                                                          int64_t Origin,
                                                          int64_t Size) {
  const Polynomial Bytes = Made.Address.Poly - Origin;
  Polynomial Inside = (Bytes.constantTerm() % Size + Size) % Size;
  for (const auto &[Product, Coefficient] : Bytes.terms())
    if (!Product.empty() && Coefficient % Size != 0)
      Inside = Inside + Polynomial(Product, Coefficient);
  if (std::optional<int64_t> Fixed = Inside.constant())
    return std::pair(*Fixed, *Fixed + Made.Bytes);
  if (!Symbols.isAffine(Inside))
    return std::nullopt;
  const isl::set Values =
      Symbols
          .forSomeData(image(Made.Where.intersect(
                                 Made.Address.InBounds.value_or(Symbols.all())),
                             {Symbols.function(Inside)}))
          .project_out_all_params();
  const isl::val Low = Values.dim_min_val(0), High = Values.dim_max_val(0);
  if (!Low.is_int() || !High.is_int() || Low.is_neg() || High.ge(Size))
    return std::nullopt;
  return std::pair(Low.num_si(), High.num_si() + Made.Bytes);
}

static clang::QualType accumulatorOf(llvm::ArrayRef<Access *> Accesses) {
  const auto *Found = llvm::find_if(Accesses, accumulates);
  return Found == Accesses.end() ? clang::QualType() : (*Found)->Type;
}

std::vector<FieldGroup> groupByField(SymbolTable &Symbols,
                                     const clang::ASTContext &Context,
                                     const Base &Object,
                                     const std::optional<Member> &Within,
                                     llvm::ArrayRef<Access *> Accesses) {
  const FieldGroup Whole{.Accesses = Accesses,
                         .Accumulator = accumulatorOf(Accesses)};
  const clang::QualType Struct =
      Context.getBaseElementType(Within ? Within->Type : Object.Type);
  if (!Struct->isRecordType() || Struct->isIncompleteType() ||
      llvm::none_of(Accesses, [](const Access *Made) {
        return accumulates(Made) && Made->Reduction &&
               Made->Reduction->Reorderable;
      }))
    return {Whole};
  const Access &First = *Accesses.front();
  const bool IsUniform = llvm::all_of(Accesses, [&](const Access *Made) {
    return Made->Reduction && First.Reduction &&
           Made->Reduction->Op == First.Reduction->Op &&
           Context.hasSameType(Made->Type, First.Type);
  });
  // A mapping, or a parameter's declared size, gives an extent only for the
  // whole array, not for a field's.
  const bool HasExtent =
      Object.Declared ||
      llvm::any_of(
          Object.Annotations,
          [](const Annotation &Said) { return Said.Section.has_value(); }) ||
      llvm::none_of(Accesses, std::mem_fn(&Access::ComputesOffset));
  if (IsUniform || !HasExtent)
    return {Whole};

  const int64_t Size = Context.getTypeSizeInChars(Struct).getQuantity();
  std::vector<std::pair<int64_t, int64_t>> Fields;
  for (Access *Made : Accesses) {
    auto Field = fieldOf(Symbols, *Made, Within ? Within->Offset : 0, Size);
    if (!Field || Field->second > Size)
      return {Whole};
    Fields.push_back(*Field);
  }
  std::vector<FieldGroup> Groups;
  int64_t Reached = 0;
  for (auto [Begin, End] : std::set(Fields.begin(), Fields.end())) {
    if (Begin >= Reached)
      Groups.push_back({.Stride = Size, .Offset = Begin});
    Reached = std::max(Reached, End);
  }
  for (auto [Made, Field] : llvm::zip(Accesses, Fields))
    llvm::find_if(llvm::reverse(Groups), [&](const FieldGroup &Group) {
      return Group.Offset <= Field.first;
    })->Accesses.push_back(Made);
  if (Groups.size() == 1)
    return {Whole};
  for (FieldGroup &Group : Groups)
    Group.Accumulator = accumulatorOf(Group.Accesses);
  return Groups;
}

} // namespace accel::extract
