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

async function scoped(line, scope) {
  const { tokens } = (await grammar).tokenizeLine(line, textmate.INITIAL);
  const found = tokens.filter((token) => token.scopes.at(-1).startsWith(scope));
  return found.map((token) => line.slice(token.startIndex, token.endIndex)).join(" ");
}

for (const [line, scope, expected] of [
  ["score p = score(p) + to", "keyword.control", "score"],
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
  ["assumed rule ход(p: Player):", "entity.name.function", "ход"],
  ["## Deal {n}, not {{n}}.", "variable", "{n}"],
  ['let n = "# if" ## if', "comment.line", "## if"],
]) {
  test(line, async () => assert.strictEqual(await scoped(line, scope), expected));
}
