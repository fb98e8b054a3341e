// Starts the machine's browsers, for the tests and the measurements.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium, firefox } from "playwright-core";

/** @typedef {"chromium" | "firefox"} BrowserName */

const commands = { chromium: ["chromium", "chromium-browser"], firefox: ["firefox-esr", "firefox"] };

/**
 * `$CHROMIUM` or `$FIREFOX`, or else the first one on the PATH.
 * @param {BrowserName} name
 * @returns {string | undefined}
 */
export function findBrowser(name) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = commands[name].flatMap((command) => folders.map((folder) => join(folder, command)));
  return process.env[name.toUpperCase()] ?? candidates.find((path) => existsSync(path));
}

/** @param {BrowserName} name */
export function launchBrowser(name) {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`install ${name}, or set ${name.toUpperCase()} to its path`);
  // This channel drives an ordinary Firefox, by WebDriver BiDi. Playwright 1.66 sends it a command that
  // Firefox 153 lacks, so package.json keeps to an earlier one.
  if (name === "firefox") return firefox.launch({ executablePath, channel: "moz-firefox" });
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args });
}
