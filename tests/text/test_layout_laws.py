"""A reformat between a turn and its undo never loses a token of the person's."""

import ast
import random
import re

from hypothesis import given
from hypothesis import strategies as st

from hutch_ls.text.merge import merge
from tests.generators.budget import examples


def printed(program, style):
    """A program is a list of calls, each with a depth, arguments and a comment. `style` picks its layout."""
    unit, quote = style.choice(["  ", "    ", "\t"]), style.choice("'\"")
    lines = []
    for nested, name, arguments, comment in program:
        if nested:
            lines.append(f"if {name}_holds:")
        indent = unit * nested
        words = [f"{quote}{word} x{quote}" if word[-1] in "02468" else word for word in arguments]
        if words and style.random() < 0.4:
            call = "\n".join([f"{name}(", *(f"{indent}{unit}{word}," for word in words), f"{indent})"])
        else:
            call = f"{name}({style.choice([',', ', ']).join(words)})"
        lines += [indent + call + (f"{style.choice([' #', '  # '])}{comment}" if comment else "")]
        lines += [""] * style.choice([0, 0, 0, 1])
    return "".join(line + "\n" for line in lines).encode()


def edit(program, chance, author):
    program = list(program)
    for number in range(chance.randint(1, 3)):
        word, at = f"{author}{number}", chance.randrange(len(program))
        nested, name, arguments, comment = program[at]
        kind = chance.choice(["insert", "argument", "comment", "remove"])
        if kind == "insert":
            program.insert(at, (chance.random() < 0.3, word, ["same1"], ""))
            continue
        if kind == "remove":
            del program[at]
        elif kind == "argument":
            program[at] = (nested, name, [*arguments, word], comment)
        else:
            program[at] = (nested, name, arguments, word)
    return program


def words_of(author, data):
    return sorted(re.findall(rf"{author}\d".encode(), data))


@examples(150)
@given(st.integers(0, 2**32))
def test_a_reformat_loses_nothing_of_the_persons(seed):
    chance = random.Random(seed)
    start = [(chance.random() < 0.3, f"f{n}", [f"same{m}" for m in range(n % 4)], "") for n in range(10)]
    turned = edit(start, chance, "agent")
    mine = edit(turned, chance, "person")
    before, after = (printed(program, random.Random(seed)) for program in (start, turned))
    now = printed(mine, chance)

    kept, taken = merge(after, now, before, "f.py")
    assert words_of("person", kept) == words_of("person", now)
    if kept == taken:
        ast.parse(kept)

    kept, taken = merge(after, printed(turned, chance), before, "f.py")
    assert kept == taken
    assert ast.dump(ast.parse(kept)) == ast.dump(ast.parse(before))
    assert not words_of("agent", kept)
