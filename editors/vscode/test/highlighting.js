// Runs the TextMate grammar on the engine that VS Code uses.

const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const wasm = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma),
  loadGrammar: async () => require(path.join(__dirname, "..", "syntaxes", "rules.tmLanguage.json")),
}).loadGrammar("source.rules");

async function scoped(text, scope) {
  const words = [];
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = (await grammar).tokenizeLine(line, stack);
    const found = tokens.filter((token) => token.scopes.at(-1).startsWith(scope));
    words.push(...found.map((token) => line.slice(token.startIndex, token.endIndex)));
    stack = ruleStack;
  }
  return words.join(" ");
}

for (const [line, scope, expected] of [
  ["score p = score(p) + to", "keyword.control", "score"],
  ['define reads(c: T) reads "{c} is {{fine}}" = reads', "keyword.control", "define reads"],
  ['define reads(c: T) reads "{c} is {{fine}}" = reads', "variable.other", "{c}"],
  ["state unlisted: bool = unlisted unlisted", "keyword.control", "state unlisted"],
  ['display art: title title, corner hidden, art "a, foot {b}"', "keyword.control", "display title corner art"],
  ['display Part:\n    title: "Body"', "keyword.control", "display"],
  ["    score[p] += hidden", "keyword.control", ""],
  ["state hidden[Player]: 0..3 hidden = 0", "keyword.control", "state hidden"],
  ["    move from from from to to", "keyword.control", "move from to"],
  ["    draw from deck under pile as as", "keyword.control", "draw from under as"],
  ["zone of of Card ordered holds 3 seen by owner", "keyword.control", "zone of ordered holds seen by owner"],
  ["    add chooses add in pool where add", "keyword.control", "chooses in where"],
  ["assumed pattern on on Cell turned mirrored:", "keyword.control", "assumed pattern on turned mirrored"],
  ["    win best(p for p in Player by owner)", "keyword.control", "win for in by"],
  ["rule turn(turn: Player) -> bool as turn:", "keyword.control", "rule as turn"],
  ["    draw from deck to pile as turn", "keyword.control", "draw from to as"],
  ["expect stuck in turn when long:", "keyword.control", "expect in when"],
  ["grid Cell: hexagon 4", "keyword.control", "grid hexagon"],
  ["grid Cell: hexagon by hexagon hexagonal wrapped", "keyword.control", "grid by hexagonal wrapped"],
  ["grid Cell: 8 by 8 with diagonals wrapped sideways", "keyword.control", "grid by with diagonals wrapped sideways"],
  ['example "A" with diagonals = true:', "keyword.control", "example with"],
  ['map Town from "towns.csv" linked by owner', "keyword.control", "map from linked by"],
  ["links Gap of Cell", "entity.name.type", "Gap"],
  ["    links[p] = links(map)", "keyword.control", ""],
  ["    map secretly chooses a in Cell, b in Cell", "keyword.control", "secretly chooses in in"],
  ["team p = team(p) + others", "keyword.control", "team"],
  ["event on(card: Card) nests 4", "keyword.control", "event nests"],
  ["bonus bonus(up: field)", "keyword.control", "bonus"],
  ["zone z[Player] of C holds 4 seen by team with with: bool = has", "keyword.control", "zone of holds seen by team with"],
  ["state s[Player]: bool seen by others = others", "keyword.control", "state seen by others"],
  ["rule r(p: Player) as turn nests nests:", "keyword.control", "rule as turn nests"],
  ["    on dies(on) once while in hand[q] where once:", "keyword.control", "on once while in where"],
  ["    adds -1 to bonus(u) while in field", "keyword.control", "adds to while in"],
  ["    trigger played(p) on card if cancelled:", "keyword.control", "trigger on if cancelled"],
  ["    trigger dies(u) ordered by owner", "keyword.control", "trigger ordered by"],
  ["    if cancelled:", "keyword.control", "if"],
  ["    match match:", "keyword.control", "match"],
  ["    match -= 2 card + 1 up", "keyword.control", ""],
  ["    draw up to 2 from deck to hand", "keyword.control", "draw up to from to"],
  ["    draw up from deck to hand", "keyword.control", "draw from to"],
  ["    check has has has", "keyword.control", "check has"],
  ["    card as written: \"A.\"", "keyword.control", "as written"],
  ["card Imp:\n    on e:\n        cancel\nenum E:\n    cancel", "keyword.control", "card on cancel enum"],
  ["card Imp:\n    adds this.this to b\nlet this = 1", "variable.language", "this"],
  ["assumed rule ход(p: Player):", "entity.name.function", "ход"],
  ["## Deal {n}, not {{n}}.", "variable", "{n}"],
  ['let n = "# if" ## if', "comment.line", "## if"],
]) {
  test(line, async () => assert.strictEqual(await scoped(line, scope), expected));
}
