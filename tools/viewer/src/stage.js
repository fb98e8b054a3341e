// The middle of the page: one event, and the program around it.

/** A program of up to this many nodes is shown whole. */
const wholeProgramNodes = 1500;

/** How many characters fit on a line. @param {HTMLElement} block */
function columnsOf(block) {
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  const style = getComputedStyle(block);
  context.font = `${style.fontSize} ${style.fontFamily}`;
  return Math.max(20, Math.floor((block.clientWidth - 44) / context.measureText("0").width));
}

class Stage {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.program = new Program(trace);
    this.showsBefore = false;
    /** Multiplies how much of a large term is shown. */
    this.zoom = 1;
    /** @type {{change: number, program: number} | null} */
    this.columns = null;
  }

  /** @param {number} moment */
  draw(moment) {
    const data = this.trace.data;
    const event = moment - 1;
    const placed = moment > 0 && data.kind[event] !== Kind.nested;
    const before = placed && this.showsBefore;
    this.program.goTo(before ? data.previous[event] : moment);
    this.program.open(placed ? data.path[event] : 0);

    byId("change").hidden = false;
    this.columns ??= { change: columnsOf(byId("after")), program: columnsOf(byId("program")) };
    byId("change").hidden = moment === 0;
    this.drawHeading(moment);
    const changeAbridged = moment > 0 && this.drawChange(event, this.columns.change);
    const programAbridged = this.drawProgram(placed, this.columns.program);

    byId("more").hidden = !changeAbridged && !programAbridged;
    byId("side").hidden = !placed;
    byId("side").textContent = before ? "Show after" : "Show before";
    byId("program").className = before ? "before" : "after";
    const size = counted(this.trace.sizeAt(this.program.moment), "node");
    const title = placed ? (before ? "Program before" : "Program after") : "Program";
    byId("program-title").textContent = `${title} · ${size}${programAbridged ? " · abridged" : ""}`;
    const mark = byId("program").querySelector("mark");
    byId("program").scrollTop = mark ? mark.offsetTop - byId("program").clientHeight / 3 : 0;
  }

  /** @param {number} moment */
  drawHeading(moment) {
    const data = this.trace.data;
    const event = moment - 1;
    byId("rule").textContent = moment === 0 ? "Input" : this.trace.ruleOf(event);
    const facts = [];
    if (moment > 0) {
      const strategies = this.trace.strategiesOf(event);
      facts.push(data.kind[event] === Kind.nested ? "inside a rule" : `at ${this.trace.pathText(data.path[event], 24)}`);
      if (strategies.length > 0) facts.push(`in ${strategies.join(" › ")}`);
      if (data.kind[event] === Kind.reuse) facts.push("a shared subterm takes its earlier result");
      if (data.timed) facts.push(`${formatted(data.nanoseconds[event] / 1000)} µs`);
      if (data.undone[event]) facts.push("undone later");
    }
    byId("place").textContent = facts.join(" · ");
  }

  /**
   * Returns whether it left something out.
   * @param {number} event
   * @param {number} columns
   */
  drawChange(event, columns) {
    const typesetter = new Typesetter(this.trace, this.program.scopeAt(this.program.indices.length));
    const sides = [this.trace.data.before[event], this.trace.data.after[event]].map((node) => {
      const outline = closedOutline(node, 0);
      showLevels(this.trace, [outline], 300 * this.zoom);
      return typesetter.phrase(outline);
    });
    const crowded = this.zoom === 1 && sides.some((side) => side.width > 5 * columns);
    const shortened = dimCommonParts(sides, crowded ? 28 : Infinity);
    typesetter.fill(sides[0], byId("before"), columns);
    typesetter.fill(sides[1], byId("after"), columns);
    return shortened || typesetter.abridged;
  }

  /**
   * Returns whether it left something out.
   * @param {boolean} marked
   * @param {number} columns
   */
  drawProgram(marked, columns) {
    const whole = this.trace.sizeAt(this.program.moment) <= wholeProgramNodes * this.zoom;
    const budget = (whole ? wholeProgramNodes : 200) * this.zoom;
    const levels = Math.min(whole ? Infinity : 20 * this.zoom, deepestOutline - 100);
    const top = Math.max(0, this.program.indices.length - levels);
    const { root, focus } = outlineAround(this.program, top, budget, whole ? budget : 40 * this.zoom);
    focus.marked = marked;
    const typesetter = new Typesetter(this.trace, this.program.scopeAt(top));
    typesetter.fill(typesetter.phrase(root), byId("program"), columns);
    if (top > 0) byId("program").prepend(element("span", "omitted", `… ${counted(top, "level")} above`), "\n");
    return top > 0 || typesetter.abridged;
  }
}
