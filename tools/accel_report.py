#!/usr/bin/env python3
"""Turns the JSON of --accel-report into one self-contained HTML page."""

from __future__ import annotations

import argparse
import html
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STYLE = """
:root { color-scheme: light dark; --line: #8884; --soft: #8881; --dim: #777 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { border-top: 1px solid var(--line); margin-top: 2.5rem; padding-top: 1rem;
     overflow-wrap: anywhere }
h3, h4 { margin: 1.2rem 0 .3rem }
table { border-collapse: collapse; margin: .5rem 0 }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0;
         border-bottom: 1px solid var(--line) }
th, small { color: var(--dim); font-weight: normal }
code, pre { font: 13px/1.5 ui-monospace, monospace }
pre { background: var(--soft); padding: .6rem 0; overflow-x: auto; tab-size: 8 }
pre small { display: inline-block; width: 3.5rem; padding-right: 1rem; font: inherit;
            text-align: right; user-select: none }
details { border-left: 3px solid var(--line); padding-left: 1rem; margin: .8rem 0 }
summary { cursor: pointer; font-weight: 600 }
fieldset { border: 1px solid var(--line); margin: .8rem 0 }
meter { width: 5rem; margin-right: .5rem }
.kernel { display: flex; flex-wrap: wrap; align-items: start; gap: 0 2rem }
.kernel > :first-child { width: 25rem }
.tag { padding: 0 .4rem; border-radius: .3rem; background: #8883 }
.shared { background: #28f4 } .private, .mapped { background: #2a54 }
.constant { background: #a5f4 } .missed { background: #fa04 }
.warning, .refused, .none { background: #f334 }
.affine { background: #2a54 } .inspected { background: #28f4 }
.asserted { background: #a5f4 }
pre .tag { display: inline-block; width: 6.5rem; margin-right: 1rem; border-radius: 0;
           text-align: center; user-select: none }
"""


class Markup(str):
    """HTML. Any other string is text, and is escaped on its way into an element."""


def joined(parts: Iterable[object]) -> Markup:
    return Markup(
        "".join(p if isinstance(p, Markup) else html.escape(str(p)) for p in parts)
    )


def element(name: str, *content: object, **attributes: object) -> Markup:
    listed = "".join(
        f' {key.rstrip("_")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{listed}>{joined(content)}</{name}>")


def code(text: object) -> Markup:
    return element("code", text)


def tag(word: str) -> Markup:
    return element("span", word, class_=f"tag {word}")


def table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """Nothing if there are no rows."""
    lines = [element("tr", *(element("th", head) for head in heads))]
    lines += [element("tr", *(element("td", cell) for cell in row)) for row in rows]
    return element("table", *lines) if rows else Markup()


def titled(title: str, body: Markup) -> Markup:
    return joined([element("h3", title), body]) if body else body


def size(count: int | str) -> str:
    """A number of bytes, or a formula for one."""
    if isinstance(count, str) or count < 1024:
        return f"{count} bytes"
    power = min((count.bit_length() - 1) // 10, 4)
    return f"{count / 1024**power:.1f} {' KMGT'[power]}iB"


def share(part: float, whole: float, label: str) -> Markup:
    return joined([element("meter", value=part, max=whole or 1), label])


def kernel_section(kernel: Json, program: Json, spellings: dict[str, str]) -> Markup:
    facts: list[tuple[str, object]] = []
    for title, sizes in ("Tile", kernel["tile_sizes"]), ("Threads", kernel["threads"]):
        if any(count != 1 for count in sizes):
            facts.append((title, " × ".join(map(str, sizes))))
    if used := kernel["shared_bytes"]:
        budget = program["shared_budget"]
        label = f"{size(used)} of {size(budget)}"
        known = isinstance(used, int)
        memory = "Cache" if program["device"] == "cpu" else "Shared memory"
        facts.append((memory, share(used, budget, label) if known else label))
    # The others are the mapper's own, such as the bounds of a task.
    arguments = [
        spellings[a["name"]] for a in kernel["arguments"] if a["name"] in spellings
    ]
    facts.append(("Arguments", code(", ".join(arguments))))
    rows = [element("tr", element("th", k), element("td", v)) for k, v in facts]
    placements = [
        (code(placed["array"]), tag(placed["memory"]), placed["reason"] or "")
        for placed in kernel["placements"]
    ]
    return joined(
        [
            element(
                "h4",
                element("small", f"{kernel['name']}, line {kernel['line']}: "),
                kernel["summary"] or "",
            ),
            element(
                "div",
                element("table", *rows),
                table(["Array", "Memory", "Why"], placements),
                class_="kernel",
            ),
        ]
    )


def kernels_section(program: Json, spellings: dict[str, str]) -> Markup:
    """The kernels in the order of their launches, with alternatives set apart."""
    unshown = {
        kernel["name"]: kernel_section(kernel, program, spellings)
        for kernel in program["kernels"]
    }

    def step(launch: str | Json) -> Markup:
        if isinstance(launch, str):
            return unshown.pop(launch, Markup())
        choices = launch["one_of"]
        return element(
            "fieldset",
            element("legend", f"One of {len(choices)}, chosen by the sizes at launch"),
            element("ol", *(element("li", *map(step, steps)) for steps in choices)),
        )

    # Older reports do not say what is launched.
    launched = [step(launch) for launch in program.get("launches", [])]
    return joined([*launched, *unshown.values()])


def programs_section(region: Json) -> Markup:
    """Only the best program for the GPU and for the CPU starts unfolded."""
    named = region["arrays"] + region["parameters"]
    spellings = {n["name"]: n["spelling"] for n in named if n["spelling"]}
    parts: list[Markup] = []
    seen: set[bool] = set()
    for program in region["programs"]:
        kernels = program["kernels"]
        title = f"{program['device']} ({program['target']}), kernels: {len(kernels)}"
        constants = [(code(c["name"]), size(c["bytes"])) for c in program["constants"]]
        on_cpu = program["device"] == "cpu"
        parts.append(
            element(
                "details",
                element("summary", title),
                table(["Constant table", "Size"], constants),
                kernels_section(program, spellings),
                **({} if on_cpu in seen else {"open": ""}),
            )
        )
        seen.add(on_cpu)
    return joined(parts)


def remarks_section(region: Json) -> Markup:
    """Leaves out the remarks that the kernels' tables have made already."""
    shown = tuple(
        f"{device} {kernel['name']}: "
        for program in region["programs"]
        for kernel in program["kernels"]
        for device in ("CPU", "GPU")
    )
    rows = [
        (remark["line"], tag(remark["kind"]), remark["text"])
        for remark in region["remarks"]
        if remark["kind"] != "passed" or not remark["text"].startswith(shown)
    ]
    return table(["Line", "Kind", "Remark"], rows)


def rung_tag(region: Json) -> Markup:
    """Older reports name no rung."""
    return tag(region.get("rung", "refused" if region["refusal"] else "mapped"))


def inner_regions(region: Json, regions: list[Json]) -> list[Json]:
    """The loops that are regions of their own, since the host runs this one."""
    return [
        other
        for other in regions
        if region.get("rung") == "host control"
        and other is not region
        and (other["path"], other["function"]) == (region["path"], region["function"])
        and region["line"] <= other["line"] <= region["last_line"]
    ]


def source_section(region: Json, regions: list[Json]) -> Markup:
    """Each line has the rung of the innermost region around it."""
    try:
        lines = region["path"].read_bytes().splitlines()
    except OSError as error:
        return element("p", f"The source cannot be shown: {error}")
    shown = list(enumerate(lines, 1))[region["line"] - 1 : region["last_line"]]
    rungs = {
        number: rung_tag(each)
        for each in [region, *inner_regions(region, regions)]
        for number in range(each["line"], each["last_line"] + 1)
    }
    rows = [
        (element("small", number), rungs[number], line.decode("utf-8-sig", "replace"))
        for number, line in shown
    ]
    return element("pre", *(joined([*row, "\n"]) for row in rows))


def tests_section(region: Json) -> Markup:
    rows: list[tuple[object, object]] = [
        (code(test["holds"]), test["failure"]) for test in region["tests"]
    ]
    arrays = [array for array in region["arrays"] if not array["by_value"]]
    written = [array["spelling"] for array in arrays if array["written"]]
    if written and len(arrays) > 1:
        rows.append((f"no other array overlaps {', '.join(written)}", "arrays overlap"))
    formulas = [test["holds"] for test in region["tests"]] + [
        str(kernel["shared_bytes"])
        for program in region["programs"]
        for kernel in program["kernels"]
    ]
    used = set(re.findall(r"\w+", " ".join(formulas)))
    names = [
        (code(parameter["name"]), code(parameter["spelling"]))
        for parameter in region["parameters"]
        if parameter["name"] in used and parameter["name"] != parameter["spelling"]
    ]
    return joined(
        [
            table(["Must hold", "Or the original code runs, because"], rows),
            table(["In formulas", "In the source"], names),
        ]
    )


def runs_section(runs: list[Json]) -> Markup:
    heads = ["Device", "Runs", "Time", "Launches", "To the device", "From the device"]
    rows = [
        (
            run["device"],
            run["runs"],
            f"{run['seconds'] * 1000:.3f} ms",
            run["launches"],
            size(run["bytes_to_device"]),
            size(run["bytes_from_device"]),
        )
        for run in runs
    ]
    return table(heads, rows)


def place(site: Json) -> tuple[str, int]:
    return site["file"], site["line"]


def name(site: Json) -> str:
    return f"{site['file']}:{site['line']}"


def verdict(region: Json) -> Markup:
    if region.get("rung") == "host control":
        text = f" Only loops inside it have kernels: {region['refusal']}"
        return element("p", rung_tag(region), text)
    for key, what in [("refusal", "Not mapped"), ("gpu_refusal", "No GPU kernels")]:
        if region[key]:
            return element("p", tag("refused"), f" {what}: {region[key]}")
    return Markup()


def region_section(index: int, regions: list[Json], profile: list[Json]) -> Markup:
    region = regions[index]
    runs = [run for run in profile if place(run) == place(region)]
    return element(
        "section",
        element("h2", region["function"], " ", element("small", name(region))),
        verdict(region),
        source_section(region, regions),
        titled("Where the time went", runs_section(runs)),
        titled(
            "Tests on entry", Markup() if region["refusal"] else tests_section(region)
        ),
        titled("Remarks", remarks_section(region)),
        titled("Kernels", programs_section(region)),
        id=f"region-{index}",
    )


def overview(regions: list[Json], profile: list[Json]) -> Markup:
    total = sum(run["seconds"] for run in profile)
    rows = []
    for index, region in enumerate(regions):
        devices = dict.fromkeys(program["device"] for program in region["programs"])
        row: list[object] = [
            element("a", name(region), href=f"#region-{index}"),
            code(region["function"]),
            rung_tag(region),
            ", ".join(devices),
        ]
        if profile:
            places = set(map(place, [region, *inner_regions(region, regions)]))
            times = [run["seconds"] for run in profile if place(run) in places]
            label = f"{sum(times) * 1000:.3f} ms" if times else "did not run"
            row.append(share(sum(times), total, label))
        rows.append(row)
    heads = ["Region", "Function", "Rung", "Devices"] + (["Time"] if profile else [])
    return table(heads, rows) or element("p", "There are no regions.")


def other_sites(regions: list[Json], profile: list[Json]) -> Markup:
    """What the profile holds besides these regions, such as data directives."""
    known = set(map(place, regions))
    sites = {place(run): name(run) for run in profile if place(run) not in known}
    parts = [
        titled(title, runs_section([run for run in profile if place(run) == site]))
        for site, title in sites.items()
    ]
    return joined([element("h2", "Other directives that ran"), *parts] if parts else [])


def page(regions: list[Json], profile: list[Json]) -> str:
    head = element(
        "head",
        Markup('<meta charset="utf-8">'),
        Markup('<meta name="viewport" content="width=device-width">'),
        element("title", "accel report"),
        element("style", Markup(STYLE)),
    )
    body = element(
        "body",
        element("h1", "accel report"),
        overview(regions, profile),
        *(region_section(i, regions, profile) for i in range(len(regions))),
        other_sites(regions, profile),
    )
    return f"<!DOCTYPE html>\n{element('html', head, body, lang='en')}\n"


def read_member(path: Path, member: str, origin: str) -> Json:
    """Reads a JSON object that must have `member`, or ends the program."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        sys.exit(f"accel-report: error: cannot read {path}: {error}")
    if not isinstance(content, dict) or member not in content:
        sys.exit(f"accel-report: error: {path} was not written by {origin}")
    return content


def read_regions(path: Path) -> list[Json]:
    if path.is_dir():
        return [r for file in sorted(path.glob("*.json")) for r in read_regions(file)]
    report = read_member(path, "regions", "--accel-report")
    if report.get("version") != 1:
        sys.exit(f"accel-report: error: {path} is from another version of accel")
    directory = Path(report["directory"])
    regions = [r | {"path": directory / r["file"]} for r in report["regions"]]
    return sorted(regions, key=lambda r: (place(r), r.get("rung") != "host control"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="accel-report", description=__doc__)
    parser.add_argument(
        "reports", nargs="+", type=Path, help="reports, or directories of them"
    )
    parser.add_argument("--profile", type=Path, help="a trace from ACCEL_PROFILE")
    parser.add_argument(
        "-o", "--output", type=Path, default="report.html", help="default: report.html"
    )
    options = parser.parse_args()

    regions = [region for path in options.reports for region in read_regions(path)]
    profile = []
    if options.profile:
        trace = read_member(options.profile, "accelSummary", "ACCEL_PROFILE")
        profile = trace["accelSummary"]
    try:
        options.output.write_text(page(regions, profile), encoding="utf-8")
    except OSError as error:
        sys.exit(f"accel-report: error: {error}")


if __name__ == "__main__":
    main()
