// node measure.mjs PAGE STEPS: how long a page takes to open, to step, and to jump to its last step.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import { launchBrowser } from "./browser.mjs";

const [file, steps] = process.argv.slice(2);
const browser = await launchBrowser("chromium");
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

const start = performance.now();
await page.goto(pathToFileURL(file).href);
await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
const opening = performance.now() - start;

/**
 * The milliseconds from each press until the page is laid out again.
 * @param {string} key
 * @param {number} count
 */
function press(key, count) {
  return page.evaluate(
    async ({ key, count }) => {
      const times = [];
      while (times.length < count) {
        await new Promise(requestAnimationFrame);
        const pressed = performance.now();
        document.dispatchEvent(new KeyboardEvent("keydown", { key }));
        document.body.getBoundingClientRect();
        times.push(performance.now() - pressed);
      }
      return times;
    },
    { key, count },
  );
}

const forward = await press("ArrowRight", 100);
const [jump] = await press("End", 1);
const stepping = [...forward, ...(await press("ArrowLeft", 100))].sort((left, right) => left - right);
assert.equal(await page.getAttribute("#link", "href"), `#step=${Number(steps) - 100}`);
await browser.close();
console.log(
  `opens in ${opening.toFixed(0)} ms; a step takes ${stepping[100].toFixed(1)} ms (at most ${stepping[199].toFixed(1)}); ` +
    `End takes ${jump.toFixed(0)} ms`,
);
