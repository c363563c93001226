"""The names and types of kernels' parameters are read from what real compilers produce."""
import re
import shutil
import subprocess

import pytest

from support import SOURCE

KERNELS = """
#include "tests/subjects/view_kernels.hpp"
template __global__ void divide_view<double>(View<double>, double);
namespace outer { static __global__ void hidden(unsigned long seed) {} }
extern "C" __global__ void in_c(short* data) {}
template <class Body, class... Rest> __global__ void apply(Body body, Rest... rest) { body(); }
void launch(float* data) {
  outer::hidden<<<1, 1>>>(1);
  apply<<<1, 1>>>([=] __device__() { *data = 1; }, 2.0);
}
"""
VIEW = "_Z11divide_viewIdEv4ViewIT_ES1_"
OPTIONS = "_Z12take_optionsPf7OptionsPKv"
PARTICLES = "_Z14move_particlesP8Particleif"
WITH_TYPES = {
    VIEW: "View<double>{Extent{unsigned int size@0}@0, int* status@8, double* data@16} view; "
    "double pole",
    OPTIONS: "float* out; Options{Rounding{up=1, down=65535} rounding@0, bool is_checked@2, "
    "int shift@3.0:5, float[2] weights@4} options; void*",
    PARTICLES: "Particle* particles; int count; float pole",
    "_ZN5outer6hiddenEm": "unsigned long seed",
    "in_c": "short* data",
    "_Z7missingv": "unknown",
}


@pytest.fixture
def read(standin):
    return lambda *words: standin.call([standin.subject("parameter_reader"), *words]).splitlines()


def compile_library(standin, *flags, source=KERNELS):
    cache = (standin.build / "CMakeCache.txt").read_text()
    nvcc = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)", cache, re.M)[1]
    (standin.tmp / "my kernels.cu").write_text(source)
    command = [nvcc, "-shared", "-Xcompiler=-fPIC", "--extended-lambda", f"-I{SOURCE}", *flags]
    subprocess.run([*command, "my kernels.cu", "-o", "lib.so"], cwd=standin.tmp, check=True)
    return standin.tmp / "lib.so"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize(
    "flags", ["-O0,-gdwarf-4", "-O2,-gdwarf-5,-ffunction-sections"], ids=["dwarf4", "dwarf5"]
)
def test_debug_information_gives_names_and_types(standin, read, compiler, flags):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    library = compile_library(
        standin, f"-ccbin={compiler}", "--allow-unsupported-compiler", f"-Xcompiler={flags}"
    )
    assert read("loaded", library, *WITH_TYPES) == list(WITH_TYPES.values())
    if "-O0" in flags:
        with_lambda = [line for line in read("launchers", library) if "wrapper" in line]
        assert with_lambda and all("{float* f1@0} body; double" in line for line in with_lambda)


@pytest.mark.parametrize("flags", ["-lineinfo", "-Xcompiler=-g1", "-lineinfo -Xcompiler=-g,-gz"])
def test_line_information_gives_names(standin, read, flags):
    library = compile_library(standin, *flags.split())
    assert read("loaded", library, VIEW, PARTICLES) == ["view; pole", "particles; count; pole"]


def test_missing_source_leaves_the_types(standin, read):
    library = compile_library(standin, "-g")
    (standin.tmp / "my kernels.cu").unlink()
    assert read("loaded", library, "in_c") == ["short*"]


def test_damaged_debug_information_is_survived(standin, read):
    source = f'#include "{SOURCE}/tests/subjects/view_kernels.hpp"\n'
    (standin.tmp / "k.cpp").write_text(source)
    standin.call(["g++", "-g", "-O2", "-shared", "-fPIC", "k.cpp", "-o", "lib.so"])
    for symbol in (OPTIONS, "_Z11divide_rows4ViewIS_IfEEf"):
        assert 0 < int(read("damaged", standin.tmp / "lib.so", symbol)[0]) < 2000
