"""Which code is recorded, and for which test."""

import argparse
import asyncio.base_events
from pathlib import Path
from types import CodeType

import pytest

from kdlda_widgets.recording.bytecode import name_branches
from kdlda_widgets.recording.source_filter import SourceFilter

from .projects import LIBRARY, get_coverage, record_project, write_files

BOX = """
class Box:
    def __init__(self, value): self.value = value
    def __eq__(self, other): return self.value == other.value
    def __repr__(self): return f"Box({self.value})"
class BoxError(Exception):
    def __str__(self): return "broken"
"""


def test_reporting_code_is_not_recorded(tmp_path):
    tests = """
        import pytest, unittest
        from unittest.mock import Mock
        from box import Box, BoxError
        def test_comparison(): assert Box(1) == Box(2)
        def test_container(): assert {1: [Box(1)]} == {1: [Box(2)]}
        def test_message(): assert Box(1) == Box(2), f"got {Box(1)!r}"
        def test_traceback():
            box = Box(1)
            raise BoxError(box)
        @pytest.mark.parametrize("box", [Box(1)], ids=repr)
        def test_id(box): assert box == Box(2)
        def test_subtest(subtests):
            with subtests.test():
                assert Box(1) == Box(2)
        def test_mock():
            mock = Mock()
            mock(Box(1))
            mock.assert_called_with(Box(2))
        class TestCase(unittest.TestCase):
            def test_equal(self): self.assertEqual(Box(1), Box(2))
            def test_list(self): self.assertEqual([Box(1)], [Box(2)])
        def test_explicit():
            with pytest.raises(AssertionError):
                assert Box(1) == Box(2)
            assert repr(Box(1)) == "Box(2)"
    """
    log = record_project(tmp_path, tests, "-vv", "--showlocals", files={"box.py": BOX}, status=1)
    coverage = get_coverage(log)
    assert log.outcomes.tolist() == ["failed"] * 10
    assert "Box.__repr__" in coverage.pop("test_explicit")
    assert coverage.pop("test_traceback") == {"Box.__init__"}
    assert coverage == {test: {"Box.__init__", "Box.__eq__"} for test in coverage}


def test_helpers_and_conftest_are_not_recorded(tmp_path):
    files = {
        "package/__init__.py": LIBRARY,
        "package/tests/__init__.py": "",
        "package/tests/helpers.py": LIBRARY,
        "conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef value():\n    return 1\n",
        "check_b.py": "import package\ndef test_b(): package.second()\n",
    }
    tests = "import lib, package.tests.helpers\ndef test(): package.first(package.tests.helpers.third(), lib.fourth())"
    log = record_project(tmp_path, tests, "--record-omit", "lib.*", "test_a.py", "check_b.py", files=files)
    assert get_coverage(log) == {"test": {"first"}, "test_b": {"second"}}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("package/testing/tools.py", True),
        ("package/latest/contest.py", True),
        ("test/helpers.py", False),
        ("package/tests/data/sample.py", False),
        ("env/lib/site-packages/six.py", False),
        ("page.html", False),
        ("../outside.py", False),
    ],
)
def test_source_filter_classifies_paths(tmp_path, name, expected):
    root = tmp_path / "tests" / "project"  # directories above the source are irrelevant
    write_files(root, {name: "", "test/test_a.py": "", "package/testing/tests/test_tools.py": ""})
    assert SourceFilter(str(root), [str(root)], []).is_source(str(root / name)) == expected


def test_shared_fixture_lines_are_attributed_to_each_dependent_test(tmp_path):
    tests = """
        import lib, pytest, unittest
        @pytest.fixture(scope="session")
        def base(): return lib.first()
        @pytest.fixture(scope="module")
        def derived(base):
            yield lib.second()
            lib.third()
        def test_derived(derived): pass
        def test_derived_again(derived): pass
        def test_dynamic(request): request.getfixturevalue("base")
        class TestOverride:
            @pytest.fixture
            def base(self, base): return base
            def test_override(self, base): pass
        class TestCase(unittest.TestCase):
            @classmethod
            def setUpClass(cls): lib.fourth()
            def test_one(self): pass
            def test_two(self): pass
        def test_independent(): pass
    """
    assert get_coverage(record_project(tmp_path, tests)) == {
        "test_derived": {"first", "second", "third"},
        "test_derived_again": {"first", "second", "third"},
        "test_dynamic": {"first"},
        "test_override": {"first"},
        "test_one": {"fourth"},
        "test_two": {"fourth"},
        "test_independent": set(),
    }


def test_parametrized_fixture_instances_are_separate(tmp_path):
    tests = """
        import lib, pytest
        @pytest.fixture(scope="module", params=["first", "second"])
        def value(request): return getattr(lib, request.param)()
        def test_a(value): pass
        def test_b(value): pass
    """
    expected = {f"test_{test}[{name}]": {name} for test in "ab" for name in ["first", "second"]}
    assert get_coverage(record_project(tmp_path, tests)) == expected


def test_threads_and_subprocesses_are_recorded(tmp_path):
    tests = """
        import lib, os, subprocess, sys, threading
        def run(code, **options): subprocess.run([sys.executable, "-c", code], check=True, **options)
        def test_thread():
            thread = threading.Thread(target=lib.first)
            thread.start()
            thread.join()
        def test_subprocess(): run("import lib, os; lib.second(); os._exit(0)")
        def test_own_path():
            run("import lib, sitecustomize; lib.third(sitecustomize.VALUE)", env=os.environ | {"PYTHONPATH": "custom"})
        def test_shell(): assert os.system(f'{sys.executable} -c "import lib; lib.fourth()"') == 0
    """
    log = record_project(tmp_path, tests, files={"custom/sitecustomize.py": "VALUE = 1"})
    assert list(get_coverage(log).values()) == [{"first"}, {"second"}, {"third"}, {"fourth"}]


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_shared_pool_records_for_current_test(tmp_path, method):
    tests = f"""
        import lib, multiprocessing, pytest
        def test_before(): lib.first()
        @pytest.fixture(scope="module")
        def pool():
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                yield pool
        def test_a(pool): pool.apply(lib.first)
        def test_b(pool): pool.apply(lib.second)
        def test_c(pool): pool.apply(lib.first)
    """
    assert list(get_coverage(record_project(tmp_path, tests)).values()) == [{"first"}, {"first"}, {"second"}, {"first"}]


def test_recording_survives_settrace_mocks_and_recursion(tmp_path):
    tests = """
        import lib, os, pytest, sys, deep
        from unittest.mock import patch
        def test_settrace(): sys.settrace(None); lib.first()
        def test_mocks(tmp_path):
            os.chdir(tmp_path)
            with patch("os.write") as write, patch("builtins.open") as opener, patch("os.lstat") as lstat:
                lib.second()
            assert not (write.called or opener.called or lstat.called)
        def test_recursion():
            with pytest.raises(RecursionError):
                deep.recurse()
        def test_after(): lib.first()
    """
    log = record_project(tmp_path, tests, files={"deep.py": "def recurse():\n    recurse()\n"})
    assert list(get_coverage(log).values()) == [{"first"}, {"second"}, {"recurse"}, {"first"}]


def test_one_line_functions_are_recorded_for_every_test(tmp_path):
    inline = """
        def divide(x): return 1 / x
        negate = lambda x: -x if x else 0
        def generate(x): yield x
    """
    tests = """
        import inline, pytest
        @pytest.mark.parametrize("x", [1, 2, 3, 0])
        def test(x): inline.negate(x), list(inline.generate(x)), inline.divide(x)
    """
    log = record_project(tmp_path, tests, files={"inline.py": inline}, status=1)
    lines = {"inline.py:1", "inline.py:2", "inline.py:3"}
    expected = [lines | {f"inline.py:2->2@25-26:{direction}"} for direction in ["next", "next", "next", "jump"]]
    assert list(get_coverage(log, "predicate").values()) == expected


def test_predicates_name_branches_and_qualified_functions(tmp_path):
    shop = """
        class Cart:
            def total(self, a, b):
                if a and b:
                    a = 0
                for _ in range(1):
                    b = 1 if a else 2
                return sum(map(lambda x:
                    x, (y for y in [b])))
        def check(a):
            if a:
                print(a)
    """
    tests = """
        import shop
        def test_a(): shop.Cart().total(0, 1)
        def test_b(): shop.Cart().total(1, 0)
        def test_exit(): shop.check(0)
    """
    log = record_project(tmp_path, tests, files={"shop.py": shop})
    first, second, third = get_coverage(log, "predicate").values()
    assert first - second == {"shop.py:3->5@11-12", "shop.py:6->6@21-22:jump"}
    assert second - first == {"shop.py:3->3@11-12:next", "shop.py:3->5@17-18", "shop.py:6->6@21-22:next"}
    assert {"shop.py:5->6", "shop.py:5->7", "shop.py:8"} <= first
    assert third == {"shop.py:10", "shop.py:10->exit"}
    assert set(log.predicates["function"]) == {"Cart.total", "check"}


@pytest.mark.parametrize("module", [argparse, asyncio.base_events])
def test_both_directions_of_every_branch_have_distinct_names(module):
    codes = [compile(Path(module.__file__).read_bytes(), module.__file__, "exec")]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        names = name_branches(code)
        assert all(names[offset, False] != names[offset, True] for offset, _ in names)
    assert len(codes) > 100
