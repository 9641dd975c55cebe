"""Writes random programs, and runs each both compiled and interpreted.

The grammar below has a line for each construct that compiles, and whatever is added to the language joins it.
In a template, `{int}` is a new expression of that sort, `{=int}` a name of that sort which has a value, and
`{new int}` a name that the rest of the template, and whatever follows a statement, may use.

    python tests/compiler/programs.py 0 20000            # all of the language
    python tests/compiler/programs.py 0 500 --scalars    # without collections, which older compilers can try too
"""

import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from rulewright import RulewrightError, Variant, simulate
from rulewright.compiler import FaultError, Routine
from rulewright.engine.errors import CompileError, PlayError
from rulewright.engine.files import load_file

HERE = Path(__file__).parent

ATOMS = {
    "int": "0; 1; 2; 3; 7; -1; -5; a; b; a; b; game.count; game.dice.roll(6); game.gauge.level",
    "bool": "True; False; game.flag; (a < b)",
    "float": "0.5; -1.25; 3.0; 0.1; game.share; (a / 4)",
    "maybe": "None; game.maybe; a",
    "enum": "Colour.RED; Colour.BLUE; game.colour",
    "record": "Point(1); Shift(1, 2); game.point; Point(a, b); Shift(b, a); (a, 2)",
    "items": "range(3); PRIMES; (a, b); game.cells; game.stack; range(a % 4)",
}
SCALARS = {
    "int": """({int} + {int}); ({int} - {int}); ({int} * {int}); ({int} // ({int} or 3)); ({int} % ({int} or -4));
        ({int} // 3); ({int} % 6); ({int} % 8); ({int} // -2); ({int} & {int}); ({int} | {int}); ({int} ^ {int});
        ({int} << {int} % 5); ({int} >> {int} % 70); ({int} ** ({int} % 3)); (-{int}); (~{int}); (+{bool});
        ({int} * 2**59 // 2**57); ({int} + {bool}); abs({int}); min({int}, {int}); max({int}, {int}, {int});
        ({int} if {test} else {int}); ({int} or {int}); ({int} and {int}); ({=int} := {int}); tick(game, {int});
        divmod({int}, 5)[{int} % 2]; int({float}); round({float}); math.floor({number}); math.ceil({float});
        ({int}).bit_count(); ({int}).bit_length(); sum({items}); sum({items}, {int}); max({items}, default={int});
        min({items}, key=lambda k: k * {=int} % 5, default=0); next(({int} for {new int} in {items} if {test}), b);
        PRIMES[{int} % 20 - 10]; len(ROWS[{int} % 4]); ({int}, {int}, {int})[{int} % 3]; game.cells[{int} % 4];
        {record}[0]; PLACES[{int} % 5].far; {enum}.value; {enum}.warmth; ({maybe} or 0); int({number});
        (Odd.ONE + {int}); ({int} + (Odd.ONE, Odd.THREE)[{int} % 2]); (-Odd({int} % 2 * 2 + 1)); halved({int});
        spread({int}, {int}, scale={int}); spread(*{record}); (TIN, LEAD)[{int} % 2].weight; len(game.stack);
        sum((TIN, LEAD)[{int} % 2].alloys); game.nodes[{int} % 3].weight; game.stack.count({int});
        game.blank((Animal, Bird)[{int} % 2]).legs; len(range({int}, {int}, {int} or 1)); game.dice.choice(PRIMES)""",
    "bool": """({number} < {number}); ({number} >= {number}); ({int} <= {int} < {int}); ({any} == {any});
        ({any} != {any}); (not {any}); ({maybe} is None); ({int} in {items}); ({any} in ({any}, {any}));
        ({record} < {record}); ({record} >= {record}); ({enum} is {enum}); bool({any}); ({bool} & {bool});
        ({bool} ^ {bool}); isinstance({any}, int); isinstance({any}, (float, bool)); isinstance({any}, Point | Coin);
        (type({number}) is int); ({number} is True); any({test} for {new int} in {items}); all({items});
        ({int} in game.gauge); ({int} * 2**52 + 1 > {int} * 2.0**52); (Odd.ONE < {int}); ({int} > Odd.THREE);
        (game.nodes[{int} % 3] is game.nodes[1].next); ({int} in range({int}, {int}))""",
    "float": """({float} + {number}); ({number} - {float}); ({float} * {number}); ({number} / ({number} or 2));
        ({float} // ({number} or 0.3)); ({number} % ({float} or -1.5)); (-{float}); abs({float}); float({number});
        math.sqrt(abs({number})); (abs({float}) ** 0.5); math.log(1 + abs({number})); math.sin({number});
        (2 ** -({int} % 3 + 1.0)); ({int} % 5 + 1) ** -1; (sum({float} for {new int} in {items}) + 0.0)""",
    "number": """{int}; {float}; {bool}; {int}; ({number} if {test} else {number}); max({number}, {number});
        ({number} + {number}); ({number} or {number}); (Coin.NICKEL, Coin.NONE)[{int} % 2]; abs({number});
        game.blank((Animal, Bird)[{int} % 2]).noise({int})""",
    "maybe": "({int} if {test} else None); ({maybe} or {maybe}); ({maybe} and {int}); min({items}, default=None)",
    "enum": "Colour({int} % 3 + 1); {enum}.after({int}); ({enum} if {test} else {enum})",
    "record": """Point({int}, y={int}); Shift({int}, {int}); ({record} if {test} else {record}); PLACES[{int} % 5];
        (Shift(1, 1) + {record}); game.point._replace(x={int}); ({int}, {int}); divmod({int}, 3)""",
    "any": """{number}; {maybe}; {enum}; {record}; {int}; ({any} if {test} else {any}); ({any} or {any});
        ({any} and {any})""",
    "test": "{bool}; {bool}; {any}; ({test} and {test}); ({test} or {test}); (not {test}); game.gauge",
    "items": """range({int} % 5); range({int} % 9, {int} % 9, {int} % 2 * 4 - 3); ROWS[{int} % 4]; evens(game, {int});
        ({int} for {new int} in {items} if {test}); ({int} for {new int} in {items} for {new int} in range(2));
        reversed(game.stack); reversed(range({int} % 4)); ({int}, {int}, {int})""",
    "pairs": "enumerate({items}); enumerate({items}, b); zip(game.cells, range({int} % 6)); zip(PRIMES, game.stack)",
}
SIMPLE = """note(game, {any}); note(game, {any}); note(game, {number}); {new int} = {int}; {new int} = {int};
    {new any} = {any}; {new number} = {number}; {new maybe} = {maybe}; {new record} = {record}; {new enum} = {enum};
    {=int} = {int}; {=int} += {int}; {=int} //= 2; {=any} = {any}; {=number} += {number}; {=maybe} = {maybe};
    {=record} = {record}; {=int}, {=int} = {int}, {int}; {new int}, {new int} = {record}; game.count = {int} % 100;
    game.flag = {bool}; game.share = {number} % 9; game.maybe = {maybe}; game.colour = {enum}; game.point = {record};
    game.cells[{int} % 4] += {int} % 9; game.gauge.level += {int}; game.stack.append({int} % 10); assert {test} or a;
    game.stack.sort(reverse={bool}); game.stack and game.stack.pop({int} % len(game.stack));
    game.nodes[{int} % 3].next = game.nodes[{int} % 3] if {test} else None; game.nodes[{int} % 3].weight = {int}"""
COMPOUND = """if {test}:{block}; if {test}:{block}else:{block}; if {test}:{block}elif {test}:{block}else:{block};
    for {new int} in {items}:{loop}; for {=int} in {items}:{loop}else:{block};
    for {new int}, {new int} in {pairs}:{loop}; while {test} and game.dice.below(4):{loop}else:{block};
    while True:{loop ending}; while True:{loop ending}; if {=maybe} is not None:{block};
    if isinstance({=any}, int):{block}else:{block};
    match {any}:{case 1 | 2}{case None}{case Colour.RED if {test}}{case _};
    match {enum}, {bool}:{case (Colour.RED | Colour.GREEN, True)}{case (_, False)}"""

MORE_ATOMS = {
    "list": "[]; [a, b]; [3, 1, 2]; list(COSTS); list(game.hand)",
    "set": "set(); {{a, 1}}; set(game.used)",
    "dict": "{{}}; {{a: 1, 2: b}}; dict(game.stock.items())",
    "text": '"tin"; "silk"; game.word',
    "card": 'Card(a); Card(1, "salt"); game.card',
    "items": "COSTS; game.hand; game.used",
}
MORE = {
    "int": """len({bag}); ({list} or [0])[-1]; {list}.count({int}); [*{items}, 4].index(4); {dict}.get({int}, {int});
        Counter({items})[{int}]; PRICES.get({text}, -1); len({text}); {card}.worth; COSTS[{int} % 5];
        len(GRAPH[{int} % 4]); (lambda k, j={int}: k * j + {=int})({int}); max({list}, key={=list}.count, default=0);
        spread(0, *{list}[:4]); "stil".find({text}[:1]); math.prod(k % 3 + 1 for k in {list}); math.gcd({int}, {int});
        math.comb({int} % 9, {int} % 4); game.stock.get({int}, 0); sum(map(sum, game.piles))""",
    "bool": """({list} == {list}); ({list} < {list}); ({tuple} >= {tuple}); ({set} <= {set}); ({set} > game.used);
        ({set} == {set}); ({dict} == {dict}); ({any} in {bag}); ({int} in LUCKY); ({text} == {text}); bool({bag});
        ({text} < {text}); ({text} in PRICES); ({card} < {card}); ({card} != {card}); ({=list} is {=list});
        ({list} == game.hand); {set}.isdisjoint({items}); {text}.startswith("s"); ({int} in {{1, 2, {int}}});
        (Counter({items}) == Counter({items})); ({bag} == {bag}); ({int} in game.stock)""",
    "list": """[{int}, *{items}]; [{int} for {new int} in {items} if {test}]; ({list} + {list}); ({list} * ({int} % 3));
        {list}[{maybe}:{maybe}]; {list}[::{int} % 5 - 2 or 1]; sorted({items}); ({list} or {list}); list({items});
        sorted({items}, key=lambda k: k % 3, reverse={bool}); grow({list}, {int}); game.hand[{int}:]; COSTS[:{int}];
        ({list} + game.hand); (game.hand + {list}); game.dice.sample({list} + [1], 1); {=list}; {=list}.copy();
        sorted(k * {int} % 17 for k in range(40)); [*GRAPH[{int} % 4]]""",
    "tuple": """tuple({items}); (*{items}, {int}); ({tuple} + {tuple}); {tuple}[1:]; ROWS[{int} % 4];
        (({int},) * ({int} % 3))""",
    "set": """set({items}); {{{int} for {new int} in {items}}}; ({set} | {set}); ({set} & {set}); ({set} - LUCKY);
        ({set} ^ game.used); (game.used - {set}); {set}.union({items}); {=set}""",
    "dict": """{{{int}: {int} for {new int} in {items}}}; dict({pairs}); dict.fromkeys({items}, {int});
        ({dict} | {dict});
        {{**{dict}, {int}: {int}}}; dict(Counter({items})); dict(Counter({items}) - Counter({items}));
        dict(+Counter({dict})); {=dict}""",
    "text": 'WORDS[{int} % 4]; ({text} or {text}); max({text}, {text}); {card}.suit; "tin"[{int} % 3]',
    "card": "Card({int}, {text}); replace({card}, rank={int}); min({card}, {card})",
    "bag": "{list}; {tuple}; {set}; {dict}; [{any}, {any}]; ({list} if {test} else {tuple})",
    "shown": """{bag}; {text}; {card}; [{list}, {list}]; Counter({items}).most_common({maybe});
        sorted([{card}, {card}]);
        list(itertools.combinations({list}[:4], 2)); list(itertools.permutations({list}[:3])); list({pairs});
        list(itertools.product({list}[:2], {tuple}[:2])); list(itertools.combinations({list}[:5], {int} % 4));
        list(zip(*[{list}, {list}])); {{({int} % 2, {text}) for {new int} in {items}}}; {{{maybe}, {maybe}}};
        [list(pile) for pile in game.piles]; {{{enum}: {text}, {enum}: {text}}}; {{{card}, {card}}};
        list(itertools.product(range(2), repeat={int} % 3)); frozenset({items}); deque({items});
        rotated(deque({items}), {int})""",
    "items": """{list}[:]; {tuple}; {set}; {dict}; {dict}.values(); map(lambda k: k + {=int}, {items});
        doubled({items});
        filter(None, {items}); itertools.chain({items}, {items}); reversed({list}); GRAPH[{int} % 4];
        map(max, {list}, {items}); itertools.accumulate({items}); game.stock.values(); iter({list}[:6])""",
    "pairs": """{dict}.items(); zip({items}, {list}); zip({list}, {items}); itertools.pairwise({items});
        game.stock.items(); zip({list}, itertools.cycle({items})); zip({list}, itertools.count({int}))""",
}
MORE_SIMPLE = """show(game, {shown}); show(game, {shown}); show(game, {shown}); {new list} = {list};
        {new list} = {list};
    {new set} = {set}; {new dict} = {dict}; {new text} = {text}; {=text} = {text}; {=list} = {list};
    len({=list}) < 9 and {=list}.insert({int}, {int}); {=list}.append({int}) if a > 7 else 0; {=list} += {list}[:2];
    {=list}[{maybe}:{maybe}] = {list}[:2]; del {=list}[{int}::2]; {=list}.sort(key=abs); {=list}.reverse();
    {=list} += game.cells; game.dice.shuffle({=list}); {=set}.add({int} % 20); {=set}.discard({int}); {=set} ^= {set};
    {=set} |= game.used; {=dict}[{int} % 5] = {int}; note(game, {=dict}.pop({int}, None)); {=dict}.update({dict});
    note(game, {=dict}.setdefault({int} % 5, {int})); {new int}, *{new list} = [{int}, *{items}];
    *{new list}, {new int} = {int}, {int}; game.hand = {list}[:9]; game.hand += [{int}]; game.hand[1:3] = {list}[:2];
    game.used = {{k % 30 for k in {items}}}; game.used.add({int} % 30); game.used -= {set};
    game.used.update(k % 9 for k in {items} if len(game.used) < 4); game.word = {text};
    game.stock[{int} % 5] = {int}; game.stock = {{k % 9: 1 for k in {items}}}; game.stock.pop({int}, 0);
    game.card = {card}; game.piles = [{list}[:5], {list}[:5]]; game.piles.reverse(); game.cells = ({list} + COSTS)[:4];
    game.piles and game.piles[0].append({int}); game.hand, game.stack = game.stack, game.hand[:30];
    game.dice.shuffle(game.hand); game.hand.sort(key=lambda k: -k % 4); game.piles and game.piles.pop()"""
MORE_COMPOUND = """match {list}:{case []}{case [first_, *_] if first_ > 1}{case [_, _]};
    match {any}:{case Point(x=0)}{case Shift(1, _) | bool()}{case (int(), second_) if second_}{case float()};
    match {text}:{case "tin" | "salt"}{case _}; {nested}; {recursive}; {grouping}"""


def _split(templates):
    return [" ".join(each.split()) for each in templates.split(";")]


def _merged(*tables):
    sorts = {sort for table in tables for sort in table}
    return {sort: [each for table in tables if sort in table for each in _split(table[sort])] for sort in sorts}


class Writer:
    def __init__(self, seed, *, scalars=False):
        self.random, self.names, self.in_loop, self.in_comprehension = random.Random(seed), {}, False, 0
        self.atoms, self.forms = _merged(ATOMS, *[MORE_ATOMS][scalars:]), _merged(SCALARS, *[MORE][scalars:])
        self.simple = _split(SIMPLE) + _split(MORE_SIMPLE) * (not scalars)
        self.compound = _split(COMPOUND) + _split(MORE_COMPOUND) * (not scalars)
        self.note, self.made = "note" if scalars else "show", 0

    def expression(self, sort, depth):
        named = [name for name, its in self.names.items() if its == sort]
        if sort in self.atoms and (depth <= 0 or self.random.random() < 0.25):
            return self.random.choice(named) if named and self.random.random() < 0.7 else self._atom(sort)
        forms = self.forms[sort] if depth > 0 else self.forms[sort][:2]
        while True:
            template, outer = self.random.choice(forms), dict(self.names)
            if self._can_fill(template) and not (":=" in template and self.in_comprehension):
                nests = " for " in template or "lambda" in template
                self.in_comprehension += nests
                text = self._fill(template, depth - 1, 0, loop_names_first=True)
                self.names, self.in_comprehension = outer, self.in_comprehension - nests
                return text

    def _atom(self, sort):
        return self.random.choice(self.atoms[sort]).replace("{{", "{").replace("}}", "}")

    def _can_fill(self, template):
        return all(sort in self.names.values() for sort in re.findall(r"\{=(\w+)", template))

    def _fill(self, template, depth, indent, *, loop_names_first=False):
        template = re.sub(r"\{\{", "<<<", template)
        holes = list(re.finditer(r"\{((?:[^{}]|\{\w+\})+)\}", template))
        texts, fresh = {}, {}
        # What a comprehension walks cannot use its names, and all else in it can.
        early = [hole for hole in holes if hole[1].startswith("new ") or (loop_names_first and hole[1] == "items")]
        for hole in early:
            if hole[1] == "items":
                texts[hole] = self.expression("items", depth)
            else:
                self.made += 1
                texts[hole], fresh[f"v{self.made}"] = f"v{self.made}", hole[1][4:]
        for hole in holes:
            if loop_names_first or hole[1].startswith("loop"):
                self.names |= fresh
            if hole not in texts:
                texts[hole] = self._hole(hole[1], depth, indent)
        if "{loop" in template:
            self.names = {name: sort for name, sort in self.names.items() if name not in fresh}
        else:
            self.names |= fresh
        between = re.split(r"\{(?:[^{}]|\{\w+\})+\}", template)
        between = [each.replace("<<<", "{").replace("}}", "}") for each in between]
        return between[0] + "".join(texts[hole] + after for hole, after in zip(holes, between[1:], strict=True))

    def _hole(self, what, depth, indent):
        margin = "\n" + "    " * indent
        if what.startswith("="):
            return self.random.choice([name for name, sort in self.names.items() if sort == what[1:]])
        if what.startswith("case"):
            return f"{margin}    {self._fill(what, 1, 0)}:{self.block(indent + 2)}"
        if what == "block":
            return self.block(indent + 1) + margin
        if what.startswith("loop"):
            outer, self.in_loop, text = self.in_loop, False, ""
            if what == "loop ending":
                text = f"{margin}    if not game.dice.below(3):{self.block(indent + 2)}{margin}        break"
            self.in_loop = True
            text += self.block(indent + 1) + margin
            self.in_loop = outer
            return text
        if what in ("nested", "recursive", "grouping"):
            return getattr(self, f"_{what}")(indent).replace("\n|", margin)
        return self.expression(what, depth)

    def _nested(self, indent):
        shared, outer, self.made = self._hole("=int", 0, 0), (dict(self.names), self.in_loop), self.made + 1
        name, self.names, self.in_loop = f"f{self.made}", {shared: "int"}, False
        body, result = self.block(indent + 1), self.expression("int", 1)
        self.names, self.in_loop = outer
        call = f"note(game, {self.expression('int', 1)} + {name}({self.expression('int', 1)}) + {shared})"
        return f"def {name}(step):\n|    nonlocal {shared}{body}\n|    return step + {result}\n|{shared} += 1\n|{call}"

    def _recursive(self, indent):
        return (
            f"seen = [{self.expression('int', 1)} % 4]\n|def visit(at):\n|    for to in GRAPH[at]:"
            f"\n|        if to not in seen and to != {self._hole('=int', 0, 0)}:\n|            seen.append(to)"
            "\n|            visit(to)\n|visit(seen[0])\n|show(game, seen)"
        )

    def _grouping(self, indent):
        return (
            f"groups, waiting = defaultdict(list), deque({self.expression('items', 1)})\n|while waiting:"
            f"\n|    groups[{self.expression('int', 1)} % 3].append(waiting.popleft())\n|show(game, groups)"
        )

    def block(self, indent):
        outer = dict(self.names)
        lines = [self.statement(indent) for _ in range(self.random.randint(1, 2))]
        if self.random.random() < 0.3:
            lines.append(self.random.choice(["break", "continue"] * 2 * self.in_loop + ["return 5"]))
        if self.random.random() < 0.95:  # Now and then a name is used that may have no value.
            self.names = outer
        return "".join(f"\n{'    ' * indent}{line}" for line in lines)

    def statement(self, indent):
        compound = indent < 4 and self.random.random() < 0.5 / indent
        while not self._can_fill(template := self.random.choice(self.compound if compound else self.simple)):
            pass
        self.in_comprehension += (nests := " for k in " in template)
        text = self._fill(template, self.random.randint(1, 2), indent).rstrip()
        self.in_comprehension -= nests
        return text

    def body(self):
        self.names = {"total": "int"}
        lines = ["total = a", *(self.statement(1) for _ in range(self.random.randint(2, 5)))]
        lines += [f"{self.note}(game, {name})" for name in self.names]
        return "".join(f"\n    {line}" for line in [*lines, "return total"])


def source_of(seed, *, scalars=False):
    imports = "from sandbox import *\n" + "from ordinary import *\n" * (not scalars)
    return f"{imports}\n\ndef program(game, a, b):{Writer(seed, scalars=scalars).body()}\n"


def _load(folder, name, text):
    for helper in ("sandbox.py", "ordinary.py"):
        if not (folder / helper).exists():
            (folder / helper).write_text((HERE / helper).read_text())
    (folder / f"{name}.py").write_text(text)
    return load_file(folder / f"{name}.py")


def _state(game):
    spans, cells = getattr(game, "_world").catalogue.state_spans, game._world.cells  # noqa: B009
    ends = (span.start + span.fixed + span.stride * cells[span.start + span.fixed - 1] for span in spans)
    return [cells[span.start : end].tolist() for span, end in zip(spans, ends, strict=True)]


def verdict_on_function(seed, folder, *, scalars=False):
    """`refused`, `raises`, `faults` or `agrees`, or else how the two ways differ."""
    module = _load(folder, f"program_{seed}", source_of(seed, scalars=scalars))
    variant, verdicts = Variant(module.Sandbox if scalars else module.Roomy), set()
    try:
        routine = Routine(variant.catalogue, module.program, int, int)
    except RulewrightError as error:
        return f"refused: {error}"
    pair = variant.start(), variant.start()
    for a, b in ((0, 0), (1, 2), (2, 1), (-3, 5), (9, -1), (4, 4), (8, 3), (3, 12)):
        try:
            expected = module.program(pair[0], a, b)
        except Exception as error:
            expected = error
        try:
            got = routine(pair[1]._world.cells, a, b)
        except FaultError:
            verdicts.add("raises" if isinstance(expected, Exception) else "faults")
            pair = variant.start(), variant.start()
            continue
        if isinstance(expected, Exception) or got != expected or _state(pair[0]) != _state(pair[1]):
            return f"DIFFERS for {a}, {b}: Python gives {expected!r}, and compiled code {got!r}"
        verdicts.add("agrees")
    return next(each for each in ("faults", "agrees", "raises") if each in verdicts)


BOT = """from sandbox import *
from rulewright import Bot

class Duel(Game[int]):
    menu_size = 3
    pot: int

    def apply(self, action):
        self.pot = (self.pot * 3 + action + self.dice.roll(4)) % 1009
        self.end_turn()
        if self.turns > 9:
            self.win(self.pot % 2)

class Mind(Bot):
    count = 0
    trace: int
    memory: List[int] = size(40)

    def prepare(self):
        self.maybe, self.share, self.flag, self.colour = None, 1, False, Colour.RED

    def choose(self, view):
        game, a, b = self, view.pot % 13 - 3, view.turns
        self.think(a, b)
        return (note(game, self.share) > 2) + (self.trace % 2 if self.maybe else 0)

    def think(game, a, b):{}
"""


def verdict_on_bot(seed, folder):
    """A bot that keeps attributes of changing types plays whole games."""
    writer = Writer(seed, scalars=True)
    beyond = re.compile(r"game\.(gauge|cells|nodes|point|blank|stack\.sort)")
    for table in (writer.atoms, writer.forms):
        table.update({sort: [each for each in forms if not beyond.search(each)] for sort, forms in table.items()})
    writer.simple = [each for each in writer.simple if not beyond.search(each)]
    body = writer.body().replace("game.stack", "game.memory").replace("\n", "\n    ")
    module = _load(folder, f"bot_{seed}", BOT.format(body))
    return _verdict_on_games(module.Duel, module.Mind, seed)


QUESTIONS = """game.ask(({int}) % 2, range(3)); game.ask(0, [({int}) % 5, 7]); sum(game.ask_all([range(2), (3, 4)]));
    (game.ask(1, (2, 5), optional=True) or 0); game.ask(0, (Colour.RED, Colour.BLUE), f"After {{a}}?").value"""
ASKING = """from sandbox import *
from ordinary import *
from rulewright import measure

class Asking(Roomy):
    seats = 2

    def apply(self, action):
        note(self, program(self, action + self.ask(1, range(2)), self.turns))
        self.end_turn()
        if self.turns > 2:
            self.win(self.trace % 2)

    @measure
    def traced(self):
        return self.trace

def program(game, a, b):{}
"""


def verdict_on_questions(seed, folder):
    """A rule is suspended in the midst of expressions, loops and generators, with its locals alive."""
    writer = Writer(seed)
    writer.forms["int"] += _split(QUESTIONS) * (len(writer.forms["int"]) // 12)
    writer.atoms["int"] += ["game.ask(1, range(3))"] * 2
    return _verdict_on_games(_load(folder, f"asking_{seed}", ASKING.format(writer.body())).Asking, "random", seed)


def _verdict_on_games(game, players, seed):
    def play(interpreted):
        try:
            result = simulate(game, players=players, games=12, seed=seed, jobs=1, interpreted=interpreted)
        except CompileError as error:
            return f"refused: {error}"
        except RulewrightError as error:
            return f"{'raises' if isinstance(error, PlayError) else 'DIFFERS'}: {str(error).splitlines()[-1]}"
        return result.outcomes, result.measures

    expected, got = play(True), play(False)
    if isinstance(got, str) and got.startswith("refused"):
        return got
    if isinstance(expected, str) and isinstance(got, str) and got.startswith("raises") and "compiled" not in got:
        return "raises"
    return "agrees" if expected == got else f"DIFFERS: Python gives {expected}, and compiled code {got}"


def verdict_on(seed, folder, *, scalars=False):
    whole_games = {} if scalars else {49: verdict_on_bot, 149: verdict_on_bot, 199: verdict_on_questions}
    if seed % 200 in whole_games:
        return whole_games[seed % 200](seed, folder)
    return verdict_on_function(seed, folder, scalars=scalars)


def main(first, end, *flags):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(int(first), int(end)):
            verdict = verdict_on(seed, Path(folder), scalars=bool(flags))
            counts[re.match(r"\w+", verdict)[0]] += 1
            if verdict not in ("agrees", "raises"):
                print(seed, verdict, flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
