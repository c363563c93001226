"""The HTML report in a browser, on runs that were recorded on a real GPU."""
import json

from browser import run_in_browser, skip_without_browser
from made_up_counts import READ, store_counted_run
from support import SOURCE

MARKUP = '<img src=x onerror="alert(1)"></script><!-- <script> & #?%41 é世'


def write_odd_run(standin):
    (standin.tmp / "names").write_text(MARKUP + "\n")
    env = {"SUBJECT_NAMES": standin.tmp / "names", "SUBJECT_STORM": 30_000}
    standin.profile("Odd.*:Storm.*", env=env, code=1)
    escaped = json.dumps(MARKUP)[1:-1]
    for path in standin.attempt(f"Odd.{MARKUP}").folder.glob("*.json"):
        text = path.read_text().replace("mark_kernel(int)", f"kernel {escaped}")
        call = '"cat":"cuda_driver","name":"cuLaunchKernel"'
        path.write_text(text.replace(call, f'"cat":"user_annotation","name":"range {escaped}"'))


def write_explained_run(standin):
    """Adds an explanation, a cluster and two kernels of one template to a real failure."""
    standin.results = standin.tmp / "explained"
    standin.program = standin.subject("standin_launch_lists")
    env = {"SUBJECT_BEFORE": 400, "SUBJECT_LAUNCHES": 900}
    standin.profile("LaunchLists.FailsMidway", env=env, code=1, REPLAYS="off", DIR=standin.results)
    folder = standin.attempt("LaunchLists.FailsMidway").folder
    scan = "void lib::scan<lib::detail::policy_for<{0}, 128>, {0}, 4>({0}*)"
    for path in folder.glob("*.json"):
        text = path.read_text().replace("mark_kernel(int)", scan.format("float"))
        path.write_text(text.replace("slow_kernel()", scan.format("int")))
    result = standin.attempt("LaunchLists.FailsMidway")
    result["last_launches"][-1]["cluster"] = [2, 1, 1]
    code = ["{", "  const int i = index();", f"  out[i] = 3 * in[i] + 1;  // {MARKUP}", "}"]
    result["sources"].append({"file": "stats.cu", "first_line": 23, "lines": code})
    explanation = {
        "rule": "wrong-value",
        "message": "Expected 3093, got 3094: element 1031 of the buffer allocated at stats.cu:12",
        "details": ["written by launch 250, scan, at stats.cu:25, block (4,0,0)", MARKUP],
        "kernel": scan.format("float"),
        "launch": 250,
        "file": "stats.cu",
        "line": 25,
    }
    result["findings"].append(explanation)
    (folder / "result.json").write_text(json.dumps(result))


def test_in_chromium(standin):
    skip_without_browser()
    clean, samples = SOURCE / "examples/recording", SOURCE / "tests/samples/format-1"
    write_odd_run(standin)
    odd = standin.results
    write_explained_run(standin)
    for page, folder in [
        ("clean", clean),
        ("bugs", samples / "with-bugs"),
        ("samples", samples),
        ("odd", odd),
        ("lines", SOURCE / "tests/samples/format-1-measured/lines"),
        ("explained", standin.results),
        ("edited", store_counted_run(standin, "edited", texts=MARKUP)),
    ]:
        standin.call([standin.tool, "report", folder, "--html", f"{page}.html"])
    standin.call(
        [standin.tool, "diff", clean, samples / "with-bugs", "--html", "diff.html"], code=1
    )
    counted = [store_counted_run(standin, "before"), store_counted_run(standin, "after", 9500)]
    standin.call([standin.tool, "diff", *counted, "--html", "counted.html"], code=1)
    run_in_browser(standin, "report", passes=22, READ_LINE=READ, MARKUP=MARKUP)
