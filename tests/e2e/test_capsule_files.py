"""What is said about a capsule's file before any GPU is needed."""
import gzip
import shutil
import struct

import pytest

from test_capsules import HEADER, SAMPLE, encoded, text_field


def packed(content):
    return HEADER + gzip.compress(content, 1)


def with_flipped_bit(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_the_stored_sample_opens_whole(standin):
    output = standin.call([standin.tool, "replay", SAMPLE], code=2)
    assert "launch 1 of Scale.StartsAtZero, scale: the one that the finding wrong-value" in output
    assert "block (32,1,1); 1 allocation and 1 variable, with 132 bytes in all" in output
    assert "the capsule cannot run here: cuMemAddressReserve failed" in output


def test_a_damaged_capsule_is_refused_with_the_cause(standin):
    whole, content = SAMPLE.read_bytes(), encoded(SAMPLE)
    cubin = content.index(b"\x7fELF")
    huge = struct.pack("<Q", 1 << 60)
    file = standin.tmp / "damaged.capsule"
    for damaged, cause in [
        (b"", "is not a capsule"),
        (b"<html>Please sign in</html>", "is not a capsule"),
        (whole[: len(HEADER) - 1], "cut short or damaged"),
        (whole[:-3], "cut short or damaged"),
        (with_flipped_bit(whole, len(whole) // 2), "cut short or damaged"),
        (whole.replace(b"\n", b"\r\n"), "cut short or damaged"),
        (HEADER + content, "cut short or damaged"),
        (whole.replace(b"capsule 1", b"capsule 2"), "has capsule format 2, and this gpuharness"),
        (packed(content[:-1]), "its content is cut short"),
        (packed(content + b"x"), "goes on after its last member"),
        (packed(huge + content[8:]), "is too large"),
        (packed(content.replace(b"\x7fELF", b"//.v")), "not a whole cubin"),
        (packed(content[: cubin + 32] + huge + content[cubin + 40 :]), "not a whole cubin"),
        (packed(content.replace(text_field(b"_Z5scalePi"), text_field(b"x"))), "lacks its kernel"),
    ]:
        file.write_bytes(damaged)
        for command in ("replay", "debug", "profile"):
            output = standin.call([standin.tool, command, file], code=2)
            assert str(file) in output and cause in output


def test_a_capsule_that_unpacks_to_too_much_is_refused(standin):
    file = standin.tmp / "large.capsule"
    file.write_bytes(HEADER + gzip.compress(bytes(16 << 20)) * 1000)
    assert "more than the 1024 MiB" in standin.call([standin.tool, "replay", file], code=2)


@pytest.mark.parametrize(
    "words, cause",
    [
        (["debug", SAMPLE, "--launch", 2], "--launch, --kernel, --program and --build do not"),
        (["triage", SAMPLE], "only replay, debug and profile take"),
        (["replay", "missing"], "No such file"),
        (["debug", "mistyped.capsule"], "there is no file mistyped.capsule"),
    ],
    ids=["launch", "triage", "missing", "mistyped"],
)
def test_a_capsule_in_the_wrong_place(standin, words, cause):
    assert cause in standin.call([standin.tool, *words], code=2)


def test_a_capsule_that_cannot_be_made_changes_no_verdict_and_no_file(standin):
    output = standin.run("Fails.BehindASlowKernel:Counted.Three*", code=1, CAPSULES="on")
    assert output.count("no capsule was saved") == 1
    failed = standin.attempt("Fails.BehindASlowKernel")
    assert any("no capsule was saved" in note for note in failed["capture"]["notes"])
    kept, source = standin.tmp / "kept.capsule", standin.tmp / "kernel.cu"
    kept.write_text("mine")
    source.write_text("mine")
    extract = [standin.tool, "extract", "Fails.BehindASlowKernel", "-o"]
    assert "cannot be extracted" in standin.call([*extract, kept], code=2)
    assert kept.read_text() == "mine"
    assert "cannot write in" in standin.call([*extract, "nowhere/file"], code=2)
    for other in (source, standin.tmp):
        assert "is not a capsule" in standin.call([*extract, other], code=2)

    shutil.copy(SAMPLE, failed.folder / "launch.capsule")
    assert "launch 1 of Scale" in standin.call([standin.tool, "replay", failed.folder], code=2)
    stored = failed.folder / "result.json"
    stored.write_text(stored.read_text().replace("standin_cases", "gone"))
    output = standin.call([standin.tool, "debug", failed.folder], code=2)
    assert f"{failed.folder}/launch.capsule needs neither" in output
