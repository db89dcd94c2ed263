"""Random programs: each region in a function, and the code that runs it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from math import prod
from random import Random

from model import CELL, COMPLEX, SCALARS, Array, Form, Index, Region
from nests import region_body
from text import FAR, Text, indent, join, lines, optional

#: By depth of nest: sizes that reach full tiles and several blocks.
LARGE = {1: (1000, 9000), 2: (100, 270), 3: (40, 72), 4: (12, 20)}
NEAR_TILES = [size + d for size in (4, 8, 16, 24, 32, 64, 128, 256) for d in (-1, 0, 1)]


#: What one run may cost, in statements executed and in elements of an array.
MOST_WORK, MOST_ELEMENTS = 1_000_000, 400_000


def choose_sizes(random: Random, depth: int, longest: int) -> list[Index]:
    """Five runs. In the last, one size passes the cache blocks if it can afford to."""
    near = [size for size in NEAR_TILES if size <= LARGE[depth][1]]
    draws: list[Callable[[], int]] = [
        lambda: random.choice([0, 1, 1, 2, 3]),
        lambda: random.randint(1, 12),
        lambda: random.choice(near),
        lambda: random.randint(*LARGE[depth]),
    ]
    if random.random() < 0.15:
        draw = random.choice(draws[1:])
        return [Index(str(v), ((v, v),)) for v in (draw(), draw())]
    prefix = "g->" if random.random() < 0.15 else ""
    names = "nmp"[: random.choice([1, 2, 2, 3, 3])]
    long = random.choice(names)
    sizes = []
    for name in names:
        values = [draw() for draw in draws]
        share = random.uniform(0.5, 1)
        values.append(int(share * (longest if name == long else min(longest, 40))))
        sizes.append(Index(prefix + name, tuple((v, v) for v in values)))
    return sizes


def tuning_clauses(region: Region) -> list[Text]:
    pick, clauses = region.random.choice, []
    if region.chance(0.25):
        sizes = [pick([1, 2, 3, 4, 7, 8, 16, 32]) for _ in range(pick([1, 2, 3]))]
        clauses.append(f" tile({', '.join(map(str, sizes))})")
    if region.chance(0.15):
        threads = pick(["1", "32", "48", "256", "4, 8", "3, 5", "16, 16", "2, 4, 8"])
        clauses.append(f" threads({threads})")
    for array in region.arrays:
        if array.form is not Form.MEMBER and region.chance(0.04):
            space = pick(["global", "shared", "private", "constant"])
            clauses.append(f" place({space}: {array.name})")
    if region.chance(0.05):
        clauses.append(" if(steps != 2)")
    return [optional(clause) for clause in clauses]


def is_pointer(array: Array) -> bool:
    return array.form is not Form.GLOBAL


def declarator(array: Array) -> str:
    """Declares the array as a global, a parameter or a member."""
    name, restrict = array.name, "restrict " * array.restrict
    bounds = [f"[{max(extents)}]" for extents in array.extents]
    if array.form is Form.GLOBAL:
        return f"static {array.type.name} {name}{''.join(bounds)}"
    const = "const " * (not array.written)
    if array.form is Form.VLA:
        name += "".join(f"[{name}_{d}]" for d in range(len(bounds)))
    elif array.form is Form.ROWS:
        name = f"(*{restrict}{name}){''.join(bounds[1:])}"
    else:
        name = f"*{restrict}{name}"
    return f"{const}{array.type.name} {name}"


@dataclass
class Program:
    """A region and all that surrounds it."""

    seed: int
    region: Region
    code: Text
    #: The calls that run the region, one for each set of sizes.
    calls: Text
    data_directive: Text
    #: In every other run, the second array starts a few elements into the first.
    overlap: tuple[Array, Array] | None

    def tree(self) -> Text:
        return join(self.calls, self.data_directive, self.code)

    def used_arrays(self) -> list[Array]:
        words = set(re.findall(r"\w+", str(self.code)))
        return [array for array in self.region.arrays if array.name in words]

    def integers(self) -> dict[str, list[int]]:
        """The value in each run of each integer that the region is given."""
        result = {"steps": [2, 0, 3, 2, 3] if self.region.runs > 1 else [3]}
        for size in self.region.sizes:
            if not size.text.isdigit():
                result[size.text] = [r[0] for r in size.ranges if r]
        for array in self.used_arrays():
            if array.form in (Form.VLA, Form.FLAT, Form.MEMBER):
                prefix = "g->" * (array.form is Form.MEMBER) + array.name
                for d, extents in enumerate(array.extents):
                    if d or array.form is Form.VLA:
                        result[f"{prefix}_{d}"] = [
                            e // 2 if array.squeezed and run == 1 else e
                            for run, e in enumerate(extents)
                        ]
        return result

    def definition(self) -> list[str]:
        region, arrays = self.region, self.used_arrays()
        words = set(re.findall(r"\w+", str(self.code)))
        results = [result for result in region.results if result.name in words]
        names = [f"{region.size_type} {name}" for name in self.integers()]
        members = ["double alpha", "long far"]
        members += [name.replace("g->", "") for name in names if "g->" in name]
        members += [declarator(a) for a in arrays if a.form is Form.MEMBER]
        parameters = [f"struct {region.name} *g"]
        parameters += [name for name in names if "g->" not in name]
        parameters += [
            declarator(a) for a in arrays if is_pointer(a) and a.form is not Form.MEMBER
        ]
        return [
            *(f"{declarator(a)};" for a in arrays if not is_pointer(a)),
            f"struct {region.name} {{ {'; '.join(members)}; }};",
            f"static void {region.name}({', '.join(parameters)}) {{",
            "double alpha = g->alpha;",
            "long far = g->far;" * region.is_far,
            *(
                line
                for line in region.declarations
                if words >= set(re.findall(r"u\d+", line))
            ),
            *(f"{v.type.name} {v.name} = 1;" for v in results),
            str(self.code),
            *(f'RECORD({v.name}, "{v.type.layout}");' for v in results),
            "}",
        ]

    def allocation(self, array: Array) -> list[str]:
        name, kind = array.name, array.type.name
        if not is_pointer(array):
            return [
                f"{kind} *{name}_p = ({kind} *){name};",
                f"long {name}_n = sizeof {name} / sizeof({kind});",
            ]
        pair = self.overlap or ()
        together = pair if any(array is a for a in pair) else (array,)
        counts = [
            max(prod(e[run] for e in a.extents) for a in together)
            + 3 * (len(together) - 1)
            for run in range(self.region.runs)
        ]
        return [
            f"long {name}_n = PICK({', '.join(map(str, counts))});",
            f"{kind} *{name}_p = allocate({name}_n * sizeof({kind}));",
        ]

    def call(self) -> str:
        arrays = self.used_arrays()
        values = {
            name: f"PICK({', '.join(map(str, runs))})"
            for name, runs in self.integers().items()
        }
        for array in filter(is_pointer, arrays):
            pointer = f"{array.name}_p"
            if self.overlap and self.overlap[1] is array and self.overlap[0] in arrays:
                pointer = f"(run % 2 ? {self.overlap[0].name}_p + 3 : {pointer})"
            values["g->" * (array.form is Form.MEMBER) + array.name] = (
                f"(void *){pointer}"
            )
        members = [f".{k[3:]} = {v}" for k, v in values.items() if "g->" in k]
        others = [v for k, v in values.items() if "g->" not in k]
        name = self.region.name
        places = Random(self.seed).sample(FAR, self.region.runs)
        far = f"PICK({', '.join(map(str, places))})" if self.region.is_far else "0"
        context = f"&(struct {name}){{{', '.join(['0.75', far, *members])}}}"
        return f"{name}({', '.join([context, *others])});"

    def driver(self) -> list[str]:
        arrays = self.used_arrays()
        every = ", ".join(f"{a.name}_p[0:{a.name}_n]" for a in arrays)
        calls = str(self.data_directive) if arrays else "RUN"
        for verb in ("LEND", "RECLAIM"):
            each = (f"{verb}({a.name});" for a in arrays if is_pointer(a))
            calls = calls.replace(f"{verb}_EACH", "\n".join(each))
        return [
            f"DRIVER static void run_{self.region.name}(int run) {{",
            "begin(run);",
            *(line for array in arrays for line in self.allocation(array)),
            *(f'FILL({a.name}, "{a.type.layout}");' for a in arrays),
            calls.replace("ALL", every).replace("RUN", self.call()),
            *(f'RECORD_ARRAY({a.name}, "{a.type.layout}");' for a in arrays),
            "}",
        ]


DATA_DIRECTIVES = [
    "#pragma accel data map(tofrom: ALL)\n{\nRUN\nRUN\n}",
    (
        "#pragma accel enter data map(to: ALL)\nRUN\n"
        "#pragma accel exit data map(from: ALL)"
    ),
    (
        "#pragma accel data map(alloc: ALL)\n{\n#pragma accel update to(ALL)\nRUN\n"
        "#pragma accel update from(ALL)\n}"
    ),
]


def choose_overlap(region: Region) -> tuple[Array, Array] | None:
    """Two arguments that may overlap without breaking a promise of the code."""
    free = [
        a for a in region.arrays if is_pointer(a) and not (a.restrict or a.reserved)
    ]
    pairs = [(a, b) for a in free for b in free if a is not b and a.type is b.type]
    pairs = [(a, b) for a, b in pairs if a.written or b.written]
    if not pairs or region.independent or not region.chance(0.5):
        return None
    return region.random.choice(pairs)


def generate_with(seed: int, attempt: int, longest: int) -> Program:
    random = Random(f"{seed}.{attempt}")
    depth = random.choice([1, 1, 2, 2, 2, 2, 3, 3, 3, 4])
    region = Region(
        random,
        name=f"region{seed}",
        depth=depth,
        sizes=choose_sizes(random, depth, longest),
        size_type=random.choice(["int", "int", "int", "long", "size_t"]),
        oddness=random.choice([0, 0.05, 0.15, 0.3]),
        independent=random.random() < 0.08,
        types=random.sample([*SCALARS, CELL, COMPLEX], random.choice([1, 1, 2, 4])),
        forms=random.sample(list(Form), random.choice([1, 1, 2])),
        is_far=seed % 5 == 3,
    )
    body = region_body(region)
    for array in region.arrays:
        if array.form is Form.FLAT and not region.independent:
            array.squeezed = region.chance(0.1)
        for dimension, extents in enumerate(array.extents):
            padding = random.choice([0, 0, 1, 5]) if dimension else 0
            fixed = array.form is Form.ROWS and dimension > 0
            extents[:] = [(max(extents) if fixed else e) + padding for e in extents]
    clauses = [*region.clauses, *tuning_clauses(region)]
    if region.independent:
        clauses.append(optional(" independent"))
    code = join("#pragma accel", *clauses, "\n", body)
    if not clauses and region.chance(0.1):
        code = join("#pragma scop\n", body, "\n#pragma endscop")
    overlap = choose_overlap(region)
    directive = random.choice(DATA_DIRECTIVES) if region.chance(0.15) else "RUN"
    # The original code of a refused region follows only its function's own pointers.
    if seed % 5 == 1 and all(a.form is not Form.MEMBER for a in region.arrays):
        directive = "LEND_EACH\nRUN\nRECLAIM_EACH"
    calls = lines(optional(f"run_{region.name}({run});") for run in range(region.runs))
    return Program(seed, region, code, calls, Text([directive], simpler="RUN"), overlap)


def generate_affordable(seed: int, attempt: int) -> Program:
    for longest in (100_000, 1200, 600, 150, 40, 12):
        program = generate_with(seed, attempt, longest)
        shapes = [zip(*array.extents, strict=True) for array in program.region.arrays]
        elements = max((prod(shape) for runs in shapes for shape in runs), default=0)
        if program.region.work <= MOST_WORK and elements <= MOST_ELEMENTS:
            break
    return program


def generate(seed: int) -> Program:
    """Most regions are short, since the cost of compiling grows faster than they do."""
    most = 60 if seed % 20 == 19 else 20
    tries = (generate_affordable(seed, attempt) for attempt in count())
    return next(p for p in tries if len(re.findall(r"a\d+\[", str(p.code))) <= most)


def source(programs: list[Program]) -> str:
    """One file of programs. Each prints every variable that its region can reach."""
    parts = [indent("\n".join(p.definition() + p.driver())) for p in programs]
    cases = "".join(f"if (seed == {p.seed}) {{\n{p.calls}}}\n" for p in programs)
    dispatch = indent(f"void run_program(long seed) {{\n{cases}}}")
    return "\n".join(['#include "harness.h"\n', *parts, dispatch])
