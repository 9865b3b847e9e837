"""The one exception that Hutch raises on purpose."""


class HutchError(Exception):
    """What failed (`message`), what to do next (`hint`), and a stable `kind` for programs.

    `choices` holds the session ids to pick from when the kind is `ambiguous-session`.
    """

    def __init__(self, kind: str, message: str, hint: str = "", choices: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.hint = hint
        self.choices = choices

    def to_json(self) -> dict[str, object]:
        error: dict[str, object] = {"kind": self.kind, "message": self.message, "hint": self.hint}
        if self.choices:
            error["choices"] = list(self.choices)
        return {"error": error}
