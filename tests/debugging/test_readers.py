import gzip
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import kdlda_widgets as kd

from ..samples import write_files

LONG_CSV = "run,predicate,count\n007,f.c:1:b0,2\n007,f.c:9,1000000000\n008,f.c:9,1\n"
OUTCOMES_CSV = "run,outcome\n007,fail\n008,pass\n"
EXPECTED_RUNS = {"007": ("crashed", {"f.c:1:b0": 2, "f.c:9": 10**9}), "008": ("successful", {"f.c:9": 1})}


def convert_to_dict(runs):
    """Return each run's outcome and nonzero counts, by run id."""
    table = pd.DataFrame(runs.counts.toarray(), runs.ids, runs.predicates.index)
    return {run: (runs.outcomes[run], row[row > 0].to_dict()) for run, row in table.iterrows()}


@pytest.mark.parametrize(
    "files",
    [
        {"c.csv": LONG_CSV, "o.csv": OUTCOMES_CSV},
        {"c.csv": LONG_CSV, "o.csv": "run,outcome\n007,\x1b[31mFAIL\x1b[0m\n008,ｐａｓｓ\n"},
        {"c.csv.gz": gzip.compress(LONG_CSV.encode()), "o.tsv": "Test\tExit code\n007\t-11\n008\t0\n"},
        {
            "c.csv": (
                "Nightly log\r\n\r\n"
                + LONG_CSV.title().replace(",", ";").replace("F.C", "f.c").replace("B0", "b0")
                + ";;\n"
            ).encode("utf-16"),
            "o.csv": "id,Passed?\n007,FALSE\n008,TRUE\n",
        },
        {"c.csv": 'test,crashed,f.c:1:b0,f.c:9\n007,1,2,"1,000,000,000"\n008,0,,1\n'},
        {"c.csv": "run,predicate,count,status\n007,f.c:1:b0,2.0,Crashed\n007,f.c:9,1E+09,crashed\n008,f.c:9,1,OK\n"},
    ],
)
def test_read_runs_accepts_table_variants(tmp_path, files):
    runs = kd.read_runs(*write_files(tmp_path, files))
    assert convert_to_dict(runs) == EXPECTED_RUNS
    assert runs.predicates.loc["f.c:1:b0", ["file", "line"]].tolist() == ["f.c", 1]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ("run,outcome\n007,1\n008,0\n", "failing="),
        ("run,result\n007,true\n008,false\n", "failing="),
        ("run,outcome\n007,flaky\n008,pass\n", "'flaky'"),
        ("run,outcome\n007,fail\n007,pass\n", "two different outcomes"),
        ("run,outcome\n7,fail\n8,pass\n", "No outcome matches"),
        ("run,a,b\n007,x,y\n", "Which column"),
    ],
)
def test_ambiguous_outcomes_are_rejected(tmp_path, outcomes, message):
    with pytest.raises(ValueError, match=message):
        kd.read_runs(*write_files(tmp_path, {"c.csv": LONG_CSV, "o.csv": outcomes}))


def test_failing_option_resolves_ambiguous_outcomes(tmp_path):
    paths = write_files(tmp_path, {"c.csv": LONG_CSV, "o.csv": "run,outcome\n007,0\n008,1\n"})
    assert convert_to_dict(kd.read_runs(*paths, failing=False)) == EXPECTED_RUNS


@pytest.mark.parametrize("count", ["-1", "1.5", "many", "inf"])
def test_invalid_count_error_reports_row(tmp_path, count):
    with pytest.raises(ValueError, match="row 4"):
        kd.read_runs(*write_files(tmp_path, {"c.csv": f"{LONG_CSV}009,f.c:9,{count}\n"}))


def test_unmatched_runs_and_outcomes_cause_warning(tmp_path):
    with pytest.warns(UserWarning, match="1 run without an outcome.*008.*1 outcome without a run.*009"):
        runs = kd.read_runs(*write_files(tmp_path, {"c.csv": LONG_CSV, "o.csv": "run,outcome\n007,fail\n009,pass\n"}))
    assert (runs.without_outcome, runs.without_run, runs.outcomes["008"]) == (["008"], ["009"], "unknown")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("file,line,hits\nt,a.c,10,3\nt,b.c,10,4", {"a.c:10": 3, "b.c:10": 4}),
        ("file,line,hits\nt,a.c,1e1,3\nt,a.c,１０,4", {"a.c:10": 7}),
        ("line,branch,count\nt,10,0,3\nt,20,0,4", {"10:b0": 3, "20:b0": 4}),
        ("File,Line No,function,branch,count\nt,a.c,10,f,0,3\nt,a.c,10,f,,4", {"a.c:10:b0": 3, "a.c:10": 4}),
        ("file,line,branch\nt,a.c,10,0\nt,a.c,10,1", {"a.c:10:b0": 1, "a.c:10:b1": 1}),
        ("file,line,predicate,count\nt,a.c,1,x>0,3\nt,b.c,1,x>0,4", {"a.c:1:x>0": 3, "b.c:1:x>0": 4}),
        ("file,line,predicate,count\nt,a.c,1,p,3\nt,b.c,1,q,4", {"p": 3, "q": 4}),
    ],
)
def test_composite_keys_identify_predicates(tmp_path, table, expected):
    runs = kd.read_runs(*write_files(tmp_path, {"c.csv": f"test,{table}\n"}))
    assert convert_to_dict(runs) == {"t": ("unknown", expected)}
    assert runs.predicates["line"].notna().all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("run,count,outcome\nt1,3,pass\nt1,4,pass\nt2,1,fail\n", "needs run, predicate and count"),
        ("run,count,outcome\nt1,3,pass\nt2,1,fail\n", "needs run, predicate and count"),
        ("run,file,line,count\nt1,a.c,3,1\nt1,a.c,inf,1\n", "row 2 has 'inf'"),
        ("run,file,line,count\nt1,a.c,3,1\nt1,a.c,n/a,1\n", "row 2 has 'n/a'"),
        ("run,unit,line,count\nt1,a.c,3,1\nt1,b.c,3,1\n", "with another 'unit'"),
    ],
)
def test_incomplete_predicate_key_is_rejected(tmp_path, table, message):
    with pytest.raises(ValueError, match=message):
        kd.read_runs(*write_files(tmp_path, {"c.csv": table}))


@pytest.mark.parametrize(
    "files",
    [
        {"c.csv": LONG_CSV, "o.csv": 'run,outcome,exception,message,traceback\n007,fail,KeyError,x,"  File ""/ci/f.c"", line 9, in g"\n008,pass,,,\n'},
        {"c.csv": 'run,outcome,f.c:9,Stack trace\n007,fail,1,"  File ""/ci/f.c"", line 9, in g\nKeyError: x"\n008,pass,1,\n'},
    ],
)  # fmt: skip
def test_failure_columns_become_details(tmp_path, files):
    runs = kd.read_runs(*write_files(tmp_path, files))
    assert runs.details.failures == {"007": ("KeyError", "x", (("f.c", 9, "g"),))}


def test_read_gzoltar_old_and_current_formats(tmp_path):
    write_files(tmp_path, {
        "old/matrix": "1 0 -\n1 1 +\n", "old/spectra": "org.app.Cart#12\norg.app.Cart$Item#30\n",
        "new/sfl/txt/matrix.txt": "1 0 -\r\n1 1 +\r\n",
        "new/sfl/txt/spectra.csv": "name\norg.app$Cart#add(int,java.lang.String):12\norg.app$Cart$Item#Cart$Item():30\n",
        "new/sfl/txt/tests.csv": "name,outcome,runtime,stacktrace\norg.app.T#add[1, 2],FAIL,5,boom, at x\norg.app.T#two,PASS,3,\n",
    })  # fmt: skip
    old_runs, new_runs = kd.read_runs(tmp_path / "old/matrix"), kd.read_runs(tmp_path / "new")
    for runs in (old_runs, new_runs):
        assert (runs.counts.toarray().tolist(), list(runs.outcomes)) == ([[1, 0], [1, 1]], ["crashed", "successful"])
        assert runs.predicates[["file", "line"]].values.tolist() == [
            ["org/app/Cart.java", 12],
            ["org/app/Cart.java", 30],
        ]
    assert (new_runs.ids[0], new_runs.predicates["function"].iloc[0]) == ("org.app.T#add[1, 2]", "add")
    write_files(tmp_path, {"old/matrix": "1 0 1 -\n"})
    with pytest.raises(ValueError, match="Line 1 of matrix should be 2"):
        kd.read_runs(tmp_path / "old")


def record_runs(directory, output_path):
    """Run the tests in `directory` with the recording plugin, require that one fails, and read the recording."""
    command = [sys.executable, "-m", "pytest", "-p", "kdlda_widgets.recording", "--record-runs", output_path]
    command += ["-p", "no:cacheprovider", "--rootdir", ".", "--tb=no", "."]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    assert result.returncode == 1, result.stdout + result.stderr
    return kd.read_runs(output_path)


@pytest.mark.slow
def test_recording_attributes_shared_function_to_every_test(tmp_path, monkeypatch):
    monkeypatch.setenv("COVERAGE_CORE", "sysmon")
    write_files(tmp_path, {
        "shop.py": "def helper(x):\n    if (x > 1\n        and x < 9):\n        x = 0\n    return x\n",
        "test_shop.py": "import pytest\nfrom shop import helper\n@pytest.mark.parametrize('x', [1, 5, 1])\ndef test(x): assert helper(x)\n"
        "@pytest.mark.skip\ndef test_later(): pass\n",
    })  # fmt: skip
    runs = record_runs(tmp_path, tmp_path / "tests.runs")
    first, failing, repeated, skipped = convert_to_dict(runs).values()
    assert first == repeated == ("successful", dict.fromkeys(["shop.py:2", "shop.py:2->5", "shop.py:5"], 1))
    assert failing[0] == "crashed"
    assert {"shop.py:3->4", "shop.py:4"} <= set(failing[1])
    assert skipped == ("set aside", {})
    assert set(runs.predicates["function"]) == {"helper"}


def test_top_suspects_of_example_program_are_its_three_faulty_lines(tmp_path):
    runs = record_runs(Path(__file__).parents[2] / "notebooks/parcels", tmp_path / "tests.runs")
    assert sorted(kd.DeltaLDA(runs).fit().suspects(1)["line"]) == [18, 35, 43]
