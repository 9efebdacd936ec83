"""The games in tests/cases, whose verdicts were worked out without rulecheck."""

import tomllib

import pytest
from support import CASES

CHECKS = tomllib.loads((CASES / "expected.toml").read_text(encoding="utf-8"))["check"]


def title(case):
    return "-".join([case["file"], *case.get("args", "").split()[1::2], *case["tag"].split()])


@pytest.mark.slow
@pytest.mark.parametrize("case", CHECKS, ids=title)
def test_check_gives_the_known_verdicts(case, cli, replay):
    assert_known_verdicts(case, CASES, cli, replay)


def assert_known_verdicts(case, folder, cli, replay):
    run = cli("check", folder / case["file"], *case.get("args", "").split(), "--json")
    results = run.json.get("results", [])
    statuses = {}
    for result in results:
        statuses.setdefault(result["check"], set()).add(result["status"])

    wanted = {name: {status} for status in ("proved", "violated") for name in case.get(status, [])}
    assert {name: statuses[name] for name in wanted} == wanted
    assert [name for name in case.get("never_proved", []) if "proved" in statuses[name]] == []
    assert [name for name in case.get("never_violated", []) if "violated" in statuses[name]] == []

    violations = [result for result in results if result["status"] == "violated"]
    assert set(case.get("found", [])) <= {result["check"] for result in violations}
    for name, configurations in case.get("violated_in", {}).items():
        assert [result["config"] for result in violations if result["check"] == name] == configurations
    for name, steps in case.get("steps", {}).items():
        assert [len(result["trace"]) for result in violations if result["check"] == name] == [steps]
    for result in violations:
        if result["trace"]:
            assert result["check"] in replay(result)["violated"]

    codes = case.get("exit", 0)
    assert run.code in (codes if isinstance(codes, list) else [codes])
