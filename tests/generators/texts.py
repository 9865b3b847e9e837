"""Texts that an agent and then a person edited, and the forms that files give them."""

import codecs
from itertools import count
from typing import NamedTuple

from hypothesis import strategies as st


class Line(NamedTuple):
    text: str
    serial: int


class Story(NamedTuple):
    before: list[Line]
    after: list[Line]
    present: list[Line]
    wanted: list[Line]
    """With the person's edits and without the agent's, if they were apart."""

    @property
    def agents_lines(self):
        return {line.text for line in self.after if line.text.startswith("agent")}

    @property
    def persons_lines(self):
        return {line.text for line in self.present if line.text.startswith("person")}


class Form(NamedTuple):
    bom: bytes
    codec: str
    line_ends: tuple[str, ...]
    final_newline: bool

    def encode(self, lines):
        ends = [self.line_ends[line.serial % len(self.line_ends)] for line in lines]
        if ends and not self.final_newline:
            ends[-1] = ""
        text = "".join(line.text + end for line, end in zip(lines, ends, strict=True))
        return self.bom + text.encode(self.codec)

    def lines(self, data):
        assert data.startswith(self.bom)
        return [
            line.removesuffix("\r") for line in data[len(self.bom) :].decode(self.codec).split("\n") if line
        ]


forms = st.builds(
    lambda encoding, *rest: Form(*encoding, *rest),
    st.sampled_from(
        [
            (b"", "utf-8"),
            (b"", "latin-1"),
            (codecs.BOM_UTF8, "utf-8"),
            (codecs.BOM_UTF16_LE, "utf-16-le"),
            (codecs.BOM_UTF16_BE, "utf-16-be"),
        ]
    ),
    st.sampled_from([("\n",), ("\r\n",), ("\n", "\r\n")]),
    st.booleans(),
)


def story_of(*versions):
    """From the words of `before`, `after` and `present`, each word a line."""
    return Story(*([Line(word, 0) for word in version.split()] for version in versions), [])


@st.composite
def stories(draw, *, apart=False, repeats=False):
    """`apart` keeps the two off each other's lines, though not off adjacent ones."""
    serials = count()

    def written(author, least=0, most=2):
        kinds = st.sampled_from([None, "}", "pass"]) if repeats else st.none()
        texts = draw(st.lists(kinds, min_size=least, max_size=most))
        return [Line(text or f"{author} é\x85\x0c {n}", n) for text, n in zip(texts, serials, strict=False)]

    def edited(lines, author):
        lines = list(lines)
        for _ in range(draw(st.integers(1, 3))):
            at = draw(st.integers(0, len(lines)))
            lines[at : at + draw(st.integers(0, 2))] = written(author)
        return lines

    if not apart:
        before = written("first", 0, 8)
        after = edited(before, "agent")
        return Story(before, after, edited(after, "person"), [])
    story = Story([], [], [], [])
    authors = draw(st.lists(st.sampled_from([None, "agent", "person"]), min_size=1, max_size=7))
    for above, author, below in zip([None, *authors], authors, [*authors[1:], None], strict=False):
        # Where lines only come or go right beside the other's, their order is open.
        least = 0 if author and not above and not below else 1
        old = written("first", least)
        new = written(author, least) if author else old
        by_agent, by_person = (new if author == "agent" else old), (new if author == "person" else old)
        for lines, more in zip(story, (old, by_agent, new, by_person), strict=True):
            lines += more
    return story
