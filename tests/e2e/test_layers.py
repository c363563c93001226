"""The seams between the folders, as the compiler sees them."""
import json
import shlex

import pytest

from support import SOURCE

A_HEADER_OF = {
    "common": "common/journal/format.hpp",
    "harness": "harness/intercept/chain.hpp",
    "debughooks": "debughooks/watchdog.hpp",
    "listeners": "listeners/session/session.hpp",
    "tool": "tool/support/pattern.hpp",
}


@pytest.mark.parametrize(
    "component, visible",
    [
        ("journal", "common"),
        ("capture", "common harness"),
        ("debughooks", "common harness debughooks"),
        ("listeners", "common harness debughooks listeners"),
        ("commands", "common tool"),
    ],
)
def test_a_component_sees_only_the_layers_below_it(standin, component, visible):
    entries = json.loads((standin.build / "compile_commands.json").read_text())
    command = next(e["command"] for e in entries if f"/gpuharness_{component}.dir/" in e["command"])
    words = shlex.split(command)
    (standin.tmp / "probe.cpp").write_text(
        "".join(
            f'#if __has_include("{header}")\n{layer}\n#endif\n'
            for layer, header in A_HEADER_OF.items()
        )
    )
    output = standin.call([*words[: words.index("-o")], "-E", "-P", "probe.cpp"])
    assert output.split() == visible.split()


@pytest.mark.parametrize("versions_ahead", [0, 1])
def test_an_adapter_can_be_written_in_c(standin, versions_ahead):
    (standin.tmp / "adapter.c").write_text(
        f"""#include <gpuharness/adapter.h>
        int main(void) {{
          const char* none[] = {{0}};
          struct gpuharness_adapter adapter = {{GPUHARNESS_ADAPTER_VERSION + {versions_ahead},
                                                "gtest", GPUHARNESS_UNIT_CASES, none}};
          struct gpuharness_case_result result = {{0, 0, none, 0, 0}};
          gpuharness_start(&adapter);
          gpuharness_begin_program(1);
          gpuharness_begin_case("Written.InC", __FILE__, __LINE__);
          return gpuharness_end_case(GPUHARNESS_PASSED, &result).failure_message != 0;
        }}"""
    )
    (library,) = standin.build.glob("lib*/libgpuharness.so")
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", f"-I{SOURCE}/listeners/include"]
    standin.call(["gcc", *flags, "adapter.c", library, f"-Wl,-rpath,{library.parent}"])
    output = standin.call(["./a.out"], PROFILE="on")
    if versions_ahead:
        assert "built for a newer gpuharness" in output and standin.attempts() == []
    else:
        assert standin.attempt("Written.InC")["status"] == "passed"
