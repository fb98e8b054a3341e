// Follows a subterm back to the input. lib/engine/trace/origin.cpp follows the same rules.

/** @typedef {{moment: number, role: "made" | "changed" | "moved"}} Link */

class OriginFinder {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.program = new Program(trace);
    /** The unfolded size of each node. */
    this.sizes = new Float64Array(trace.data.nodeForm.length).fill(1);
    for (let node = 0; node < this.sizes.length; node++) {
      for (let at = trace.firstChild[node]; at < trace.firstChild[node + 1]; at++) this.sizes[node] += this.sizes[trace.data.children[at]];
    }
    /** The path of the subterm in the program that has been reached. @type {number[]} */
    this.focus = [];
  }

  /**
   * The steps that had a part in the subterm at a path, the latest first.
   * @param {number} moment
   * @param {number[]} path
   * @returns {Generator<Link>}
   */
  *follow(moment, path) {
    const { data, pathDepth } = this.trace;
    this.focus = [...path];
    /** The path of the event in hand, and how many of its first indices the focus has too. @type {number[]} */
    const at = [];
    let shared = 0;
    for (let chain = 0; moment > 0; moment = data.previous[moment - 1]) {
      const event = moment - 1;
      if (data.kind[event] === Kind.nested) continue;
      const down = [];
      for (let target = data.path[event]; target !== chain; ) {
        if (target > chain) down.push(data.pathValue[target]);
        if (target > chain) target = data.pathParent[target];
        else chain = data.pathParent[chain];
      }
      shared = Math.min(shared, (at.length = pathDepth[chain]));
      for (const index of down.reverse()) at.push(index);
      chain = data.path[event];
      while (shared < at.length && at[shared] === this.focus[shared]) shared++;

      const isInside = shared === this.focus.length && at.length > shared;
      if (!isInside && shared < at.length) continue;
      if (data.kind[event] === Kind.edit) {
        if (!isInside) this.undoEdit(event, at.length);
      } else if (isInside) {
        yield { moment, role: "changed" };
      } else if (data.kind[event] === Kind.reuse && this.findTwin(event, at.length)) {
        shared = 0;
        yield { moment, role: "moved" };
      } else {
        yield { moment, role: this.undoStep(event, at.length) };
      }
    }
  }

  /** @param {Tree} tree @param {number} index */
  nodeUnder(tree, index) {
    return index < this.trace.arityOf(tree) ? /** @type {number} */ (this.trace.childOf(tree, index)) : -1;
  }

  /** An edit only regroups children, and keeps the last ones last. @param {number} event @param {number} depth */
  undoEdit(event, depth) {
    let before = this.trace.data.before[event];
    let after = this.trace.data.after[event];
    for (let level = depth; level < this.focus.length; level++) {
      const index = this.focus[level] + this.trace.arityOf(before) - this.trace.arityOf(after);
      after = this.nodeUnder(after, this.focus[level]);
      if (index < 0 || after < 0) return void (this.focus.length = level);
      before = this.nodeUnder(before, (this.focus[level] = index));
    }
  }

  /** @param {number} event @param {number} depth */
  undoStep(event, depth) {
    const { before, after, nodeShape } = this.trace.data;
    let then = before[event];
    // The largest part around the subterm that was there before, in the same place if it can be.
    for (let level = depth, now = after[event]; now >= 0; level++) {
      if (then >= 0 && nodeShape[then] === nodeShape[now]) return "moved";
      const place = this.placeOf(now, before[event]);
      if (place) {
        this.focus = this.focus.slice(0, depth).concat(place, this.focus.slice(level));
        return "moved";
      }
      if (level === this.focus.length) break;
      now = this.nodeUnder(now, this.focus[level]);
      if (then >= 0) then = this.nodeUnder(then, this.focus[level]);
    }
    this.focus.length = depth;
    return "made";
  }

  /** Goes on from the subterm whose result a reuse took, if that is still in the program. @param {number} event @param {number} depth */
  findTwin(event, depth) {
    this.program.goTo(this.trace.data.previous[event]);
    const place = this.placeOf(this.trace.data.after[event], this.program.root);
    if (place) this.focus = place.concat(this.focus.slice(depth));
    return place !== null;
  }

  /** The highest place in a tree that has the shape of a node. @param {number} node @param {Tree} root */
  placeOf(node, root) {
    const queue = [{ tree: root, parent: -1, index: 0 }];
    const seen = new Set();
    for (let next = 0; next < queue.length; next++) {
      const { tree } = queue[next];
      if (this.hasShapeOf(tree, node)) {
        const upwards = [];
        for (let entry = queue[next]; entry.parent >= 0; entry = queue[entry.parent]) upwards.push(entry.index);
        return upwards.reverse();
      }
      for (let index = 0; index < this.trace.arityOf(tree); index++) {
        const child = this.trace.childOf(tree, index);
        if (typeof child === "number" && (this.sizes[child] < this.sizes[node] || seen.has(child))) continue;
        seen.add(child);
        queue.push({ tree: child, parent: next, index });
      }
    }
    return null;
  }

  /** @param {Tree} root @param {number} node */
  hasShapeOf(root, node) {
    const trace = this.trace;
    /** @type {[Tree, number][]} */
    const pending = [[root, node]];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [tree, other] = next;
      if (typeof tree === "number") {
        if (trace.data.nodeShape[tree] !== trace.data.nodeShape[other]) return false;
        continue;
      }
      if (trace.formOf(tree).label !== trace.formOf(other).label || tree.children.length !== trace.arityOf(other)) return false;
      tree.children.forEach((child, index) => pending.push([child, this.nodeUnder(other, index)]));
    }
    return true;
  }
}

/** Lets the pointer ask where a part of the program came from. */
class OriginPanel {
  /**
   * @param {Trace} trace
   * @param {Stage} stage
   * @param {(moment: number) => void} onJump
   */
  constructor(trace, stage, onJump) {
    this.trace = trace;
    this.stage = stage;
    this.onJump = onJump;
    /** @type {OriginFinder | null} */
    this.finder = null;
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
    this.hint = byId("pointed").textContent;
    this.timer = 0;
    byId("program").onpointerover = (move) => this.point(move.target);
    byId("program").onpointerleave = () => this.point(null);
    byId("program").onclick = (click) => this.choose(click.target);
    byId("close-origin").onclick = () => {
      byId("origin").hidden = true;
      showNotesIfAny();
    };
  }

  /** @param {{moment: number, path: number[]}} subterm */
  linksOf({ moment, path }) {
    return (this.finder ??= new OriginFinder(this.trace)).follow(moment, path);
  }

  /** @param {EventTarget | null} target */
  point(target) {
    const subterm = this.stage.subtermAt(target);
    byId("program").querySelector(".pointed")?.classList.remove("pointed");
    subterm?.element.classList.add("pointed");
    byId("pointed").textContent = this.hint;
    clearTimeout(this.timer);
    // In a long run over a deep program, the answer can wait for a click.
    if (!subterm || subterm.moment * subterm.path.length > 2e7) return;
    this.timer = window.setTimeout(() => {
      byId("pointed").textContent = "From the input";
      for (const { moment, role } of this.linksOf(subterm)) {
        if (role === "made") return void (byId("pointed").textContent = `Made by ${this.trace.titleOf(moment)}`);
      }
    }, 40);
  }

  /** @param {EventTarget | null} target */
  choose(target) {
    const mostRows = 500;
    const subterm = this.stage.subtermAt(target);
    if (!subterm || getSelection()?.isCollapsed === false) return;
    const links = [...this.linksOf(subterm)];
    const place = this.finder?.focus.slice(-24).join(".") || "root";
    this.rows.clear();
    /** @type {(moment: number, text: string) => HTMLElement} */
    const row = (moment, text) => {
      const button = element("button", "", text);
      button.onclick = () => this.onJump(moment);
      this.rows.set(moment, button);
      return button;
    };
    byId("trail").replaceChildren(
      ...links.slice(0, mostRows).map(({ moment, role }) => row(moment, `${role} by ${this.trace.titleOf(moment)}`)),
      links.length > mostRows ? `… ${formatted(links.length - mostRows)} more` : "",
      row(0, `from the input at ${place}`),
    );
    byId("origin-title").textContent = `Origin of ${subterm.element.textContent?.replace(/\n */g, "").slice(0, 80)}`;
    byId("origin").hidden = false;
    this.onJump(links.find((link) => link.role === "made")?.moment ?? 0);
  }

  /** @param {number} moment */
  select(moment) {
    this.point(null);
    for (const [own, row] of this.rows) row.classList.toggle("current", own === moment);
    const current = this.rows.get(moment);
    if (current) byId("trail").scrollTop = current.offsetTop - byId("trail").clientHeight / 2;
  }
}
