// The tree of strategies, and the statistics.

/** @typedef {{label: string, source: HTMLElement, accepts: (event: number) => boolean}} Filter */

/**
 * @typedef {object} Branch
 * @property {string} name
 * @property {Branch | null} parent
 * @property {Map<string, Branch>} children
 * @property {number} steps
 * @property {HTMLElement | null} row
 */

/** The named strategies, with the rules that fired in each. A recursive call folds into its caller. */
class StrategyTree {
  /**
   * @param {Trace} trace
   * @param {(filter: Filter) => void} onFilter
   */
  constructor(trace, onFilter) {
    const data = trace.data;
    /** @type {Branch} */
    const root = { name: data.strategy, parent: null, children: new Map(), steps: 0, row: null };
    const ofStack = [root];
    for (let stack = 1; stack < data.stackParent.length; stack++) {
      const name = data.names[data.stackValue[stack]];
      const parent = ofStack[data.stackParent[stack]];
      ofStack.push(StrategyTree.lineOf(parent).find((branch) => branch.name === name) ?? StrategyTree.under(parent, name));
    }
    this.leafOf = data.stack.map((stack, event) => StrategyTree.under(ofStack[stack], trace.ruleOf(event)));
    this.leafOf.forEach((leaf, event) => {
      if (trace.stepOf[event] === 0) return;
      for (let branch = /** @type {Branch | null} */ (leaf); branch; branch = branch.parent) branch.steps++;
    });
    /** @type {Branch[]} */
    this.lit = [];
    this.draw(root, onFilter);
  }

  /**
   * @param {Branch} parent
   * @param {string} name
   */
  static under(parent, name) {
    let branch = parent.children.get(name);
    if (!branch) parent.children.set(name, (branch = { name, parent, children: new Map(), steps: 0, row: null }));
    return branch;
  }

  /** A branch and those above it. @param {Branch | null} branch */
  static lineOf(branch) {
    const line = [];
    for (; branch; branch = branch.parent) line.push(branch);
    return line;
  }

  /**
   * @param {Branch} root
   * @param {(filter: Filter) => void} onFilter
   */
  draw(root, onFilter) {
    const mostRows = 2000;
    const pending = [{ branch: root, depth: 0 }];
    for (let rows = 0, next = pending.pop(); next && rows < mostRows; rows++, next = pending.pop()) {
      const { branch, depth } = next;
      const style = branch.children.size > 0 ? "branch strategy" : "branch";
      branch.row = element("button", style, element("span", "", branch.name), element("span", "", formatted(branch.steps)));
      branch.row.title = branch.name;
      branch.row.style.paddingLeft = `${6 + 12 * Math.min(depth, 12)}px`;
      const source = branch.row;
      source.onclick = () =>
        onFilter({ label: branch.name, source, accepts: (event) => StrategyTree.lineOf(this.leafOf[event]).includes(branch) });
      byId("tree").append(branch.row);
      for (const child of [...branch.children.values()].reverse()) pending.push({ branch: child, depth: depth + 1 });
    }
    if (pending.length > 0) byId("tree").append("…");
  }

  /** @param {number} moment */
  select(moment) {
    for (const branch of this.lit) branch.row?.classList.remove("current");
    this.lit = StrategyTree.lineOf(this.leafOf[moment - 1] ?? null);
    for (const branch of this.lit) branch.row?.classList.add("current");
    // Only the tree scrolls: `scrollIntoView` would move the window too.
    const row = this.lit[0]?.row;
    const tree = byId("tree");
    if (row) tree.scrollTop = Math.min(row.offsetTop, Math.max(tree.scrollTop, row.offsetTop + row.offsetHeight - tree.clientHeight));
  }
}

/** The program's size at each kept step. */
class SizeChart {
  /**
   * @param {Trace} trace
   * @param {(moment: number) => void} onChoose
   */
  constructor(trace, onChoose) {
    this.moments = [0];
    for (let event = 0; event < trace.data.kind.length; event++) {
      if (trace.isKept(event)) this.moments.push(event + 1);
    }
    const sizes = this.moments.map((moment) => trace.sizeAt(moment));
    const peak = sizes.reduce((left, right) => Math.max(left, right), 1);
    const last = sizes.length - 1;
    const points = Math.max(1, Math.min(last, 300));
    const line = Array.from({ length: points + 1 }, (_, point) => {
      return `${(300 * point) / points},${62 - (58 * sizes[Math.round((last * point) / points)]) / peak}`;
    }).join(" L");
    byId("chart-line").setAttribute("d", `M${line}`);
    byId("chart-area").setAttribute("d", `M0,64 L${line} L300,64Z`);
    byId("sizes").textContent = `${formatted(sizes[0])} → ${counted(sizes[last], "node")}, at most ${formatted(peak)}`;
    byId("chart").onclick = (click) => {
      const box = byId("chart").getBoundingClientRect();
      onChoose(this.moments[Math.round((last * (click.clientX - box.left)) / box.width)] ?? 0);
    };
  }

  /** @param {number} moment */
  select(moment) {
    const x = String((300 * (firstAtLeast(this.moments, moment + 1) - 1)) / Math.max(1, this.moments.length - 1));
    byId("chart-now").setAttribute("x1", x);
    byId("chart-now").setAttribute("x2", x);
  }
}

/** @param {string} rule */
function withoutArguments(rule) {
  return rule.replace(/^([^(]+)\(.*\)$/s, "$1");
}

/**
 * @param {Trace} trace
 * @param {(filter: Filter) => void} onFilter
 */
function drawRuleTable(trace, onFilter) {
  const data = trace.data;
  /** @type {Map<string, {tried: number, fired: number, undone: number, nested: number, nanoseconds: number}>} */
  const rules = new Map();
  /** @param {string} name */
  const countsOf = (name) => {
    const counts = rules.get(name) ?? { tried: 0, fired: 0, undone: 0, nested: 0, nanoseconds: 0 };
    rules.set(name, counts);
    return counts;
  };
  // A saturation's step backwards counts for its rule.
  /** @param {string} name */
  const rowOf = (name) => withoutArguments(name).replace(/^~/, "");
  const plainNames = data.names.map(rowOf);
  for (const [name, tried] of Object.entries(data.tried)) countsOf(rowOf(name)).tried += tried;
  data.kind.forEach((kind, event) => {
    if (kind !== Kind.step && kind !== Kind.nested) return;
    const counts = countsOf(plainNames[data.rule[event]]);
    counts[kind === Kind.step ? "fired" : "nested"]++;
    counts.undone += data.undone[event];
    counts.nanoseconds += data.nanoseconds[event];
  });

  for (let root = 0; root < data.callEnd.length; root = data.callEnd[root]) {
    for (let call = root + 1; call < data.callEnd[root]; call++) {
      if (data.callKind[call] === CallKind.rule && data.callOutcome[call] === Outcome.success) countsOf(plainNames[data.callName[call]]).nested++;
    }
  }
  /** @param {string} name */
  const filterButton = (name) => {
    const source = element("button", "", name);
    /** @param {number} event */
    const accepts = (event) => plainNames[data.rule[event]] === name || trace.someCallOf(event, (call) => plainNames[data.callName[call]] === name);
    source.title = name;
    source.onclick = () => onFilter({ label: name, source, accepts });
    return source;
  };

  const hasNested = [...rules.values()].some((counts) => counts.nested > 0);
  const headings = ["rule", "tried", "fired", "undone", ...(hasNested ? ["nested"] : []), ...(data.timed ? ["ms"] : [])];
  byId("rules").append(element("tr", "", ...headings.map((heading) => element("th", "", heading))));
  const idle = [];
  for (const [name, counts] of [...rules].sort((left, right) => right[1].fired - left[1].fired)) {
    if (counts.fired + counts.nested === 0) {
      idle.push(name);
      continue;
    }
    const tried = data.outcome === "incomplete" ? "?" : formatted(counts.tried);
    const nested = hasNested ? [formatted(counts.nested)] : [];
    const cells = [filterButton(name), tried, formatted(counts.fired), formatted(counts.undone), ...nested, (counts.nanoseconds / 1e6).toFixed(2)];
    byId("rules").append(element("tr", "", ...cells.slice(0, headings.length).map((cell) => element("td", "", cell))));
  }
  byId("never").textContent = idle.length > 0 ? `Never fired: ${idle.join(", ")}` : "";

  const failures = new Map(Object.entries(data.failed));
  const callees = Object.entries(data.called).map(([name, calls]) => [filterButton(name), formatted(calls), formatted(failures.get(name) ?? 0)]);
  if (callees.length > 0) byId("callees").append(element("tr", "", ...["called by rules", "calls", "failed"].map((heading) => element("th", "", heading))));
  for (const cells of callees) byId("callees").append(element("tr", "", ...cells.map((cell) => element("td", "", cell))));
}
