"""Cases with more events than the supervisor keeps in memory."""
import os
import signal

from support import wait_until


def test_trace_is_whole(machine):
    machine.profile("Storm.Launches", env={"SUBJECT_STORM": 45_000})
    attempt = machine.attempt("Storm.Launches")
    assert attempt.timed_kernels() == 45_000
    events = attempt.events()
    assert sorted(e["args"]["launch"] for e in events if e.get("cat") == "kernel") == list(
        range(1, 45_001)
    )
    assert sum(event["ph"] == "f" for event in events) == 45_000


def test_trace_is_whole_with_eight_threads(machine):
    machine.profile("Flood.FromEightThreads", env={"SUBJECT_STORM": 6000})
    assert machine.attempt("Flood.FromEightThreads").timed_kernels() == 48_000


def test_launches_alone_are_all_drawn(standin):
    standin.profile("Storm.Launches", env={"SUBJECT_STORM": 45_000}, DETAIL="launches")
    assert len(standin.attempt("Storm.Launches").events("kernel")) == 45_000


def test_past_the_limit_the_journal_stops_growing(standin):
    command = [standin.program, "--gtest_filter=Flood.ThenSleeps"]
    with standin.start(
        command, env={"SUBJECT_STORM": 400_000}, PROFILE="on", MAX_EVENTS=30_000
    ) as process:
        assert "launched\n" in process.stdout
        (journal,) = standin.results.glob(".running/*/journal")
        assert journal.stat().st_size > 40e6
        wait_until(lambda: journal.stat().st_blocks * 512 < 8e6)
        os.killpg(process.pid, signal.SIGKILL)
    standin.call([standin.tool, "show", "Flood.ThenSleeps"])
    attempt = standin.attempt("Flood.ThenSleeps")
    assert "no longer in the journal" in attempt["capture"]["reason"]
    assert len(attempt.events("cuda_driver")) == 30_000
