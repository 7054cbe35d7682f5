"""Games as graphs."""

import rulespec
from rulespec.drawing.graph import rewrites


def test_each_step_names_its_rules_and_rewritten_edges():
    game = rulespec.find(rulespec.load_variant("classic", players=2), "captures").game
    last = list(rewrites(game))[-1]
    assert "capture" in last.rules
    assert [target for _, _, target in last.added if target.startswith("yard")] in (
        ["yard_A"],
        ["yard_B"],
    )
    assert {source for source, _, _ in last.removed} == {source for source, _, _ in last.added}
    assert 'A4 -> field0 [label="at"' in rulespec.draw("classic", form="dot")
