// What the reader can adjust: the theme, and the sizes of the panes.

const themeKey = "hoist-theme";

/** A browser may refuse storage to a file. The theme then lasts as long as the page. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function restoreTheme() {
  withStorage((storage) => {
    const theme = storage.getItem(themeKey);
    if (theme) document.documentElement.dataset.theme = theme;
  });
}

function toggleTheme() {
  const page = document.documentElement.dataset;
  const dark = page.theme ? page.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = (page.theme = dark ? "light" : "dark");
  withStorage((storage) => storage.setItem(themeKey, theme));
}

/**
 * Lets a divider be dragged, or moved with the arrow keys.
 * @param {HTMLElement} divider
 * @param {() => void} onResize
 */
function enableDivider(divider, onResize) {
  const pane = /** @type {HTMLElement} */ (document.querySelector(divider.dataset.pane ?? ""));
  const isUpright = divider.getAttribute("aria-orientation") === "vertical";
  const side = isUpright ? "width" : "height";
  const direction = pane === divider.nextElementSibling ? -1 : 1;
  /** @param {number} size */
  const resize = (size) => {
    const most = isUpright ? 0.42 * innerWidth : 0.7 * innerHeight;
    pane.style[side] = `${Math.max(70, Math.min(size, most))}px`;
  };
  divider.onpointerdown = (press) => {
    const start = pane.getBoundingClientRect()[side];
    press.preventDefault();
    divider.setPointerCapture(press.pointerId);
    divider.onpointermove = (move) => resize(start + direction * (isUpright ? move.clientX - press.clientX : move.clientY - press.clientY));
  };
  divider.onlostpointercapture = () => {
    divider.onpointermove = null;
    onResize();
  };
  divider.onkeydown = (press) => {
    const towardsEnd = (isUpright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(press.key);
    if (towardsEnd < 0) return;
    press.preventDefault();
    press.stopPropagation();
    resize(pane.getBoundingClientRect()[side] + direction * (towardsEnd ? 20 : -20));
    onResize();
  };
}
