import random

import pytest

from kdlda_widgets.debugging.sources import SourceRoot, map_line_numbers

from .sample_suite import SOURCE, create_digest


@pytest.mark.parametrize(
    ("recorded", "current", "expected"),
    [
        ("ABC", "XYABC", {1: 3, 2: 4, 3: 5}),
        ("ABC", "AXC", {1: 1, 3: 3}),
        ("ABrCr", "AXrCr", {1: 1, 3: 3, 4: 4, 5: 5}),  # r is a repeated line, such as `return None`
        ("ArCr", "AXrCr", {1: 1, 2: 3, 3: 4, 4: 5}),
        ("ArBrCDE", "ArCDE", {1: 1, 5: 3, 6: 4, 7: 5}),  # difflib alone matches the r of the deleted function B
        ("ArCDE", "ArBrCDE", {1: 1, 3: 5, 4: 6, 5: 7}),
        ("ABC", "", {}),
    ],
)
def test_map_line_numbers(recorded, current, expected):
    assert map_line_numbers(list(recorded.encode()), list(current.encode())) == expected


def test_lines_never_map_to_another_function():
    generator, mapped_count = random.Random(0), 0

    def create_function(header):
        return [
            (checksum, (header, index)) for index, checksum in enumerate([header, *generator.choices([1, 2, 0], k=3)])
        ]

    for _ in range(300):
        functions = [create_function(header) for header in range(100, 108)]
        edited = [function for function in functions if generator.random() < 0.8]
        edited.insert(generator.randrange(len(edited) + 1), [(199, "decorator"), *create_function(200)])
        recorded, current = ([line for function in version for line in function] for version in (functions, edited))
        line_map = map_line_numbers([checksum for checksum, _ in recorded], [checksum for checksum, _ in current])
        assert all(recorded[old - 1] == current[new - 1] for old, new in line_map.items())
        mapped_count += len(line_map) / (len(current) - 5)
    assert mapped_count > 0.9 * 300


def test_line_endings_and_indentation_do_not_change_lines(tmp_path):
    (tmp_path / "calc.py").write_bytes(SOURCE.replace("    ", "\t").replace("\n", "\r\n").encode())
    source = SourceRoot(tmp_path).read_file("calc.py", create_digest(SOURCE))
    assert source.line_map == {number: number for number in range(1, 14)}


def test_deleted_file_is_not_replaced_by_another_with_its_base_name(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/calc.py").write_text("def add(left, right):\n    pass\n")
    with pytest.raises(ValueError, match="no file named"):
        SourceRoot(tmp_path).read_file("src/calc.py", create_digest(SOURCE))
