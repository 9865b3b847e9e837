"""What a plan tells a front end."""

import pytest

from hutch_ls.history.restore import planning

TEXT = "".join(f"line {number}\n" for number in range(9))


@pytest.fixture
def coupons(project):
    project.write({"cart.py": TEXT})
    edited = TEXT.replace("line 1", "one").replace("line 7", "seven")
    project.turn({"cart.py": edited, "new.py": "x\n", "logo": b"\0a"}, prompt="Add\n  coupons")


@pytest.mark.parametrize(
    ("operation", "target", "options", "title"),
    [
        ("undo", (), {}, "Rewind to before turn 1, 'Add coupons'"),
        ("rewind", (1,), {"scope": "code"}, "Rewind the code to before turn 1, 'Add coupons'"),
        ("revert", (1,), {}, "Revert turn 1, 'Add coupons'"),
        ("revert", (1,), {"paths": ["cart.py"]}, "Revert cart.py from turn 1, 'Add coupons'"),
        (
            "revert",
            (1,),
            {"paths": ["cart.py"], "hunks": [2]},
            "Revert hunk 2 of cart.py from turn 1, 'Add coupons'",
        ),
        ("restore", (1,), {}, "Restore everything exactly as at the start of turn 1, 'Add coupons'"),
    ],
)
def test_the_title_names_the_prompt_and_what_is_chosen(hutch, coupons, operation, target, options, title):
    assert getattr(hutch, operation)(*target, **options, dry_run=True).title == title


def test_the_summary_follows_the_outcome(hutch, coupons):
    assert hutch.redo().summary == "Nothing to redo"
    assert hutch.revert(1).summary == "Reverted turn 1, 'Add coupons'"
    assert hutch.redo().summary == "Redone: reversed restore r1 (revert 1, 'Add coupons')"


def test_each_file_gets_only_the_choices_that_apply(project, hutch, coupons):
    project.write({"cart.py": TEXT.replace("line 1", "mine"), "new.py": "mine\n", "logo": b"\0b"})
    asked = {each.path: each for each in hutch.undo().questions}
    assert {path: [choice.value for choice in each.choices] for path, each in asked.items()} == {
        "cart.py": ["skip", "markers", "overwrite"],
        "logo": ["skip", "overwrite"],
        "new.py": ["skip", "overwrite"],
    }
    assert "line 2" in asked["cart.py"].choices[-1].effect
    assert "delete the file" in asked["new.py"].choices[-1].effect
    assert all(each.blocks and each.answer is None for each in asked.values())
    answered = hutch.undo(on_conflict="markers", dry_run=True).questions
    assert [(each.answer, each.blocks) for each in answered] == [("markers", False), *[("skip", False)] * 2]


def test_warnings_have_codes(hutch, coupons):
    [warned] = hutch.rewind(1, paths=["typo"]).cautions
    assert (warned.code, warned.paths) == ("nothing-there", ["typo"])


@pytest.mark.parametrize("change", ["disk", "buffer", "new turn"])
def test_a_plan_that_has_changed_is_stale(project, hutch, coupons, change):
    previewed = hutch.undo(dry_run=True).plan_id
    mine = project.read("cart.py") + "mine\n"
    {
        "disk": lambda: project.write({"cart.py": mine}),
        "buffer": lambda: project.editor.type("cart.py", mine),
        "new turn": lambda: project.turn({"other": "1"}),
    }[change]()
    before = project.files()
    stale = hutch.undo(expect=previewed)
    assert (stale.outcome, project.files()) == ("stale", before)
    assert hutch.undo(expect=stale.plan_id).outcome == "applied"


def test_a_blocked_plans_id_covers_what_it_asks_about(project, hutch, coupons):
    project.write({"new.py": "mine\n"})
    first = hutch.undo(dry_run=True).plan_id
    project.write({"new.py": "mine again\n"})
    assert hutch.undo(dry_run=True).plan_id != first


def test_planning_writes_nothing_to_the_store(project, hutch, coupons, monkeypatch):
    def read_only(plan, undo=planning.undo):
        plan.view.store.database.run("PRAGMA query_only = ON")
        undo(plan)
        plan.view.store.database.run("PRAGMA query_only = OFF")

    monkeypatch.setattr(planning, "undo", read_only)
    project.write({".gitignore": "*.py\n"})
    hutch.begin_turn("s")
    assert (hutch.undo().outcome, project.files()["cart.py"]) == ("applied", TEXT)
