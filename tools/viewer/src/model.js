// The trace, and the program at any moment of it. The files of this folder are joined into one script.

/**
 * @typedef {object} Form
 * @property {string} label
 * @property {string[]} [text]
 * @property {number} [precedence]
 * @property {number[]} [operands]
 * @property {{lead: string, name: string, from_child: number}} [binder]
 * @property {number} [variable]
 */

/**
 * What lib/engine/trace/page.cpp writes: tables as columns. A moment is 0 for the input, or an event's index plus 1.
 * @typedef {object} TraceData
 * @property {string} strategy
 * @property {string} outcome
 * @property {string} message
 * @property {boolean} timed
 * @property {number} input
 * @property {number} inputSize
 * @property {Record<string, number>} tried
 * @property {string[]} names
 * @property {Form[]} forms
 * @property {number[]} nodeForm
 * @property {number[]} nodeArity
 * @property {number[]} children
 * @property {number[]} nodeShape The same for nodes that differ only in their bound variables.
 * @property {number[]} pathParent
 * @property {number[]} pathValue
 * @property {number[]} stackParent
 * @property {number[]} stackValue
 * @property {number[]} kind
 * @property {number[]} undone
 * @property {number[]} rule
 * @property {number[]} path
 * @property {number[]} stack
 * @property {number[]} before
 * @property {number[]} after
 * @property {number[]} previous
 * @property {number[]} size
 * @property {number[]} nanoseconds
 * @property {number[]} call For each event, the root of its calls. Here and in the next three, 0 is none and n + 1 is n.
 * @property {number[]} callInput
 * @property {number[]} callResult
 * @property {number[]} callScope
 * @property {number[]} callKind Calls are in preorder.
 * @property {number[]} callName
 * @property {number[]} callReason
 * @property {number[]} callEnd Just after the last call that it led to.
 * @property {number[]} callMoment
 * @property {number[]} callOutcome
 * @property {Record<string, number>} called
 * @property {Record<string, number>} failed
 * @property {[string, string, string, string][]} definitions Name, text, comment and place.
 * @property {[string, string][]} answers A rule, and why it did not fire.
 * @property {number[]} bindingMoment
 * @property {string[]} bindingVariable
 * @property {number[]} bindingValue
 */

/** @typedef {{form: number, children: Tree[]}} OpenNode A node whose children may be replaced. */
/** @typedef {number | OpenNode} Tree */

const Kind = Object.freeze({ step: 0, reuse: 1, edit: 2, nested: 3 });
const kindNames = ["step", "reuse", "edit", "nested"];
const CallKind = Object.freeze({ rule: 0, strategy: 1 });
const Outcome = Object.freeze({ success: 0, failure: 1, stopped: 2 });

class Trace {
  /** @param {TraceData} data */
  constructor(data) {
    this.data = data;
    this.firstChild = new Uint32Array(data.nodeForm.length + 1);
    data.nodeArity.forEach((arity, node) => (this.firstChild[node + 1] = this.firstChild[node] + arity));
    this.pathDepth = new Uint32Array(data.pathParent.length);
    for (let path = 1; path < this.pathDepth.length; path++) {
      this.pathDepth[path] = this.pathDepth[data.pathParent[path]] + 1;
    }
    this.labels = new Set(data.forms.filter((form) => !form.binder && form.variable === undefined).map((form) => form.label));

    /** The moment after each kept step, from step 0, the input. */
    this.steps = [0];
    /** For each event, its number if it is a kept step, or else 0. */
    this.stepOf = new Uint32Array(data.kind.length);
    /** For each moment that was kept, the next one; 0 for the last. */
    this.next = new Uint32Array(data.kind.length + 1);
    this.last = 0;
    /** The last that is no edit. */
    this.lastListed = 0;
    data.kind.forEach((kind, event) => {
      if (kind === Kind.nested || data.undone[event]) return;
      if (kind === Kind.step) this.stepOf[event] = this.steps.push(event + 1) - 1;
      if (kind !== Kind.edit) this.lastListed = event + 1;
      this.last = this.next[this.last] = event + 1;
    });
  }

  /** The moments of the reuses and edits that go with a kept step, or of the edits that go with a reuse. @param {number} moment */
  sequelOf(moment) {
    const { kind } = this.data;
    const sequel = [];
    for (let at = moment === 0 ? 0 : this.next[moment]; at !== 0 && kind[at - 1] > kind[moment - 1]; at = this.next[at]) sequel.push(at);
    return sequel;
  }

  /** Whether one of the calls of an event passes a test. @param {number} event @param {(call: number) => boolean} accepts */
  someCallOf(event, accepts) {
    const root = (this.data.call[event] ?? 0) - 1;
    for (let call = root + 1; root >= 0 && call < this.data.callEnd[root]; call++) {
      if (accepts(call)) return true;
    }
    return false;
  }

  /** @param {number} path */
  indicesOf(path) {
    const indices = [];
    for (; path !== 0; path = this.data.pathParent[path]) indices.push(this.data.pathValue[path]);
    return indices.reverse();
  }

  /** Such as `step 3: mapFusion`. @param {number} moment */
  titleOf(moment) {
    if (moment === 0) return "the input";
    const step = this.stepOf[moment - 1];
    return `${step > 0 ? `step ${formatted(step)}` : `event ${formatted(moment)}`}: ${this.ruleOf(moment - 1)}`;
  }

  /** @param {Tree} tree */
  formOf(tree) {
    return this.data.forms[typeof tree === "number" ? this.data.nodeForm[tree] : tree.form];
  }

  /** @param {Tree} tree */
  arityOf(tree) {
    return typeof tree === "number" ? this.data.nodeArity[tree] : tree.children.length;
  }

  /**
   * @param {Tree} tree
   * @param {number} index
   * @returns {Tree}
   */
  childOf(tree, index) {
    return typeof tree === "number" ? this.data.children[this.firstChild[tree] + index] : tree.children[index];
  }

  /** @param {number} event */
  ruleOf(event) {
    const name = this.data.names[this.data.rule[event]];
    return name.startsWith("~") ? `${name.slice(1)}, backwards` : name || kindNames[this.data.kind[event]];
  }

  /** @param {number} moment */
  sizeAt(moment) {
    return moment === 0 ? this.data.inputSize : this.data.size[moment - 1];
  }

  /** Whether the event led to the result, and is worth a row. @param {number} event */
  isKept(event) {
    return !this.data.undone[event] && this.data.kind[event] <= Kind.reuse;
  }

  /**
   * @param {number} path
   * @param {number} longest How many indices to show, from the end.
   */
  pathText(path, longest) {
    const indices = [];
    for (; path !== 0 && indices.length < longest; path = this.data.pathParent[path]) {
      indices.unshift(this.data.pathValue[path]);
    }
    return (path === 0 ? "" : "…") + (indices.join(".") || "root");
  }

  /** The innermost named strategies around an event, outermost first. @param {number} event */
  strategiesOf(event) {
    const names = [];
    let stack = this.data.stack[event];
    for (; stack !== 0 && names.length < 6; stack = this.data.stackParent[stack]) {
      names.unshift(this.data.names[this.data.stackValue[stack]]);
    }
    return stack === 0 ? names : ["…", ...names];
  }
}

/** A program that is changed in place, so that a step costs only the distance from the one before. */
class Program {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.moment = 0;
    /** @type {Tree} */
    this.root = trace.data.input;
    this.path = 0;
    /** The ancestors of the subterm at `path`, from the root. @type {OpenNode[]} */
    this.ancestors = [];
    /** Which child of each leads there. @type {number[]} */
    this.indices = [];
  }

  /** @param {number} moment */
  goTo(moment) {
    const { previous, before, after } = this.trace.data;
    const ahead = [];
    while (moment !== this.moment) {
      if (moment > this.moment) {
        ahead.push(moment);
        moment = previous[moment - 1];
      } else {
        this.put(this.moment - 1, before);
        this.moment = previous[this.moment - 1];
      }
    }
    for (const next of ahead.reverse()) {
      this.put(next - 1, after);
      this.moment = next;
    }
  }

  /**
   * @param {number} event
   * @param {number[]} column
   */
  put(event, column) {
    if (this.trace.data.kind[event] === Kind.nested) return;
    this.open(this.trace.data.path[event]);
    this.setAt(this.indices.length, column[event]);
  }

  /** @param {number} path */
  open(path) {
    const { pathParent, pathValue, nodeForm, children } = this.trace.data;
    const wayDown = [];
    let fork = this.path;
    for (let target = path; target !== fork; ) {
      if (target > fork) {
        wayDown.push(pathValue[target]);
        target = pathParent[target];
      } else {
        fork = pathParent[fork];
      }
    }
    this.ancestors.length = this.indices.length = this.trace.pathDepth[fork];
    for (const index of wayDown.reverse()) {
      let node = this.at(this.indices.length);
      if (typeof node === "number") {
        const first = this.trace.firstChild;
        node = { form: nodeForm[node], children: children.slice(first[node], first[node + 1]) };
        this.setAt(this.indices.length, node);
      }
      this.ancestors.push(node);
      this.indices.push(index);
    }
    this.path = path;
  }

  /** The subterm at a depth of the open path. @param {number} depth */
  at(depth) {
    return depth === 0 ? this.root : this.ancestors[depth - 1].children[this.indices[depth - 1]];
  }

  /**
   * @param {number} depth
   * @param {Tree} tree
   */
  setAt(depth, tree) {
    if (depth === 0) this.root = tree;
    else this.ancestors[depth - 1].children[this.indices[depth - 1]] = tree;
  }

  /** The hints of the names that are bound above a depth of the open path. @param {number} depth */
  scopeAt(depth) {
    const hints = [];
    for (let level = 0; level < depth; level++) {
      const binder = this.trace.formOf(this.ancestors[level]).binder;
      if (binder && this.indices[level] >= binder.from_child) hints.push(binder.name);
    }
    return hints;
  }
}

/**
 * The index of the first number that is not below `wanted`, or the length.
 * @param {number[]} sorted
 * @param {number} wanted
 */
function firstAtLeast(sorted, wanted) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
