"""What is layout in JavaScript and TypeScript. A line break that ends a statement counts as a semicolon."""

from hutch_ls.text.code.lexing import (
    CLOSERS,
    OPENERS,
    Token,
    Unsure,
    ignore_quote_style,
    imply_last,
    outermost,
)

_BREAK = "\n"
"""A line break whose meaning would take a parser to know, and which therefore has to stay."""
_ENDED_BY_BREAK = {"return", "break", "continue", "throw", "yield"}
_NEED_MORE = {
    *("case", "const", "default", "delete", "do", "else", "export", "extends", "finally", "function"),
    *("import", "in", "instanceof", "new", "try", "typeof", "var", "class", "enum"),
}
_MAY_NEED_MORE = {
    *("abstract", "accessor", "as", "asserts", "async", "await", "declare", "from", "get", "implements"),
    *("infer", "interface", "is", "keyof", "let", "module", "namespace", "of", "override", "private"),
    *("protected", "public", "readonly", "satisfies", "set", "static", "type", "unique", "using", "void"),
}
_CONTINUE = {"in", "instanceof", "extends", "implements", "catch", "finally"}
_MAY_CONTINUE = {"as", "from", "is", "of", "satisfies", "with", "assert"}
_BEFORE_OBJECT = {
    *("=", "(", "[", ",", ":", "?", "||", "&&", "??", "..."),
    *("return", "import", "export", "default", "const", "let", "var", "type"),
}


def spell_unless_jsx(code: list[Token], comments: list[Token], lines: list[str]) -> None:
    """The lexer takes an element's text for code, though its white space counts."""
    for index, token in enumerate(code):
        if token.text == "<" and (not _ends_value(code, index - 1) or _word(code, index - 1) == "await"):
            raise Unsure
    spell(code, comments, lines)


def spell(code: list[Token], _comments: list[Token], _lines: list[str]) -> None:
    opened: list[str] = []
    for index, token in enumerate(code):
        _check(code, index)
        if token.sort == "literal":
            ignore_quote_style(token)
        if index and opened[-1:] in ([], ["{"]) and (implied := _implied_before(code, index)):
            code[index - 1].after.append(implied)
        if token.text in OPENERS:
            opened.append(token.text)
        elif token.text in CLOSERS:
            opened.pop()
    if code and code[-1].text != ";":
        code[-1].after.append(";")
    for index, token in enumerate(code):
        if token.text == ")" and _only_wraps(code, index):
            token.keys = code[token.partner].keys = []
        elif token.text == "}":
            _end_braces(code, index)
        elif token.text in CLOSERS:
            imply_last(code, index, ",")


def _check(code: list[Token], index: int) -> None:
    """Refuse what the lexer takes for code though its white space counts."""
    token = code[index]
    if token.text in ("/", "/=") and (not _ends_value(code, index - 1) or code[index - 1].text == "}"):
        raise Unsure  # A regular expression.
    if token.text.startswith("`") and "${" in token.text and token.text.count("{") != token.text.count("}"):
        raise Unsure  # Braces inside `${}` end it too soon.


def _word(code: list[Token], index: int) -> str:
    """The token if it could be a keyword, which a property's name cannot."""
    is_name = index < 0 or (index > 0 and code[index - 1].text in (".", "?."))
    return "" if is_name else code[index].text


def _ends_value(code: list[Token], index: int) -> bool:
    if index < 0:
        return False
    token = code[index]
    if token.text == ")":
        return not _is_header(code, token.partner)
    if token.text in ("++", "--"):
        return code[index - 1].last_line == token.line and _ends_value(code, index - 1)
    if token.sort == "sign":
        return token.text in CLOSERS
    word = _word(code, index)
    return word not in _NEED_MORE and word not in _ENDED_BY_BREAK


def _is_header(code: list[Token], opener: int) -> bool:
    word = _word(code, opener - 1)
    return word in ("if", "for", "while", "with") or (word, _word(code, opener - 2)) == ("await", "for")


def _implied_before(code: list[Token], index: int) -> str:
    left, right = code[index - 1], code[index]
    is_broken = right.line > left.last_line
    if right.text in (";", "}") or not (is_broken or left.text == "}"):
        return ""
    word = _word(code, index - 1)
    if word in _ENDED_BY_BREAK:
        return "" if right.text in (":", ",") else _BREAK if word == "yield" else ";"
    if not _ends_value(code, index - 1) or right.text in _CONTINUE or (word, right.text) == ("}", "else"):
        return ""
    is_type = word == "void" and code[index - 2].text == ":"
    if (word in _MAY_NEED_MORE and not is_type) or right.text in _MAY_CONTINUE:
        return _BREAK if is_broken and right.text not in (*CLOSERS, ",", ".") else ""
    if right.sort == "sign":
        return ";" if is_broken and right.text in ("++", "--", "!", "~", "@", "#") else ""
    return "" if right.text.startswith(("`", "/")) else ";"


def _end_braces(code: list[Token], closer: int) -> None:
    opener, last = code[closer].partner, code[closer - 1]
    sign = "," if _word(code, opener - 1) in _BEFORE_OBJECT else ";"
    if last.text in (",", ";"):
        last.keys = [sign]
    else:
        imply_last(code, closer, sign)


def _only_wraps(code: list[Token], closer: int) -> bool:
    """As in `(x) => x`, and in `return (x);`."""
    opener = code[closer].partner
    following = (code[closer].after or [token.text for token in code[closer + 1 : closer + 2]])[0]
    if following == "=>":
        return closer == opener + 2 and code[opener + 1].sort == "word"
    if _word(code, opener - 1) not in ("return", "throw", "=") or following not in (";", "}"):
        return False
    inside = [code[index].text for index in outermost(code, opener + 1, closer)]
    return bool(inside) and "," not in inside
