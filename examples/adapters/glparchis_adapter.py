"""glParchis, whose turn loop is in its game window. That runs here with no screen.

pip install --no-deps glparchis
rulespec conform glparchis.toml -- python glparchis_adapter.py
"""

import json
import sys
from importlib import import_module
from types import ModuleType


class Blank:
    """Stands in for whatever draws, sounds or is ticked."""

    def __init__(self, *_, **__):
        pass

    def __call__(self, *given, **_):
        return given[0] if given and callable(given[0]) else self  # it may decorate a method

    def __getattr__(self, _):
        return self

    def __bool__(self):
        return False

    def __eq__(self, other):  # the window compares with `== False`
        return other is False


class Widget:
    def __init__(self, *_, **__):
        pass

    def tr(self, text):
        return text


QT = [f"PyQt6{part}" for part in ("", ".QtCore", ".QtGui", ".QtMultimedia", ".QtWidgets")]
for name in [*QT, "colorama", "OpenGL", "OpenGL.GL", "OpenGL.GLU", "glparchis.ui.wdgUserPanel"]:
    sys.modules[name] = module = ModuleType(name)
    module.QObject = module.QWidget = Widget
    module.__getattr__ = lambda _: Blank()
sys.modules["glparchis.ui.Ui_wdgGame"] = module = ModuleType("layout")
module.Ui_wdgGame = type("Layout", (), {"__getattr__": lambda *_: Blank()})

ANSWERS, sys.stdout = sys.stdout, sys.stderr  # it prints as it plays
library = import_module("glparchis.libglparchis")


class Button(Blank):
    is_on = False

    def setEnabled(self, is_on):
        self.is_on = is_on

    def isEnabled(self):
        return self.is_on


class Window(import_module("glparchis.ui.wdgGame").wdgGame):
    """It stops wherever it waits for a click, and writes no files."""

    autosave = afterWinning = panel = table_reload = __del__ = Blank()

    def __init__(self):
        self.mem, self.cmdTirarDado, self.stopthegame = library.Mem4(), Button(), False
        self.mem.frmMain, self.mem.play, self.mem.delay = Blank(), Blank(), 0


class JustCaptured:
    """A piece whose move is made, so that the window goes on from where a bonus is earned."""

    posruta = 0

    def estaAutorizadaAMover(self, *_):
        return True, 0

    def come(self, *_):
        return True


window = Window()
mem, players = window.mem, window.mem.jugadores
for player in players.arr:
    player.log = Blank()


def set_up(position):
    for square in mem.casillas.arr:
        square.buzon = [None] * square.maxfichas
    rows = zip(players.arr, position["pieces"], strict=True)
    places = [pair for player, row in rows for pair in zip(player.fichas.arr, row, strict=True)]
    # It evicts the piece that came last, which a position does not tell. We let it be the one
    # that has come least far, as `parchis` assumes.
    for piece, place in sorted(places, key=lambda pair: -pair[1]):
        piece.mover(place, controllastficha=False, startgame=True)
    players.actual = player = players.arr[position["turn"]]
    rolled = [6] * position["sixes"] or [1] * bool(position["bonus"])
    player.tiradaturno, player.tiradahistorica = library.TiradaTurno(), library.TiradaHistorica()
    player.tiradaturno.arr = [library.Tirada(player, face) for face in rolled]
    player.movimientos_acumulados = position["bonus"] or None
    moved = [piece for piece in player.fichas.arr if 0 < piece.posruta == position["last_moved"]]
    player.LastFichaMovida = moved[0] if moved else None
    window.cmdTirarDado.setEnabled(False)


def click(piece):
    mem.selFicha = piece
    window.after_ficha_click()


def begin(position, roll):
    """Plays on until the window waits."""
    set_up(position)
    if position["bonus"]:
        click(JustCaptured())
    else:
        mem.dado.fake = [roll]
        window.on_cmdTirarDado_clicked()


def reached():
    player = players.actual
    rows = [[piece.posruta for piece in other.fichas.arr] for other in players.arr]
    now = {"pieces": rows, "turn": players.arr.index(player)}
    if player.HaGanado():
        return now | {"winner": now["turn"]}
    sixes = sum(throw.valor == 6 for throw in player.tiradaturno.arr)
    sixes *= player.tiradaturno.ultimoEsSeis()
    last, bonus = player.LastFichaMovida, player.movimientos_acumulados or 0
    last_moved = last.posruta if sixes and last and not last.casilla().rampallegada else 0
    again = int(bool(bonus and sixes))
    return now | {"sixes": sixes, "last_moved": last_moved, "bonus": bonus, "again": again}


def move_of(position, number):
    turn, after = position["turn"], reached()
    if number is None:
        return {"from": None, "to": None, "next": after}
    ends = position["pieces"][turn][number], after["pieces"][turn][number]
    return {"from": ends[0], "to": ends[1], "next": after}


def moves(position, roll):
    set_up(position)
    if players.alguienHaGanado():
        return []
    begin(position, roll)
    own = players.arr[position["turn"]].fichas
    if window.cmdTirarDado.isEnabled():  # it has passed, or a third six has sent a piece back
        before = position["pieces"][position["turn"]]
        recalled = [piece.number for piece in own.arr if piece.posruta != before[piece.number]]
        return [move_of(position, number) for number in recalled or [None]]
    found = []
    for piece in own.fichasAutorizadasAMover().arr:
        begin(position, roll)
        click(piece)
        found.append(move_of(position, piece.number))
    return found


for line in sys.stdin:
    try:
        request = json.loads(line)
        answer = {"moves": moves(request["position"], request["roll"])}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), file=ANSWERS, flush=True)
