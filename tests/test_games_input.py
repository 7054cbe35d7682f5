"""A bad value of an option of docs/games.md gets one message, which names the cause."""

import pytest

TEE = 'paths=["a1 b1 c1", "a3 b1 c3"]'
LINE = 'paths=["a b c", "b c d"]'
PAIRS = "teams=[[0,2],[1,3]]"
FOUR = "0,0,0,5/0,0,0,0/0,0,0,0/0,0,0,0"


def assert_refused(result, message):
    assert (result.exit_code, result.stdout, result.stderr.count("Error: ")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["dice=4"], "dice cannot be 4"),
        (["dice=0"], "dice cannot be 0"),
        (["dice=2", 'sum_for=["wlak"]'], "'wlak'"),
        (["again_needs=double"], "did you mean 'doubles'?"),
        (["again_needs=doubles"], "needs several dice"),
        (["doubles_play=twice"], "needs dice = 2"),
        (["dice=3", 'duties=["whole-throw"]'], "needs dice = 2"),
        (["dice=2", 'duties=["higher-die"]'], "so list that too"),
        (["dice=2", "die=[0,1]", "enter_on=[0]"], "enter_on cannot have 0"),
        (["dice=3", f"die={[*range(1, 13)]}"], "364 different rolls, and the limit is 256"),
        (["dice=2", "die={1=500,6=500}"], "the limit is 65,536"),
        (["die={1=0,6=1}"], "weights are whole numbers from 1"),
        (["die={1=1001}"], "at most 1,000"),
        (["die={a=1}"], "its keys are faces"),
        (["distances={6=0}"], "distances cannot be"),
        (["distances={x=2}"], "its keys are faces"),
        (["entry=walks"], "did you mean 'walk'?"),
        (["third_six_recalls=frnt"], "did you mean 'front'?"),
        (["teams=[[0,1],[1,2]]"], "each of the players 0 to 3 once"),
        (["teams=[[0,1,2,3]]"], "at least two sides"),
        (["teams=[0,1]"], "teams cannot be"),
        ([PAIRS, "partner_pairs=true", "partner_landing=capture"], 'partner_landing = "share"'),
        (["play_on=yes"], "expected bool"),
        (["stacks_move=together", "own_landing=illegal"], 'needs own_landing = "stack"'),
        (["stacks_move=always"], "singly, by-choice, together"),
        (["stack_size=1"], "stack_size cannot be 1"),
        (["stack_pace=half"], "full, shared"),
        (["pair_fields=none"], "all, safe, unsafe"),
        (['paths=["a b", "c"]'], "equally long"),
        (['paths=["a b a", "c d e"]'], "has 'a' twice"),
        (['paths=["a B", "c b"]'], "one field or two?"),
        ([TEE, "track=3"], "take the place of seats, spacing and track"),
        ([TEE, "players=3"], "more than seats = 2"),
        ([LINE, "safe_fields=[2]"], "use own_safe_fields"),
        ([LINE, "start_blocks=true"], "at the same progress"),
        ([LINE, "coordinates=cells"], "names like c2"),
        ([TEE, "coordinates={a1=[0,0]}"], "no point for the field 'b1'"),
        ([TEE, "coordinates=cells", 'goal_coordinates=["a4"]'], "6 points for each of 2 seats"),
        (["coordinates=cells"], "a ring draws itself"),
        (["bypassed=[1]"], "from 2 to 51"),
        (["bypassed=[53]"], "from 2 to 51"),
        (['offer={x={when="true", to="1", pieces="roll +"}}'], "`pieces` of x in [offer]"),
        (['counters={x={per="turn", max=1, next="1"}}'], "game, player, throw"),
        (['counters={x={per="throw", max=3, start=2, next="1"}}'], "takes no `start`"),
    ],
)
def test_options(run, settings, message):
    flags = [part for setting in settings for part in ("--set", setting)]
    assert_refused(run("show", "got-angry", *flags), message)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([FOUR, "3"], "a roll is 2 faces"),
        ([FOUR, "1,2,3"], "a roll is 2 faces"),
        ([FOUR, "3,7"], "no face 7"),
        ([FOUR, "3,,4"], "like 3,5"),
        ([f"{FOUR} pending=7"], "pending"),
        ([f"{FOUR} pending=1,2"], "at most one die"),
        ([f"{FOUR} pending=3", "4"], "the dice left to play are 3, not 4"),
        ([FOUR.replace("0,0,0,5", "57,57,57,57"), "--set", "play_on=true"], "A has finished"),
    ],
)
def test_positions_and_rolls(run, args, message):
    assert_refused(run("moves", "nigerian-ludo", *args), message)
