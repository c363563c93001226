"""gpuharness's own code, built again under ASan and TSan."""
import pytest

from support import SOURCE, verdicts

pytestmark = pytest.mark.builds


def build_with(machine, sanitizers, target):
    build = machine.build / f"sanitize-{sanitizers.split(',')[0]}"
    flags = f"-DCMAKE_CXX_FLAGS=-O0 -g1 -fsanitize={sanitizers} -fno-sanitize-recover=all"
    machine.call(
        ["cmake", "-G", "Ninja", "-S", SOURCE, "-B", build, "-DCMAKE_BUILD_TYPE=None", flags]
    )
    machine.call(["cmake", "--build", build, "--target", *target.split()], limit=800)
    return build


def test_journal_reader_survives_a_fuzzer(standin):
    fuzzer = (
        build_with(standin, "address,undefined", "journal_fuzzer") / "tests/fuzz/journal_fuzzer"
    )
    journals = sorted(SOURCE.glob("tests/samples/**/journal.gz"))
    assert journals
    assert "3000 journals read" in standin.call([fuzzer, 1, 3000, *journals], limit=300)


def test_no_data_races(standin):
    build = build_with(standin, "thread", "standin_cases standin_cupti standin_debugger")
    standin.program = build / "tests/subjects/standin_cases"
    standin.env |= {
        "LD_LIBRARY_PATH": build / "tests/standin",
        "GPUHARNESS_CUPTI": build / "tests/standin/libcupti.so",
        # The watchdog takes a stack in a signal handler, after it has made that safe.
        "TSAN_OPTIONS": f"log_path={standin.tmp}/tsan report_signal_unsafe=0",
        "SUBJECT_SUITE": 4,
        "SUBJECT_STORM": 5000,
    }
    no_aslr = ["setarch", "-R"]  # Older TSan cannot start under a newer kernel's randomisation.
    for trouble in ("fault", "spin"):
        for profile in ("on", "off"):
            cases = "Counted.*:Ranges.*:Storm.*:Standin.*:Suite.*"
            output = standin.run(
                cases,
                under=no_aslr,
                code=1,
                env={"SUBJECT_TROUBLE": trouble},
                PROFILE=profile,
                HANG_SECONDS=2,
            )
            assert len(verdicts(output)) == 13
    assert [path.read_text() for path in standin.tmp.glob("tsan*")] == []
