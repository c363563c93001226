#!/usr/bin/env python3
"""Times `gpuharness kernels` on a program with many instantiations. It needs nvcc but no GPU."""
import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
# Every tenth symbol is too long for the C++ library's demangler, as many of CUB's are.
TEMPLATES = """
template <int...> struct Policy {};
template <int N, class P> __global__ void kernel(int* out) { *out = N; }
#include <utility>
template <int... I> Policy<I...> policy_of(std::integer_sequence<int, I...>);
template <int N> using Sized = decltype(policy_of(std::make_integer_sequence<int, N>()));
int main() {}
"""


def time_listing(tool: Path, kernels: int, folder: Path) -> None:
    instantiations = (
        f"template __global__ void kernel<{i}, Sized<{3 if i % 10 else 200}>>(int*);\n"
        for i in range(kernels)
    )
    (folder / "many.cu").write_text(TEMPLATES + "".join(instantiations))
    options = ["-std=c++17", "-gencode=arch=compute_90,code=sm_90", "-Xfatbin=-compress-all"]
    subprocess.check_call(["nvcc", *options, "many.cu", "-o", "many"], cwd=folder)
    shutil.copytree(SOURCE / "examples/recording/samplestats_tests", folder / "results/many")
    for path in folder.rglob("result.json"):
        result = json.loads(path.read_text())
        result["invocation"]["program"] = str(folder / "many")
        path.write_text(json.dumps(result | {"kernels": []}))
    start = time.monotonic()
    listing = subprocess.check_output([tool, "kernels", folder / "results"], text=True)
    print(f"{time.monotonic() - start:.2f} s for {listing.splitlines()[-1]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=SOURCE / "build/bin/gpuharness")
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000])
    arguments = parser.parse_args()
    for kernels in arguments.counts:
        with tempfile.TemporaryDirectory() as folder:
            time_listing(arguments.tool, kernels, Path(folder))


if __name__ == "__main__":
    main()
