"""What is read from a program's own device code, which needs no GPU."""
import json
import shutil

import pytest

from support import SOURCE, cuda_tool

KERNELS = """
template <class T> __global__ void scale(T* data) { *data *= 2; }
template __global__ void scale(int*);
template __global__ void scale(float*);
extern "C" __global__ void in_c(int* data) { *data = 1; }
__noinline__ __device__ int helper(int x) { return x * x; }
__global__ void calls(int* data) { *data = helper(*data); }
"""

WAITS = """
extern "C" {
__global__ void polls(volatile int* f) { while (!*f); }
__global__ void locks(int* f) { while (atomicCAS(f, 0, 1)); }
__global__ void sleeps() { __nanosleep(100); }
__global__ void counts_cycles() { for (auto start = clock64(); clock64() - start < 1000;); }
__global__ void counts(int* f, int n) { for (int i = 0; i < n; ++i) atomicAdd(f + f[i + 9], 1); }
__global__ void counts_in_shared(int* f) {
  __shared__ int bins[32];
  atomicAdd(bins + f[threadIdx.x], 1);
  __syncthreads();
  f[threadIdx.x] = bins[threadIdx.x];
}
__global__ void appends(int* f) { f[atomicAdd(f + f[9], 1)] = 1; }
__global__ void appends_in_shared(int* f) {
  __shared__ int sizes[32];
  f[atomicAdd(sizes + f[threadIdx.x], 1)] = 1;
}
__global__ void fetches(cudaTextureObject_t* t, int* f) { *f = tex1Dfetch<int>(t[threadIdx.x], 1); }
__global__ void samples(cudaTextureObject_t t, float* f) { *f = tex2D<float>(t, f[1], f[2]); }
__global__ void slopes(cudaTextureObject_t t, float2* f) {
  f->x = tex2DGrad<float>(t, 1, 1, f[1], f[2]);
}
__global__ void loads(cudaSurfaceObject_t s, int* f) { *f = surf2Dread<int>(s, 4, 1); }
__global__ void stores(cudaSurfaceObject_t s) { surf2Dwrite(1, s, 4, 1); }
__global__ void sums(const double* __restrict__ in, double* out, int n) {
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += __shfl_down_sync(~0, in[i] + out[i], 1);
  *out = sum;
}
}
"""


def compiled(machine, source, *options):
    (machine.tmp / "code.cu").write_text(source)
    machine.call([cuda_tool("nvcc"), "code.cu", "-o", "code", *options])
    return machine.tmp / "code"


def store_run_of(machine, program):
    """A recorded result whose program is another, and which has launched scale<int>."""
    shutil.copytree(SOURCE / "examples/recording/samplestats_tests", machine.results / "program")
    for path in machine.results.rglob("result.json"):
        result = json.loads(path.read_text())
        result["invocation"]["program"] = str(program)
        launched = result["name"] == "Stats.MomentsOfARamp"
        result["kernels"] = [{"name": "void scale<int>(int*)", "count": 2}] * launched
        path.write_text(json.dumps(result))


@pytest.mark.parametrize(
    "options",
    [
        "-arch=sm_90 -Xfatbin=-compress=false",
        "-arch=sm_90 -Xfatbin=-compress-all",
        "-arch=sm_90 -Xfatbin=-compress-all -Xfatbin=-compress-mode=speed",
        "-arch=compute_80",
        "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90 -rdc=true -G",
    ],
)
def test_kernels_are_found_however_they_are_stored(standin, options):
    store_run_of(standin, compiled(standin, KERNELS + "int main() {}", *options.split()))
    output = standin.call([standin.tool, "kernels"])
    assert "scale: 1 of 2 launched\n" in output
    assert "  scale<int>: 2 launches in Stats.MomentsOfARamp\n" in output
    for unused in ("scale<float>", "in_c", "calls(int*)"):
        assert f"  {unused}: never launched\n" in output
    assert output.endswith("4 kernels, 3 never launched.\n") and "warning" not in output
    chosen = standin.call([standin.tool, "kernels", "--kernel", "scale.int"])
    assert "void scale<int>(int*): 2 launches" in chosen and "float" not in chosen
    assert "no kernel matches" in standin.call([standin.tool, "kernels", "--kernel", "q"], code=2)


def test_a_program_that_is_gone_or_damaged_is_named(standin):
    program = compiled(standin, KERNELS + "int main() {}", "-arch=sm_90", "-Xfatbin=-compress-all")
    store_run_of(standin, program)
    program.write_bytes(program.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"junk"))
    assert "code: its device code is damaged" in standin.call([standin.tool, "kernels"], code=2)
    program.unlink()
    assert "code: it is not on this machine" in standin.call([standin.tool, "kernels"], code=2)
    assert "GPUHARNESS_DETAIL=lines" in standin.call([standin.tool, "coverage"], code=2)


@pytest.mark.parametrize("major, minor", [(7, 5), (8, 0), (9, 0), (12, 0)])
def test_kernels_that_wait_or_use_textures_are_told_from_others(standin, major, minor):
    cubin = compiled(standin, WAITS, "-cubin", f"-arch=sm_{major}{minor}")
    traits = standin.subject("kernel_traits")
    textured = standin.call([traits, "textures", cubin, major])
    assert sorted(textured.split()) == ["fetches", "loads", "samples", "slopes", "stores"]
    output = standin.call([traits, "spins", cubin, major])
    assert sorted(output.split()) == [
        "appends",
        "appends_in_shared",
        "counts_cycles",
        "locks",
        "polls",
        "sleeps",
    ]


@pytest.mark.parametrize("detail", ["lines", "counters"])
def test_a_refusal_to_profile_says_how_to_permit_it(standin, detail):
    output = standin.run("Counted.*", DETAIL=detail)
    assert output.count("NVreg_RestrictProfilingToAdminUsers=0") == 1
    later = standin.attempt("Counted.TwoNeverWaited")
    assert later["status"] == "passed" and "may not profile" in later["capture"]["reason"]


def test_a_case_with_matchers_runs_without_line_counts(machine):
    output = machine.run("Counted.ThreeWaited:Region.Sees*", DETAIL="lines")
    assert output.count("going on in a fresh process with GPUHARNESS_DETAIL=timeline") == 1
    regions = [each for each in machine.attempts() if each["name"].startswith("Region.")]
    assert regions and all(each["status"] == "passed" for each in regions)
    assert "keep lines from being counted" in " ".join(regions[0]["capture"]["notes"])


def test_a_program_that_is_not_attached_is_measured_too(standin):
    command = [standin.tool, "run", "--", standin.subject("standin_unattached"), "mark"]
    assert "may not profile" in standin.call(command, DETAIL="counters")
    (attempt,) = standin.attempts()
    assert attempt["counters"][0]["launch"] == 1


def test_profile_gives_what_needs_no_permission(standin):
    standin.profile("Counted.*")
    case = next(attempt for attempt in standin.attempts() if attempt["kernels"])
    output = standin.call([standin.tool, "profile", case["name"]])
    assert "its recorded median is" in output and "NVreg_RestrictProfilingToAdminUsers" in output
    assert "bound by" not in output
