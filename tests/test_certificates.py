"""`check --certificates`: cvc5, which shares no code with Z3, accepts the proofs and rejects altered ones."""

import re
from pathlib import Path

import cvc5
import pytest
from support import CASES, SPEC, by_check

TREASURY = CASES / "proofs" / "treasury.rules"


def answers(script):
    """What cvc5 says to each `check-sat`."""
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "certificate")
    said = []
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager()).split()
    return said


@pytest.fixture
def certify(cli):
    def run(game, *flags):
        results = cli("check", game, "--defaults", "--json", "--certificates", "out", *flags).json["results"]
        files = Path("out", Path(game).stem, "1").iterdir()
        return by_check(results), {file.stem: file.read_text(encoding="utf-8") for file in files}

    return run


@pytest.mark.slow
@pytest.mark.parametrize("game", [TREASURY, SPEC / "elemasters"], ids=["treasury", "elemasters"])
def test_cvc5_accepts_every_certificate(game, certify):
    results, scripts = certify(game)
    by_induction = {name for name, result in results.items() if result["method"] == "induction"}
    assert by_induction - {name.split("-")[0] for name in scripts} <= {"trap", "endless", "runaway"}
    assert sum(script.count("\n(check-sat)") for script in scripts.values()) > 0
    for name, script in scripts.items():
        assert answers(script) == ["unsat"] * script.count("\n(check-sat)"), name


@pytest.mark.slow
def test_cvc5_rejects_a_tampered_certificate(certify):
    script = certify(TREASURY)[1]["one_majority"]
    assert set(answers(script)) == {"unsat"}
    assert "sat" in answers(script.replace("2500", "2400").replace("2501", "2401"))
    # The invariants that a part assumes are its last assertions.
    assert "sat" in answers(re.sub(r"\(assert .*\n(?=\(check-sat\))", "", script))


@pytest.mark.slow
def test_a_remembered_check_still_writes_its_certificates(cli, certify):
    cli("check", TREASURY, "--defaults")
    scripts = certify(TREASURY)[1]
    Path("out/treasury/1/one_majority.smt2").unlink()
    assert certify(TREASURY)[1] == scripts


@pytest.mark.slow
def test_a_false_claim_has_no_certificate(certify):
    text = TREASURY.read_text(encoding="utf-8") + "\nalways thrifty: bank > 4950\n"
    Path("false.rules").write_text(text, encoding="utf-8")
    results, scripts = certify("false.rules")
    assert results["thrifty"]["status"] == "violated"
    assert ("thrifty" in scripts, "one_majority" in scripts) == (False, True)
