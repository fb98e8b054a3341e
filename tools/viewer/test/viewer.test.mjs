// Drives pages that the built command writes. $HOIST names another command than build/hoist.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { findBrowser, launchBrowser } from "../browser.mjs";

const repository = fileURLToPath(new URL("../../..", import.meta.url));
const command = process.env.HOIST ?? join(repository, "build/hoist");
const folder = mkdtempSync(join(tmpdir(), "hoist-viewer-"));
const fixture = join(repository, "tests/engine/trace/fixtures/version-1.jsonl");
const browserName = process.env.VIEWER_BROWSER ?? "chromium";
const withCalls = join(repository, "tests/engine/trace/fixtures/version-2.jsonl");
const gemm = join(repository, "traces/matmul-gemm.jsonl");
const sobel = join(repository, "traces/sobel-separable.jsonl");
const skip = !findBrowser(browserName) && `needs ${browserName}`;
const browser = skip ? undefined : await launchBrowser(browserName);
// Firefox cannot be told the system's theme.
const canEmulateTheme = browserName === "chromium";
const page = await browser?.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: canEmulateTheme ? "light" : null });
const complaints = [];
page?.on("pageerror", (error) => complaints.push(error.message));
page?.on("console", (message) => complaints.push(message.text()));
page?.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function hoist(...words) {
  const done = spawnSync(command, words, { cwd: folder, encoding: "utf8" });
  assert.equal(done.status, 0, done.stderr);
  return done.stdout;
}

function record(strategy, term, moreRules = "") {
  writeFileSync(join(folder, "zero.hoist"), `rule dropZero: ?x + 0 => ?x\n${moreRules}`);
  writeFileSync(join(folder, "input"), term);
  hoist("rewrite", "-p", "zero.hoist", "-s", strategy, "input", "--trace", "t.jsonl");
  return "t.jsonl";
}

let pages = 0;
async function open(trace, address = "", ...options) {
  const file = join(folder, `${pages++}.html`);
  hoist("trace", "view", trace, "-o", file, ...options);
  await page.goto(pathToFileURL(file).href + address);
}

const text = async (selector) => (await page.textContent(selector)).replace(/\n */g, "");
const rows = () => page.locator(".row :nth-child(2)").allTextContents();

function check(name, body) {
  test(name, { skip }, async () => {
    await body();
    assert.deepEqual(complaints.splice(0), []);
  });
}

check("the keyboard steps back and forth through the programs that the command prints", async () => {
  await open(fixture, "#step=0");
  const { steps } = JSON.parse(hoist("trace", "stats", fixture, "--json"));
  const programs = Array.from({ length: steps + 1 }, (_, step) => hoist("trace", "show", fixture, "--at", String(step)));
  const canonical = (term) => hoist("rewrite", "-s", "id", "-e", term);
  for (const [key, order] of [["ArrowRight", programs], ["ArrowLeft", [...programs].reverse()]]) {
    for (const program of order) {
      assert.equal(canonical(await text("#program")), program);
      await page.keyboard.press(key);
    }
  }
});

check("a link opens a step, whose subterm is marked under the names of its scope", async () => {
  await open(fixture, "#step=3");
  assert.equal(await text("#rule"), "dropZero");
  assert.equal(await text("#before"), "y * 2 + 0");
  assert.equal(await text("#program mark"), "y * 2");
  await page.keyboard.press("b");
  assert.equal(await text("#program mark"), "y * 2 + 0");
  await page.keyboard.press("Home");
  await page.waitForURL(/#step=0$/);
  await page.evaluate(() => (location.hash = "#step=1"));
  await page.waitForSelector("#link[href='#step=1']");
});

check("search, the tree and the table narrow the list", async () => {
  await open(fixture);
  await page.keyboard.press("/");
  await page.keyboard.type("ZERO");
  assert.deepEqual(await rows(), ["dropZero"]);
  assert.equal(await text("#rule"), "dropZero");
  await page.fill("#search", "no such thing");
  assert.deepEqual(await rows(), []);
  await page.keyboard.press("Escape");
  assert.deepEqual(await page.locator(".branch.current :first-child").allTextContents(), ["tidy", "clean", "dropZero"]);
  await page.click(".branch:has-text('clean')");
  assert.deepEqual(await rows(), ["expand", "dropZero"]);
  await page.click("#rules button:has-text('fuse')");
  assert.deepEqual(await rows(), ["fuse"]);
  assert.equal(await text("#never"), "Never fired: dropOne");
});

check("undone steps are shown on request, in the program that they made", async () => {
  await open(fixture, "#step=0");
  await page.keyboard.press("u");
  await page.keyboard.press("ArrowRight");
  assert.match(await text("#place"), /undone later/);
  assert.equal(await text("#program mark"), "a");
  assert.equal(await page.getAttribute("#link", "href"), "#event=1");
});

check("the theme follows the system, and a switch lasts", async () => {
  await open(fixture);
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
  if (canEmulateTheme) {
    assert.equal(await isDark(), false);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await isDark(), true);
  }
  const wasDark = await isDark();
  await page.keyboard.press("t");
  assert.equal(await isDark(), !wasDark);
  await page.reload();
  assert.equal(await isDark(), !wasDark);
});

check("names and strings stay text", async () => {
  const markup = "</script><!--<img src=x onerror=console.log(1)>/*DATA*/";
  const trace = readFileSync(join(folder, record("norm(dropZero)", `f("${markup}" + 0)`)), "utf8");
  writeFileSync(join(folder, "renamed.jsonl"), trace.replaceAll("dropZero", markup));
  await open("renamed.jsonl");
  assert.equal(await text("#rule"), markup);
  assert.equal(await text("#program mark"), `"${markup}"`);
  assert.equal(await page.locator("img").count(), 0);
});

check("a trace that was cut off says so, and one with no step opens", async () => {
  const whole = readFileSync(fixture, "utf8");
  writeFileSync(join(folder, "cut.jsonl"), whole.slice(0, whole.indexOf('"event":"step"')));
  await open("cut.jsonl");
  assert.match(await text("#message"), /incomplete/);
  assert.deepEqual(await rows(), ["input"]);
});

check("a long part that a step leaves alone is dimmed and cut short, until more is asked for", async () => {
  const list = `[${Array.from({ length: 100 }, (_, index) => 1000 + index).join(", ")}]`;
  await open(record("dropZero", `f(${list}) + 0`));
  assert.equal(await text("#before"), "f([1000, 1001, 1002, 1003, … + 0");
  await page.click("#more");
  assert.equal(await text("#after > .same"), list);
  await page.click("#less");
  assert.equal(await text("#before"), "f([1000, 1001, 1002, 1003, … + 0");
});

check("a deep program and a wide one are abridged around the step", async () => {
  await open(record("norm(dropZero)", "g(".repeat(3000) + "x" + " + 0)".repeat(3000)));
  await page.keyboard.press("End");
  assert.equal(await text("#program mark"), "x");
  assert.match(await text("#program"), /^… 2,980 levels above/);
  assert.ok((await rows()).length < 50);
  await page.click("#more");
  assert.match(await text("#program"), /^… 2,600 levels above/);

  const sums = Array.from({ length: 3000 }, (_, index) => `${index + 1} + 0`);
  await open(record("norm(dropZero)", `[${sums}]`), "#step=1500");
  assert.equal(await text("#program mark"), "1500");
  assert.match(await text("#program"), /^\[… 1,479 more, 1480, .* 1499, 1500, 1501 \+ 0, .*… 1,481 more\]$/);
});

check("a step has its rule's text, comment, place and bindings, all as text", async () => {
  await open(record("tagged", "fun v => f(v)", '## <img src=x>\nrule tagged: fun x => f(?b[x]) => "</script><img src=y>"\n'));
  assert.deepEqual(
    [await text("#definition-title"), await text("#comment"), await text("#source"), await text("#bindings")],
    ["zero.hoist:3:6", "<img src=x>", 'rule tagged: fun x => f(?b[x]) => "</script><img src=y>"', "?bfun v => v"],
  );
  assert.equal(await page.locator("img").count(), 0);
  await open(record("fusion.mapFusion", "map(g, map(f, xs))"));
  assert.match(await text("#definition"), /fusion\.hoist.*rule mapFusion.*\?ff\?gg\?xsxs/);
});

check("calls are a tree under their step, and a question has its answer", async () => {
  await open(withCalls, "#step=2", "--why-not", "read");
  const calls = await page.locator("#call-tree :is(summary, .leaf)").allTextContents();
  assert.deepEqual(calls.slice(1, 4), ["read: get(b, [bind(a, 1), bind(b, v)]) => v", "lookup(b, [bind(a, 1), bind(b, v)]) = v", "lookup(b, [bind(b, v)]) = v"]);
  assert.equal(calls.at(-1), "lookup(c, []) has no value");
  assert.match(await text("#answers"), /Why not read\?.*the innermost cause: `lookup\(c, \[\]\)`/);
  await page.locator("#call-tree button", { hasText: "lookup" }).first().click();
  assert.match(await text("#source"), /^function lookup.*function lookup/);
  await page.click("#rules button:has-text('read')");
  assert.deepEqual(await rows(), ["inside"]);
  assert.equal(await text("#never"), "");
});

const copying = "rule copy: twice(?x) => [?x, ?x]\nrule wrap: a => w(b)\n";

check("a step's program has the reuses that go with it", async () => {
  await open(record("topdown(copy) ; tryAll(dropZero)", "twice(g(a + 0))", copying), "#step=2");
  assert.equal(await text("#program"), "[g(a), g(a)]");
  assert.match(await text("#program-title"), /^Result/);
});

check("a part of the program leads to the step that made it, as the command says, and Back returns", async () => {
  const trace = record("copy ; tryAll(wrap) ; topdown(dropZero)", "twice(g(a) + 0)", copying);
  await open(trace, "#step=3");
  const second = page.locator("#program .call", { hasText: "w" }).last();
  await second.hover();
  await page.waitForSelector("#pointed:has-text('Made by step 2: wrap')");
  await second.click();
  assert.equal(await text("#rule"), "wrap");
  const roles = (lines) => lines.flatMap((line) => /(made|moved|changed) by( step \d+)?|from the input at [\d.]+/.exec(line)?.[0] ?? []);
  assert.deepEqual(roles(await page.locator("#trail button").allTextContents()), roles(hoist("trace", "origin", trace, "1.0.0").split("\n")));
  await page.evaluate(() => history.back());
  await page.waitForSelector("#link[href='#step=3']");
  await page.evaluate(() => history.forward());
  await page.waitForSelector("#link[href='#step=2']");
});

check("the link to a step can be copied", async () => {
  await open(fixture, "#step=1");
  await page.keyboard.press("ArrowRight");
  await page.click("#copy");
  await page.waitForSelector("#copy:has-text('Copied')");
  await page.focus("#search");
  await page.keyboard.press("Control+v");
  assert.match(await page.inputValue("#search"), /^file:.*\.html#step=2$/);
});

check("panes can be resized, by pointer and by key", async () => {
  await open(fixture, "#step=1");
  const size = async (selector) => page.locator(selector).boundingBox();
  const [list, change] = [await size("nav"), await size("#change")];
  await page.mouse.move(list.width, 400);
  await page.mouse.down();
  await page.mouse.move(list.width + 90, 400);
  await page.mouse.up();
  assert.equal((await size("nav")).width, list.width + 90);
  await page.focus("#change-divider");
  await page.keyboard.press("ArrowDown");
  assert.equal(Math.round((await size("#change")).height - change.height), 20);
  assert.equal(await page.getAttribute("#link", "href"), "#step=1");
});

check("stepping leaves the window where it is, also if it is narrow", async () => {
  await open(sobel);
  for (const [width, height] of [[800, 800], [640, 400], [1280, 800]]) {
    await page.setViewportSize({ width, height });
    for (const key of ["End", "ArrowLeft", "Home"]) await page.keyboard.press(key);
    assert.deepEqual(await page.evaluate(() => [scrollY, document.documentElement.scrollWidth > innerWidth]), [0, false]);
  }
});

check("search finds bound names, operators and phrases", async () => {
  await open(gemm);
  for (const wanted of ["packed", "*", "* 6 + ii"]) {
    await page.fill("#search", wanted);
    assert.match(await text("#found"), /^[1-9]/);
    if (await page.isVisible("#more")) await page.click("#more");
    assert.ok((await text("main")).toLowerCase().includes(wanted), wanted);
  }
});

check("rows of the tree that have one name each list their own steps", async () => {
  await open(gemm);
  const namesakes = page.locator(".branch", { hasText: /^swapLoops/ });
  for (const row of [namesakes.first(), namesakes.last()]) {
    await row.click();
    assert.equal((await rows()).length, Number(await row.locator("span").last().textContent()));
  }
  await page.locator(".branch", { hasText: "reorder(1" }).last().click();
  const [cross, list] = [await page.locator(".chip span").last().boundingBox(), await page.locator("nav").boundingBox()];
  assert.ok(cross.x + cross.width < list.width);
  await page.click(".chip");
  assert.equal(await text("#found"), "");
});

check("deep code keeps its nesting, and a renamed variable is no change", async () => {
  await open(record("topdown(dropZero)", "wrapper(".repeat(150) + "x + 0" + ")".repeat(150)));
  const indents = (await page.textContent("#program")).split("\n").map((line) => line.search(/\S/));
  assert.ok(indents.length > 100 && indents.every((indent, line) => line === 0 || indent > indents[line - 1]));
  await open(record("again", "f(fun p => g(h(p), 1))", "rule again: f(?k) => r(fun p => ?k)\n"));
  assert.equal(await text("#after > .same"), "fun p1 => g(h(p1), 1)");
  await open(record("swap", "fun p => fun q => g(h(p, q))", "rule swap: fun x => fun y => g(h(x, y)) => fun x => fun y => g(h(y, x))\n"));
  assert.equal(await page.locator("#after .same", { hasText: "h(" }).count(), 0);
});

check("a step starts at its top, and what was undone is told from the result", async () => {
  const tall = `[${Array.from({ length: 90 }, (_, index) => `name${index}(a)`)}]`;
  await open(record("all(grow) ; try(tryAll(wrap) ; fail)", "f(x, y)", `${copying}rule grow: ? => ${tall}\n`));
  assert.ok(await page.$eval("#after", (pane) => (pane.scrollTop = 100) && pane.scrollTop > 0));
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.$eval("#after", (pane) => pane.scrollTop), 0);
  await page.click("#rules button:has-text('wrap')");
  assert.match(await text("#found"), /^0 found .* undone or nested steps? hidden$/);
  for (const key of ["Escape", "u", "End"]) await page.keyboard.press(key);
  assert.match(await text("#program-title"), /^Undone, not the result/);
  await page.click("#result");
  assert.match(await text("#program-title"), /^Result/);
});
