// What the page says about a step beside its change: its rule, its bindings, and the calls that it made.

function showNotesIfAny() {
  byId("notes").hidden = byId("notes-divider").hidden = ["definition", "calls", "origin"].every((id) => byId(id).hidden);
}

class RuleNote {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.definitions = new Map(trace.data.definitions.map(([name, ...rest]) => [name, rest]));
  }

  /** @param {string} name */
  showDefinition(name) {
    const [text, comment, place] = this.definitions.get(name) ?? ["", "", ""];
    byId("definition").hidden = text === "";
    byId("definition-title").textContent = byId("definition-title").title = place;
    byId("comment").textContent = comment;
    byId("source").textContent = text;
    byId("bindings").replaceChildren();
    byId("source").parentElement?.scrollTo(0, 0);
  }

  /**
   * @param {number} moment
   * @param {string[]} scope
   */
  showBindings(moment, scope) {
    const { bindingMoment, bindingVariable, bindingValue } = this.trace.data;
    const typesetter = new Typesetter(this.trace, scope);
    for (let at = firstAtLeast(bindingMoment, moment); bindingMoment[at] === moment; at++) {
      byId("bindings").append(element("tr", "", element("th", "", bindingVariable[at]), element("td", "", typesetter.line(bindingValue[at], 40))));
    }
  }
}

/** The calls of a step, and those of the rules that were tried after it and made no step. */
class CallTree {
  /**
   * @param {Trace} trace
   * @param {RuleNote} note
   */
  constructor(trace, note) {
    this.trace = trace;
    this.data = trace.data;
    this.note = note;
    const ofSteps = new Set(this.data.call);
    this.attempts = this.within(0, this.data.callEnd.length).filter((root) => !ofSteps.has(root + 1));
    this.attemptMoments = this.attempts.map((root) => this.data.callMoment[root]);
  }

  /** The highest calls in a range. @param {number} first @param {number} end */
  within(first, end) {
    const calls = [];
    for (let call = first; call < end; call = this.data.callEnd[call]) calls.push(call);
    return calls;
  }

  /** @param {number} call */
  childrenOf(call) {
    return this.within(call + 1, this.data.callEnd[call]);
  }

  /** From a call that failed down to the innermost such call: by the last of a rule, and the longest of a choice. @param {number} call */
  failuresFrom(call) {
    const { callOutcome, callKind, callEnd } = this.data;
    const chain = [];
    for (let next = call; callOutcome[next] > Outcome.success; ) {
      chain.push(next);
      const children = this.childrenOf(next);
      const failed = children.slice(callKind[next] === CallKind.rule ? -1 : 0).filter((child) => callOutcome[child] !== Outcome.success);
      next = failed.reduce((best, child) => (callEnd[child] - child >= callEnd[best] - best ? child : best), failed[0]);
    }
    return chain;
  }

  /** @param {number} moment */
  select(moment) {
    const own = (this.data.call[moment - 1] ?? 0) - 1;
    const until = this.trace.sequelOf(moment).at(-1) ?? moment;
    const attempts = this.attempts.slice(firstAtLeast(this.attemptMoments, moment), firstAtLeast(this.attemptMoments, until + 1));
    const tree = byId("call-tree");
    byId("calls").hidden = own < 0 && attempts.length === 0;
    tree.replaceChildren();
    tree.scrollTo(0, 0);
    if (own >= 0) this.append(tree, this.childrenOf(own), new Set());
    if (attempts.length === 0) return;
    const chain = this.failuresFrom(attempts[attempts.length - 1]);
    if (chain.length > 1 && this.data.outcome !== "success") {
      tree.append(element("p", "cause", "The innermost failure: ", this.describe(chain[chain.length - 1])));
    }
    tree.append(element("p", "omitted", "Tried next, without a step:"));
    this.append(tree, attempts, new Set(chain.slice(0, 40)));
  }

  /**
   * @param {HTMLElement} parent
   * @param {number[]} calls
   * @param {Set<number>} opened
   */
  append(parent, calls, opened) {
    const mostRows = 100;
    for (const call of calls.slice(0, mostRows)) parent.append(this.row(call, opened));
    if (calls.length <= mostRows) return;
    const more = parent.appendChild(element("button", "", `… ${formatted(calls.length - mostRows)} more`));
    more.onclick = () => {
      more.remove();
      this.append(parent, calls.slice(mostRows), opened);
    };
  }

  /** A call's children are made when it is first opened. @param {number} call @param {Set<number>} opened */
  row(call, opened) {
    const below = this.data.callEnd[call] - call - 1;
    if (below === 0) return element("div", "leaf", this.describe(call));
    const row = element("details", "", element("summary", "", this.describe(call)));
    const fill = () => void (row.childElementCount > 1 || this.append(row, this.childrenOf(call), opened));
    row.ontoggle = fill;
    row.open = below <= 12 || opened.has(call);
    if (row.open) fill();
    return row;
  }

  /** @param {number} call */
  describe(call) {
    const data = this.data;
    const scope = [];
    for (let link = data.callScope[call] - 1; link >= 0; link = data.nodeArity[link] > 0 ? data.children[this.trace.firstChild[link]] : -1) {
      scope.push(this.trace.formOf(link).binder?.name ?? "");
    }
    const typesetter = new Typesetter(this.trace, scope.reverse());
    const [input, result] = [data.callInput[call], data.callResult[call]].map((node) => (node === 0 ? "a node" : typesetter.line(node - 1, 40)));
    const name = data.names[data.callName[call]];
    const outcome = data.callOutcome[call];
    const isRule = data.callKind[call] === CallKind.rule;
    const failure = data.callKind[call] === CallKind.strategy ? "fails" : "has no value";
    const texts = isRule
      ? [`${name}: ${input} => ${result}`, `${name} fails on ${input}`, `${name} was stopped on ${input}`]
      : [`${input} = ${result}`, `${input} ${failure}`, `${input} was stopped`];
    const text = [texts[outcome], data.names[data.callReason[call]]].filter(Boolean).join(": ");
    const style = outcome === Outcome.success ? "" : "failed";
    if (!this.note.definitions.has(name) || !text.startsWith(name)) return element("span", style, text);
    const button = element("button", "", name);
    button.title = "Show its definition";
    button.onclick = (click) => {
      click.preventDefault();
      this.note.showDefinition(name);
    };
    return element("span", style, button, text.slice(name.length));
  }
}

/** The questions that the page was made with. @param {Trace} trace */
function drawAnswers(trace) {
  trace.data.answers.forEach(([rule, answer], index) => {
    const details = element("details", "", element("summary", "", `Why not ${rule}?`), element("pre", "", answer));
    details.open = index === 0;
    byId("answers").append(details);
  });
}
