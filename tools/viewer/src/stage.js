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
    /** The subterms of the program that are shown, by their elements. @type {Map<Element, Outline>} */
    this.elements = new Map();
    /** The path of the highest of them. @type {number[]} */
    this.top = [];
    /** The bound names around the event. @type {string[]} */
    this.scope = [];
  }

  /** @param {number} moment */
  draw(moment) {
    const data = this.trace.data;
    const event = moment - 1;
    const placed = moment > 0 && data.kind[event] !== Kind.nested;
    const before = placed && this.showsBefore;
    this.program.goTo(before ? data.previous[event] : moment);
    this.program.open(placed ? data.path[event] : 0);
    this.scope = this.program.scopeAt(this.program.indices.length);
    if (placed && !before) this.settle(moment);

    byId("change").hidden = false;
    this.columns ??= { change: columnsOf(byId("after")), program: columnsOf(byId("program")) };
    byId("change").hidden = byId("change-divider").hidden = moment === 0;
    this.drawHeading(moment);
    const changeAbridged = moment > 0 && this.drawChange(event, this.columns.change);
    const programAbridged = this.drawProgram(placed, this.columns.program);

    byId("more").hidden = !changeAbridged && !programAbridged;
    byId("less").hidden = this.zoom === 1;
    byId("side").hidden = !placed;
    byId("side").textContent = before ? "Show after" : "Show before";
    byId("program").className = before ? "before" : "after";
    const size = counted(this.trace.sizeAt(this.program.moment), "node");
    const undone = moment > 0 && data.undone[event] === 1;
    const isResult = data.outcome === "success" && this.program.moment === this.trace.last && !before && !undone;
    byId("result").hidden = !undone || data.outcome !== "success";
    const title = isResult ? "Result" : before ? "Program before" : undone ? "Undone, not the result" : placed ? "Program after" : "Program";
    byId("program-title").textContent = `${title} · ${size}${programAbridged ? " · abridged" : ""}`;
    const mark = byId("program").querySelector("mark");
    if (!mark) return;
    const { clientWidth, clientHeight } = byId("program");
    byId("program").scrollTo(mark.offsetLeft > 0.8 * clientWidth ? mark.offsetLeft - clientWidth / 2 : 0, mark.offsetTop - clientHeight / 3);
  }

  /** Makes the reuses and edits that go with an event too, and leaves the program open at the event. @param {number} moment */
  settle(moment) {
    const { kind, path, after } = this.trace.data;
    const sequel = this.trace.sequelOf(moment);
    if (sequel.length === 0) return;
    this.program.goTo(sequel[sequel.length - 1]);
    let place = path[moment - 1];
    // An edit may have regrouped what is around the event, so that its path leads elsewhere.
    if (sequel.some((later) => kind[later - 1] === Kind.edit)) {
      while (place !== 0 && this.treeAt(place) === undefined) place = this.trace.data.pathParent[place];
      if (place !== 0 && place === path[moment - 1] && this.treeAt(place) !== after[moment - 1]) place = this.trace.data.pathParent[place];
    }
    this.program.open(place);
  }

  /** @param {number} path */
  treeAt(path) {
    let tree = this.program.root;
    for (const index of this.trace.indicesOf(path)) {
      if (index >= this.trace.arityOf(tree)) return undefined;
      tree = this.trace.childOf(tree, index);
    }
    return tree;
  }

  /** The smallest subterm that an element of the program belongs to. @param {EventTarget | null} target */
  subtermAt(target) {
    let own = target instanceof Element ? target : null;
    while (own && !this.elements.has(own)) own = own.parentElement;
    if (!own) return null;
    const outline = /** @type {Outline} */ (this.elements.get(own));
    const below = [];
    for (let at = outline; at.parent; at = at.parent) below.push(at.index);
    return { element: own, path: this.top.concat(below.reverse()), moment: this.program.moment };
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
    const typesetter = new Typesetter(this.trace, this.scope);
    const sides = [this.trace.data.before[event], this.trace.data.after[event]].map((node) => typesetter.phraseOf(node, 300 * this.zoom));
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
    this.elements = typesetter.elements = new Map();
    this.top = this.program.indices.slice(0, top);
    typesetter.fill(typesetter.phrase(root), byId("program"), columns);
    if (top > 0) byId("program").prepend(element("span", "omitted", `… ${counted(top, "level")} above`), "\n");
    return top > 0 || typesetter.abridged;
  }
}
