"""What counts as a formatter's change, and how such changes merge."""

import pytest

from hutch_ls.text.merge import merge, same_but_for_layout

LAYOUT = [
    ("py", "def f(x): return {'a':x}", 'def f(x):\n    return {"a": x}\n'),
    ("py", "a = 1; b = 2;\n", "a = 1\nb = 2\n"),
    ("py", "if a:\n  b()\nc()\n", "if a:\n\tb()\n\n\nc()\n"),
    ("py", "f(a,b)\n", "f(\n    a,\n    b,\n)\n"),
    ("py", "x = [1]\ny = (1, 2)\nz = t[1, 2]\n", "x = [1,]\ny = (1, 2,)\nz = t[1, 2,]\n"),
    ("py", "x = a + \\\n  b\n", "x = (\n    a\n    + b\n)\n"),
    ("py", "from a import b, c\n", "from a import (\n    b,\n    c,\n)\n"),
    ("py", "assert a, b\nif(a):pass\n", "assert a, (\n    b\n)\nif a:\n    pass\n"),
    ("py", "x = 'it\\'s' #why\n", 'x = "it\'s"  # why\n'),
    ("py", "x = F'{a:>3} b'\n", 'x = f"{a:>3} b"\n'),
    ("py", "größe=1\n", "größe = 1\n"),
    ("js", "const a={b:'c'}\nf(a)\n", 'const a = {\n  b: "c",\n};\nf(a);\n'),
    ("js", "xs.map(x=>x).join()", "xs\n  .map((x) => x)\n  .join();\n"),
    ("js", "function f(){return a&&b}", "function f() {\n  return (\n    a &&\n    b\n  );\n}\n"),
    ("js", "if(a){b}else{c}d()", "if (a) {\n  b;\n} else {\n  c;\n}\nd();\n"),
    ("ts", "type A={a:string;b():void\nc:1}", "type A = {\n  a: string;\n  b(): void;\n  c: 1;\n};\n"),
    ("json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
    ("css", "a>b,c{content:'x';top:0}", 'a > b,\nc {\n  content: "x";\n  top: 0;\n}\n'),
    ("go", "func f(){g(1,2);h()}", "func f() {\n\tg(\n\t\t1,\n\t\t2,\n\t)\n\th()\n}\n"),
    ("rs", "fn f(a:u8){S{a}}", "fn f(\n    a: u8,\n) {\n    S { a, }\n}\n"),
    ("java", "class A{int f(){return 1;}}", "class A {\n  int f() {\n    return 1;\n  }\n}\n"),
    ("c", "#include <a.h>\nint f(){return 1;}", "#include <a.h>\nint f()\n{\n\treturn 1;\n}\n"),
    ("txt", "a\nb\n", "a\r\nb\r\n"),
]
REAL = [
    ("py", 'x = ", "\n', 'x = ","\n'),
    ("py", 'x = """a\n  b"""\n', 'x = """a\n    b"""\n'),
    ("py", 'x = """a\n\nb"""\n', 'x = """a\nb"""\n'),
    ("py", "x = (1,)\n", "x = (1)\n"),
    ("py", "f((1,))\n", "f((1))\n"),
    ("py", "return 1,\n", "return 1\n"),
    ("py", "t[1,]\n", "t[1]\n"),
    ("py", "x in (1,)\n", "x in (1)\n"),
    ("py", "f((lambda a, b: a,))\n", "f((lambda a, b: a))\n"),
    ("py", "match x:\n  case (1,): pass\n", "match x:\n  case (1): pass\n"),
    ("py", "assert (a, b)\n", "assert a, b\n"),
    ("py", "x = (a + b) * c\n", "x = a + b * c\n"),
    ("py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"),
    ("py", "if a: b(); c()\n", "if a: b()\nc()\n"),
    ("py", "a\n(b)\n", "a(b)\n"),
    ("py", "a  # \\\n-b\n", "a  # \\\n  -b\n"),
    ("py", "x = f'{a = }'\n", "x = f'{a=}'\n"),
    ("py", "x = f'{a: >3}'\n", "x = f'{a:>3}'\n"),
    ("py", "x = r'\\''\n", 'x = r"\'"\n'),
    ("py", 'x = "a""b"\n', "x = 'a\"\"b'\n"),
    ("py", "x = 1  # a  b\n", "x = 1  # a b\n"),
    ("py", "x = $ 1\n", "x = $1\n"),
    ("js", "function f() { return a }", "function f() { return\na }"),
    ("js", "a;\n(b)", "a\n(b)"),
    ("js", "a;\n[b]", "a\n[b]"),
    ("js", "a;\n`b`", "a\n`b`"),
    ("js", "a\n++b", "a++\nb"),
    ("js", "a + +b", "a++ + b"),
    ("js", "if (a);\nb()", "if (a)\nb()"),
    ("js", "if (a) b; else;\nc()", "if (a) b; else\nc()"),
    ("js", "class A { static;\nf() {} }", "class A { static\nf() {} }"),
    ("js", "async\nfunction f() {}", "async function f() {}"),
    ("js", "x = [a,,]", "x = [a,]"),
    ("js", "x = /a b/", "x = /a  b/"),
    ("js", "if (a) /a b/.test(c)", "if (a) /a  b/.test(c)"),
    ("js", "x = `a ${b} c`", "x = `a ${b}c`"),
    ("js", "x = `${f({a: 1}) + `b c`}`", "x = `${f({a: 1}) + `b  c`}`"),
    ("jsx", "x = <p>a {b}</p>", "x = <p>a{b}</p>"),
    ("css", "a :hover {}", "a:hover {}"),
    ("css", "a .b {}", "a.b {}"),
    ("go", "func f() {\nreturn\ng()\n}", "func f() {\nreturn g()\n}"),
    ("rs", "fn f() { let a = (1,); }", "fn f() { let a = (1); }"),
    ("rs", "fn f() { a; }", "fn f() { a }"),
    ("c", "#define A (x)\n", "#define A(x)\n"),
    ("c", "#define A\nb\n", "#define A b\n"),
    ("c", "char *a = 'a';", 'char *a = "a";'),
    ("yaml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ("md", "a  \nb\n", "a\nb\n"),
    ("mk", "a:\n\tb\n", "a:\n  b\n"),
    ("sh", "cat <<E\n a\nE\n", "cat <<E\na\nE\n"),
]


@pytest.mark.parametrize(("ending", "one", "other"), LAYOUT)
def test_layout(ending, one, other):
    assert same_but_for_layout(one.encode(), other.encode(), f"f.{ending}")


@pytest.mark.parametrize(("ending", "one", "other"), REAL)
def test_what_may_change_the_meaning_is_real(ending, one, other):
    assert not same_but_for_layout(one.encode(), other.encode(), f"f.{ending}")


UNDOS = {
    # Before the turn, after it, now, and what undoing it gives.
    "wrapped": (
        "a\nf(1)\nb\n",
        "a\nf(1,'2')\nb\n",
        'a\nf(\n  1,\n  "2",\n)\nb  # me\n',
        "a\nf(1)\nb  # me\n",
    ),
    "joined": ("f(\n a,\n b,\n)\nx=1\n", "f(\n a\n)\nx=1\n", "f(a)\nx = 1\n", "f(\n a,\n b,\n)\nx = 1\n"),
    "reindented": (
        "if a:\n  if b:\n    c()\n  d()\n",
        "if a:\n  e()\n  d()\n",
        "if a:\n    e()\n    d()\n",
        "if a:\n    if b:\n      c()\n    d()\n",
    ),
    "a deleted line comes back at the new indentation": (
        "if a:\n  b()\n  c()\n",
        "if a:\n  b()\n",
        "if a:\n    b()\n",
        "if a:\n    b()\n    c()\n",
    ),
    "with the blank lines that it was given": (
        "a\nb\n",
        "a\ndef f(): 1\nb\n",
        "a\n\n\ndef f():\n  1\n\n\nb\n",
        "a\nb\n",
    ),
    "my line just above": ("x = 1\n", "x=f(2)\n", "x = f(0)\nx = f(\n  2\n)\n", "x = f(0)\nx = 1\n"),
    "my item after its": ("[\n a\n]\n", "[\n b+1\n]\n", "[\n b + 1,\n c,\n]\n", None),
    "the agent ran the formatter": (
        "a=1\nb=2\nc=3\n",
        "a = 1\nb = 2\nc = 4\n",
        "a = 1\nb = 5\nc = 4\n",
        "a=1\nb = 5\nc=3\n",
    ),
    "with CRLF": ("x=1\r\ny=1\r\n", "x=2\r\ny=1\r\n", "x = 2\r\ny = 1\r\n", "x=1\r\ny = 1\r\n"),
    "my comment on its line": ("x=1\n", "x=2\n", "x = 2  # me\n", None),
    "my word on its line": ("f(1,2)\n", "f(3,2)\n", "f(\n  3,\n  4,\n)\n", None),
    "I put it in a block": ("x=1\n", "x=2\n", "if a:\n  x = 2\n", None),
}


@pytest.mark.parametrize("name", UNDOS)
def test_undoing_after_a_formatter(name):
    before, after, now, wanted = UNDOS[name]
    kept, taken = merge(after.encode(), now.encode(), before.encode(), "f.py")
    assert (kept.decode() if kept == taken else None) == wanted


@pytest.mark.parametrize("edited", ["\ta(2)\n\tb()\n", "\ta()\n\tmine()\n\tb()\n"])
def test_a_move_into_or_out_of_a_block_does_not_give_way(edited):
    def go(body):
        return f"func f() {{\n{body}}}\n".encode()

    plain, nested = go("\ta()\n\tb()\n"), go("\tif x {\n\t\ta()\n\t\tb()\n\t}\n")
    assert len(set(merge(plain, go(edited), nested, "f.go"))) == 2
    assert len(set(merge(plain, nested, go(edited), "f.go"))) == 2


def test_only_the_real_conflict_is_left():
    kept, taken = merge(b"a=2\nc\nb=2\n", b"a = 2\nc\nb = 3\n", b"a=1\nc\nb=1\n", "f.py")
    assert (kept, taken) == (b"a=1\nc\nb = 3\n", b"a=1\nc\nb=1\n")


def test_words_merge_only_on_request_and_only_when_apart():
    versions = b"f(20, b)\n", b"f(20, mine)\n", b"f(10, b)\n"
    assert len(set(merge(*versions))) == 2
    assert set(merge(*versions, by_words=True)) == {b"f(10, mine)\n"}
    assert len(set(merge(b"x = 20\n", b"x = 25\n", b"x = 10\n", by_words=True))) == 2
    assert len(set(merge(b"x = 2.0\n", b"x = 2.5\n", b"x = 1.0\n", by_words=True))) == 2
