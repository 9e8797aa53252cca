"""Source-level names for the functions and branches of a code object."""

from collections.abc import Sequence
from itertools import islice
from opcode import opmap, opname
from types import CodeType

# Instructions between a branch and the code that it selects.
_TRANSPARENT = {"CACHE", "NOP", "NOT_TAKEN", "POP_TOP", "END_FOR", "POP_ITER", "EXTENDED_ARG", "END_ASYNC_FOR"}
_JUMP_DIRECTIONS = {"JUMP_FORWARD": 1, "JUMP_BACKWARD": -1, "JUMP_BACKWARD_NO_INTERRUPT": -1}


def get_function_name(code: CodeType) -> str | None:
    """Return a name such as "Class.method". Lambdas and generator expressions have that of the enclosing function."""
    return ".".join(part for part in code.co_qualname.split(".") if not part.startswith("<")) or None


def find_inline_entry(code: CodeType) -> int | None:
    """Return the offset of the first RESUME if the body starts in the line of `def` or `lambda`, and otherwise None."""
    opcodes = code.co_code[::2]
    start = opcodes.index(opmap["RESUME"])
    index = next(index for index in range(start + 1, len(opcodes)) if opname[opcodes[index]] != "CACHE")
    entry_line, *_, body_line = (position[0] for position in islice(code.co_positions(), start, index + 1))
    return 2 * start if body_line == entry_line else None


def name_branches(code: CodeType) -> dict[tuple[int, bool], tuple[int, str]]:
    """Return the line and the predicate suffix of each branch, by instruction offset and whether it jumps.

    The suffix is "->12" or "->exit". If the line has several conditions, the condition's columns follow: "->12@7-13".
    A branch that stays in its line also has its direction: "->11@7-13:jump" or "->11@7-13:next".
    """
    positions, instructions = list(code.co_positions()), code.co_code
    branches = list(code.co_branches())
    spans: dict[int | None, set[object]] = {}
    for offset, _, _ in branches:
        spans.setdefault(positions[offset // 2][0], set()).add(positions[offset // 2])
    names = {}
    for offset, *destinations in branches:
        line, _, start_column, end_column = positions[offset // 2]
        if not line:
            continue
        targets = [_find_target(instructions, positions, line, destination // 2) for destination in destinations]
        for is_jump, target in zip((False, True), targets, strict=True):
            is_inline = target == line or targets[0] == targets[1]
            columns = f"@{start_column}-{end_column}" if is_inline or len(spans[line]) > 1 else ""
            direction = (":jump" if is_jump else ":next") if is_inline else ""
            names[offset, is_jump] = line, f"->{target}{columns}{direction}"
    return names


def _find_target(instructions: bytes, positions: Sequence[tuple[int | None, ...]], line: int, index: int) -> int | str:
    """Return the line of the first significant instruction from `index`, or "exit" for an implicit return."""
    is_loop_header = opname[instructions[2 * index - 4]] == "FOR_ITER"
    for _ in positions:  # bounds the search in `while True: pass`
        name, target = opname[instructions[2 * index]], positions[index][0]
        if target and target != line and name not in ("NOT_TAKEN", "END_FOR", "POP_ITER", "CACHE"):
            return target
        if name in _JUMP_DIRECTIONS:
            distance, prefix_index = instructions[2 * index + 1], index - 1
            while opname[instructions[2 * prefix_index]] == "EXTENDED_ARG":
                distance |= instructions[2 * prefix_index + 1] << 8 * (index - prefix_index)
                prefix_index -= 1
            index += 1 + (name == "JUMP_BACKWARD") + _JUMP_DIRECTIONS[name] * distance  # it has one cache entry
        elif name in _TRANSPARENT or (is_loop_header and name.startswith(("STORE_", "UNPACK_"))):
            if name == "STORE_FAST_LOAD_FAST":  # the loop's body is in this line
                break
            index += 1
        else:
            is_return = instructions[2 * index + 2 :] and opname[instructions[2 * index + 2]] == "RETURN_VALUE"
            return "exit" if is_return and name in ("LOAD_CONST", "LOAD_COMMON_CONSTANT") else line
    return line
