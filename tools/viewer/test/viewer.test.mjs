// Drives pages that the built command writes. $HOIST names another command than build/hoist.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { findChromium, launchChromium } from "../browser.mjs";

const repository = fileURLToPath(new URL("../../..", import.meta.url));
const command = process.env.HOIST ?? join(repository, "build/hoist");
const folder = mkdtempSync(join(tmpdir(), "hoist-viewer-"));
const fixture = join(repository, "tests/engine/trace/fixtures/version-1.jsonl");
const skip = !findChromium() && "needs Chromium";
const browser = skip ? undefined : await launchChromium();
const page = await browser?.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "light" });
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

function record(strategy, term) {
  writeFileSync(join(folder, "zero.hoist"), "rule dropZero: ?x + 0 => ?x\n");
  writeFileSync(join(folder, "input"), term);
  hoist("rewrite", "-p", "zero.hoist", "-s", strategy, "input", "--trace", "t.jsonl");
  return "t.jsonl";
}

let pages = 0;
async function open(trace, address = "") {
  const file = join(folder, `${pages++}.html`);
  hoist("trace", "view", trace, "-o", file);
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

check("the theme follows the system, and can be switched", async () => {
  await open(fixture);
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.keyboard.press("t");
  assert.equal(await isDark(), false);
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
