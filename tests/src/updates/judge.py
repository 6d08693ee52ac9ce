"""Runs repaired suites on a generated app's true new version, with the real Robot Framework and AppiumLibrary.

usage: judge.py CASE REPAIRED_SUITE...

Prints a judgement of each suite as JSON. A test is right when it passes, uses exactly the controls that it meant to
and makes the same checks. It is wrong when an edit leads it astray, and left when it fails for want of an edit.
"""

import io
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import AppiumLibrary
from phone import App, Lookup, Phone, Run
from robot import result, running
from robot.api import TestSuite

# Which of the test's intents an action serves, and the control that it uses.
Step = tuple[int, int]


def main() -> None:
    case, *repaired = (Path(argument).resolve() for argument in sys.argv[1:])
    os.chdir(case)
    truth = json.loads(Path("truth.json").read_text(encoding="utf-8"))
    old, new = App(truth["old"]), App(truth["new"])
    recorded, unrepaired = play(case / "suite", old), play(case / "suite", new)
    tests = {name: Test(name, old, new, recorded[name], unrepaired[name], truth["changes"]) for name in old.routes}
    for name, test in tests.items():
        if not test.recorded.passed or progress(test.recorded, test.old_steps) < len(test.old_steps):
            sys.exit(f"{name} does not work on the old version: {test.recorded.message}")
    print(json.dumps([judgement(tests, play(suite, new), old, new) for suite in repaired]))


@dataclass
class Test:
    name: str
    old: App
    new: App
    recorded: Run
    unrepaired: Run
    changes: list[str | None]

    def __post_init__(self) -> None:
        self.old_steps, self.new_steps = (steps(app.routes[self.name]) for app in (self.old, self.new))
        self.missing: int | None = self.new.routes[self.name]["missing"]

    def judge(self, run: Run) -> dict[str, object]:
        done = progress(run, self.new_steps)
        # The first of the old actions that the run has not got past.
        due = max((self.old_steps.index(step) + 1 for step in self.kept(done)), default=0)
        ahead = [control for _, control in self.new_steps[done : done + 1] + self.old_steps[due : due + 1]]
        if self.missing is not None and done == len(self.new_steps):
            ahead.insert(0, self.missing)
        elif done < len(self.new_steps):
            # A menu's opener stands for the control in it.
            ahead += [control for intent, control in self.new_steps if intent == self.new_steps[done][0]]
        stray = f"used {run.actions[done][1]} at action {done + 1}; " if done < len(run.actions) else ""
        return {
            "verdict": self.verdict(run, done, due),
            "cause": next(filter(None, (self.changes[control] for control in ahead)), "Other"),
            "detail": stray + (run.message or "passed"),
        }

    def verdict(self, run: Run, done: int, due: int) -> str:
        if self.is_complete(run):
            checks = iter(run.checks)
            if not all(check in checks for check in self.recorded.checks):
                return "wrong"
            return "intact" if self.is_complete(self.unrepaired) else "right"
        if self.is_complete(self.unrepaired) or done < progress(self.unrepaired, self.new_steps):
            return "wrong"
        if done < len(run.actions):
            is_blameless = due < len(self.old_steps) and self.is_old_step(run.actions[done][1], due)
        elif run.passed:
            is_blameless = due == len(self.old_steps)
        else:
            is_blameless = bool(run.lookups) and self.is_sound(run.lookups[-1], done)
        if not is_blameless:
            return "wrong"
        return "red" if self.missing is not None and done == len(self.new_steps) and not run.passed else "left"

    def is_complete(self, run: Run) -> bool:
        done = progress(run, self.new_steps)
        return run.passed and self.missing is None and done == len(self.new_steps) == len(run.actions)

    def is_old_step(self, lookup: Lookup | None, nth: int) -> bool:
        """Whether the lookup is that of an old action, untouched or rightly repaired."""
        control, old_lookup = self.recorded.actions[nth]
        return lookup == old_lookup or (lookup is not None and control is not None and self.new.finds(lookup, control))

    def is_sound(self, lookup: Lookup, done: int) -> bool:
        """Whether the lookup that a run failed on is the author's, or is right for something still to come."""
        checked = [check[-1] for check in self.recorded.checks if isinstance(check[-1], int)]
        controls = [control for _, control in self.new_steps[done:] + self.old_steps] + checked
        return lookup in self.recorded.lookups or any(self.new.finds(lookup, control) for control in controls)

    def kept(self, done: int) -> list[Step]:
        """The old actions among the first `done` of the new route."""
        return [step for step in self.new_steps[:done] if step in self.old_steps]


def judgement(tests: dict[str, Test], runs: dict[str, Run], old: App, new: App) -> dict[str, object]:
    actions = {"kept": 0, "attainable": 0, "total": 0}
    used: dict[str, set[int]] = {"kept": set(), "attainable": set(), "total": set()}
    for name, test in tests.items():
        done = progress(runs.get(name, Run()), test.new_steps)
        without_repair = len(test.kept(progress(test.unrepaired, test.new_steps)))
        actions["kept"] += max(0, len(test.kept(done)) - without_repair)
        actions["attainable"] += len(test.kept(len(test.new_steps))) - without_repair
        actions["total"] += len(test.old_steps) - without_repair
        for key, route in (("kept", test.new_steps[:done]), ("attainable", test.new_steps), ("total", test.old_steps)):
            used[key].update(control for _, control in route)
    connections = {control for control in used["total"] if f'control="{control}"' in new.screens[new.homes[control]]}
    screens = {old.leads[control] for control in used["total"]} & set(new.leads)
    return {
        "tests": {name: test.judge(runs.get(name, Run(message="the test is gone"))) for name, test in tests.items()},
        "actions": actions,
        "screens": share(screens, {key: {new.leads[control] for control in used[key]} for key in used}),
        "connections": share(connections, used),
    }


def share(shared: set[int], covered: dict[str, set[int]]) -> dict[str, int]:
    return {key: len(shared & covered[key]) for key in ("kept", "attainable")} | {"total": len(shared)}


def steps(route: dict) -> list[Step]:
    return list(zip(route["intents"], route["controls"], strict=True))


def progress(run: Run, route: list[Step]) -> int:
    """How many of the route's actions the run makes before it stops or strays."""
    pairs = list(zip(run.actions, route, strict=False))
    return next((nth for nth, (action, step) in enumerate(pairs) if action[0] != step[1]), len(pairs))


class Watcher:
    """A Robot listener that gives each test a fresh phone and notes what the test does."""

    def __init__(self, app: App) -> None:
        self.app = app
        self.runs: dict[str, Run] = {}

    def start_test(self, test: running.TestCase, _: result.TestCase) -> None:
        self.phone = Phone(self.app, self.runs.setdefault(test.name, Run()))

    def end_library_keyword(self, _: running.Keyword, __: running.LibraryKeyword, call: result.Keyword) -> None:
        if call.passed and call.name == "Element Text Should Be":
            self.phone.run.checks.append((call.name, *call.args[1:], self.phone.last_found))
        elif call.passed and call.name in ("Page Should Contain Text", "Wait Until Page Contains"):
            self.phone.run.checks.append((call.name, *call.args))

    def end_test(self, _: running.TestCase, outcome: result.TestCase) -> None:
        self.phone.run.passed, self.phone.run.message = outcome.passed, outcome.message


def play(suite: Path, app: App) -> dict[str, Run]:
    watcher, library = Watcher(app), AppiumLibrary.AppiumLibrary
    wait = library._wait_until_no_error
    with (
        mock.patch("appium.webdriver.Remote", lambda **_: watcher.phone),
        # Nothing changes on this phone while a test waits, and it has no screenshots.
        mock.patch.object(library, "_wait_until_no_error", lambda self, _, *rest: wait(self, -1, *rest)),
        mock.patch.object(library, "_run_on_failure", lambda _: None),
    ):
        TestSuite.from_file_system(suite).run(output=None, log=None, listener=watcher, stdout=io.StringIO())
    return watcher.runs


if __name__ == "__main__":
    main()
