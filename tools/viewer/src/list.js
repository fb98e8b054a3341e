// The list of steps. Only the rows in sight exist.

const rowHeight = 26;
/** Browsers cap an element's height, so a longer list scrolls in proportion. */
const tallestList = 8_000_000;

class StepList {
  /**
   * @param {Trace} trace
   * @param {(moment: number) => void} onChoose
   */
  constructor(trace, onChoose) {
    this.trace = trace;
    this.onChoose = onChoose;
    this.viewport = byId("list");
    /** The moments that pass the filters, in order. @type {number[]} */
    this.moments = [];
    this.current = 0;
    this.viewport.addEventListener("scroll", () => this.draw());
  }

  /** @param {number[]} moments */
  setMoments(moments) {
    this.moments = moments;
    byId("list-extent").style.height = `${Math.min(moments.length * rowHeight, tallestList)}px`;
  }

  /** The row of a moment, or of the first one after it. @param {number} moment */
  rowOf(moment) {
    return firstAtLeast(this.moments, moment);
  }

  /** How many pixels of rows pass for each pixel scrolled. */
  scale() {
    const height = this.moments.length * rowHeight;
    return height <= tallestList ? 1 : (height - this.viewport.clientHeight) / (tallestList - this.viewport.clientHeight);
  }

  /** @param {number} moment */
  select(moment) {
    this.current = moment;
    const margin = 2 * rowHeight;
    const top = this.rowOf(moment) * rowHeight;
    const shown = this.viewport.scrollTop * this.scale();
    const lowest = top + rowHeight + margin - this.viewport.clientHeight;
    if (shown > top - margin) this.viewport.scrollTop = (top - margin) / this.scale();
    else if (shown < lowest) this.viewport.scrollTop = lowest / this.scale();
    this.draw();
  }

  draw() {
    const offset = this.viewport.scrollTop * this.scale();
    const first = Math.floor(offset / rowHeight);
    const moments = this.moments.slice(first, first + Math.ceil(this.viewport.clientHeight / rowHeight) + 1);
    const rows = byId("rows");
    rows.style.transform = `translateY(${this.viewport.scrollTop - (offset % rowHeight)}px)`;
    rows.replaceChildren(...moments.map((moment) => this.row(moment)));
  }

  /** @param {number} moment */
  row(moment) {
    const event = moment - 1;
    const { undone, path, kind } = this.trace.data;
    let cells = ["0", "input", ""];
    if (moment > 0) {
      const place = kind[event] === Kind.nested ? "nested" : this.trace.pathText(path[event], 6);
      const isResult = this.trace.data.outcome === "success" && moment === this.trace.lastListed;
      cells = [String(this.trace.stepOf[event] || ""), this.trace.ruleOf(event), isResult ? "result" : place];
    }
    const style = undone[event] ? "row undone" : moment > 0 && this.trace.stepOf[event] === 0 ? "row minor" : "row";
    const row = element("div", style, ...cells.map((cell) => element("span", "", cell)));
    row.role = "option";
    row.ariaSelected = String(moment === this.current);
    row.onclick = () => this.onChoose(moment);
    return row;
  }
}
