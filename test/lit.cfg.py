"""Configures the lit suites. lit defines `config` before it runs this file."""

import os
import platform
import shutil
import sys
from typing import Any

import lit.formats

config: Any = globals()["config"]

config.name = "accel"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".region", ".test"]
config.excludes = ["Inputs", "bench", "unit"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

directories = [
    os.path.join(config.build_dir, "bin"),
    config.llvm_tools_dir,
    # conda-forge keeps FileCheck here.
    os.path.join(config.llvm_tools_dir, os.pardir, "libexec", "llvm"),
    config.cuda_tools_dir,
    os.environ["PATH"],
]
path = os.pathsep.join(filter(None, directories))
config.environment["PATH"] = path
config.environment["ACCEL_FATAL_INTERNAL_ERRORS"] = "1"

# The script says what it checks, and which files it leaves.
config.substitutions.insert(0, ("%compare", "bash %root/test/Inputs/compare.sh %t %s"))
config.substitutions += [
    (r"%accel-c\+\+", "accel-c++"),
    ("%accel-cc", "accel-cc"),
    (r"%clang\+\+", "clang++"),
    ("%clangxx", "clang++"),
    ("%clang", "clang"),
    ("%plugin", os.path.join(config.build_dir, "lib", "libaccel.so")),
    ("%python", sys.executable),
    ("%build", config.build_dir),
    ("%root", config.source_dir),
]

if config.cuda_tools_dir:
    config.available_features.add("ptxas")
# There Clang is a script, which adds ASan's library to every command.
if "address" in config.sanitizers:
    config.available_features.add("asan")
    # A test of floating-point traps must die of the signal.
    config.environment["ASAN_OPTIONS"] = "handle_sigfpe=0"
# Not conda-forge's, which has a shared isl, a sysroot and linker flags of its own.
if config.llvm_tools_dir.startswith("/usr/lib/llvm-"):
    config.available_features.add("debian-clang")
if platform.machine() == "x86_64":
    config.available_features.add("x86")
if shutil.which("qemu-aarch64") and os.path.isdir("/usr/aarch64-linux-gnu/include/c++"):
    config.available_features.add("aarch64-emulator")
if os.path.isdir("/usr/include/eigen3"):
    config.available_features.add("eigen")
# Whether CPU kernels use the math library here.
with open("/proc/cpuinfo") as cpuinfo:
    if platform.machine() != "x86_64" or {"avx2", "fma"} <= set(cpuinfo.read().split()):
        config.available_features.add("fma")
PROGRAMS = {
    "mpi": "mpirun",
    "gdb": "gdb",
    "ccache": "ccache",
    "gcc": "gcc",
    "dpkg": "dpkg-deb",
}
for feature, program in PROGRAMS.items():
    if shutil.which(program, path=path):
        config.available_features.add(feature)
