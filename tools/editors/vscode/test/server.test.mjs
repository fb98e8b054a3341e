// Drives `hoist lsp` with Microsoft's JSON-RPC library. $HOIST names another command than build/hoist.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { createMessageConnection } from "vscode-jsonrpc/node";

const command = process.env.HOIST ?? fileURLToPath(new URL("../../../../build/hoist", import.meta.url));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "hoist lsp é")));
const uriOf = (name) => pathToFileURL(join(folder, name)).href;

const base = `## Adding nothing changes nothing.
rule dropZero: ?x + 0 => ?x
test dropZero: a + 0 => a
function half(0) = 0
function half(?n:int) = $(?n / 2)
`;
const main = `import "base.hoist"
import fusion
rule halve(k): h(?x, k) => g(?y, $(half(?x))) where ?y = tidy(?x)
strategy tidy = norm(dropZero <+ base.dropZero) ; try(mapFusion)
test halve(1): h(4, 1) => g(4, 2)
test tidy: "😀" + 0 => wrong
`;
writeFileSync(join(folder, "base.hoist"), base);
mkdirSync(join(folder, "deeper"));
writeFileSync(join(folder, "deeper/closed.hoist"), 'import "../base.hoist"\nstrategy s = dropZero # dropZero\nrule r: dropZero => half\n');

const server = spawn(command, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
const connection = createMessageConnection(server.stdout, server.stdin);
const waiting = new Map();
connection.onNotification("textDocument/publishDiagnostics", (params) => waiting.get(params.uri)?.(params.diagnostics));
connection.listen();
await connection.sendRequest("initialize", { processId: null, rootUri: pathToFileURL(folder).href, capabilities: {} });
await connection.sendNotification("initialized", {});

after(async () => {
  await connection.sendRequest("shutdown");
  const ended = once(server, "exit");
  await connection.sendNotification("exit");
  assert.deepEqual(await ended, [0, null]);
  rmSync(folder, { recursive: true });
});

const texts = new Map();
const findingsOf = (name) => new Promise((resolve) => waiting.set(uriOf(name), resolve));

/** Gives a document a text, unsaved, and returns its findings. */
async function type(name, text) {
  const textDocument = { uri: uriOf(name), version: 1, languageId: "hoist", text };
  // A request is answered only when all earlier findings are out.
  await connection.sendRequest("nothing").catch(() => {});
  const findings = findingsOf(name);
  if (texts.has(name)) connection.sendNotification("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
  else connection.sendNotification("textDocument/didOpen", { textDocument });
  texts.set(name, text);
  return findings;
}

/** Asks at the `|` of a piece of a document. */
function ask(method, name, piece, more = {}) {
  const text = texts.get(name);
  assert.ok(text.includes(piece.replace("|", "")), piece);
  const lines = text.slice(0, text.indexOf(piece.replace("|", "")) + piece.indexOf("|")).split("\n");
  const position = { line: lines.length - 1, character: lines.at(-1).length };
  return connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: uriOf(name) }, position, ...more });
}

const brief = ({ uri, range }) => `${uri.split("/").at(-1)}:${range.start.line}:${range.start.character}-${range.end.character}`;
const labels = async (piece) => (await ask("completion", "main.hoist", piece)).map((item) => item.label);
const renamed = async (piece, newName) =>
  Object.entries((await ask("rename", "main.hoist", piece, { newName })).changes).flatMap(([uri, edits]) => edits.map(({ range }) => brief({ uri, range })));

test("findings follow unsaved and broken text, in UTF-16 columns", async () => {
  const broken = await type("main.hoist", 'rule r: f("😀", ?x) => ?y\r\nrule s: f(\r\nstrategy t = nosuch\r\n');
  assert.deepEqual(broken.map(({ severity }) => severity), [1, 1, 1]);
  assert.ok(broken.some(({ range }) => range.start.line === 0 && range.start.character === 23 && range.end.character === 25));

  assert.ok((await type("main.hoist", "rule r: f(?x, ?y) => ?x\n")).some(({ code, severity }) => code === "unused-variable" && severity === 2));
  const findings = findingsOf("main.hoist");
  const range = { start: { line: 0, character: 15 }, end: { line: 0, character: 16 } };
  connection.sendNotification("textDocument/didChange", { textDocument: { uri: uriOf("main.hoist"), version: 2 }, contentChanges: [{ range, text: "" }] });
  assert.ok((await findings).every(({ code }) => code !== "unused-variable"));
});

test("an edit of an imported pack is seen by its importer", async () => {
  await type("main.hoist", main);
  const importer = findingsOf("main.hoist");
  await type("base.hoist", base + "rule broken: f(\n");
  assert.ok((await importer).some(({ range, message }) => range.start.line === 0 && /base\.hoist:\d/.test(message)));
  await type("base.hoist", base);
});

test("definitions are found across imports, also in broken text", async () => {
  await type("main.hoist", main + "rule unfinished: f(");
  const definition = async (piece) => brief(await ask("definition", "main.hoist", piece));
  assert.equal(await definition("norm(drop|Zero"), "base.hoist:1:5-13");
  assert.equal(await definition("$(ha|lf"), "base.hoist:3:9-13");
  assert.equal(await definition("= ti|dy("), "main.hoist:3:9-13");
  assert.equal(await definition("tidy(?|x"), "main.hoist:2:17-19");
  assert.equal(await definition(", |k)"), "main.hoist:2:11-12");
  assert.equal(await definition('"ba|se'), "base.hoist:0:0-0");
  const builtIn = await ask("definition", "main.hoist", "map|Fusion");
  assert.match(readFileSync(fileURLToPath(builtIn.uri), "utf8").split("\n")[builtIn.range.start.line], /^rule mapFusion/);
});

test("hover gives a definition with its comment", async () => {
  await type("main.hoist", main);
  assert.match((await ask("hover", "main.hoist", "(|dropZero")).contents.value, /rule dropZero: \?x \+ 0 => \?x\n```\nAdding nothing/);
  assert.match((await ask("hover", "main.hoist", "no|rm")).contents.value, /norm\(strategy\)/);
  assert.equal(await ask("hover", "main.hoist", "wr|ong"), null);
});

test("references and renaming reach packs that are not open, and leave symbols and comments alone", async () => {
  await type("main.hoist", main);
  const uses = ["base.hoist:1:5-13", "base.hoist:2:5-13", "closed.hoist:1:13-21", "main.hoist:3:21-29", "main.hoist:3:38-46"];
  assert.deepEqual((await ask("references", "main.hoist", "(|dropZero", { context: { includeDeclaration: true } })).map(brief), uses);
  assert.deepEqual(await renamed("(|dropZero", "plusZero"), uses);
  assert.deepEqual(await renamed("$(|half", "halved"), ["base.hoist:3:9-13", "base.hoist:4:9-13", "main.hoist:2:35-39"]);
  assert.deepEqual(await renamed("g(?|y", "z"), ["main.hoist:2:29-31", "main.hoist:2:52-54"]);
  await assert.rejects(renamed("g(?|y", "?x"), /in use/);
  await assert.rejects(renamed("(|dropZero", "tidy"), /in use/);
  await assert.rejects(renamed("(|dropZero", "two words"), /no name/);
  await assert.rejects(renamed("map|Fusion", "other"), /built in/);
});

test("completion suits its place in an unfinished declaration", async () => {
  await type("main.hoist", main + "rule r: f(?left, ?right) => ? where is\nstrategy s(p) = topdown(base.) ; dr\nimport \nru");
  assert.deepEqual(await labels("=> ?| where"), ["?left", "?right"]);
  assert.deepEqual(await labels("base.|)"), ["dropZero", "rules"]);
  for (const [piece, wanted] of [["where is|", ["isInt", "half", "tidy"]], ["; dr|", ["p", "dropZero", "mapFusion", "norm"]], ["import |\nru", ["fusion"]], ["import \nru|", ["rule"]]]) {
    const offered = await labels(piece);
    assert.deepEqual(wanted.filter((label) => !offered.includes(label)), [], piece);
  }
});

test("each test has a lens that runs it", async () => {
  await type("main.hoist", main);
  const lenses = await connection.sendRequest("textDocument/codeLens", { textDocument: { uri: uriOf("main.hoist") } });
  const [good, bad] = await Promise.all(lenses.map(({ command }) => connection.sendRequest("workspace/executeCommand", command)));
  assert.deepEqual([lenses.length, good.passed, bad.passed], [2, true, false]);
  assert.match(bad.message, /expected: wrong/);
});
