// Finds the events that show a text.

/** Up to this many events, each is printed for the search, so that phrases and the uses of bound names are found too. */
const mostPrintedEvents = 3000;

class Search {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    /** @type {string[] | null} */
    this.printed = null;
  }

  /**
   * A test of whether an event's rule, its strategies, its calls or its subterms contain the text.
   * @param {string} text
   * @returns {(event: number) => boolean}
   */
  testFor(text) {
    const { data, firstChild } = this.trace;
    const wanted = text.toLowerCase();
    /** @param {string} shown */
    const has = (shown) => shown.toLowerCase().includes(wanted);
    const inName = data.names.map(has);
    const inForm = data.forms.map((form) => [form.label, form.binder?.name ?? "", ...(form.text ?? [])].some(has));
    const inStack = new Uint8Array(data.stackParent.length);
    for (let stack = 1; stack < inStack.length; stack++) {
      inStack[stack] = inStack[data.stackParent[stack]] | Number(inName[data.stackValue[stack]]);
    }
    const inNode = new Uint8Array(data.nodeForm.length);
    for (let node = 0; node < inNode.length; node++) {
      inNode[node] = Number(inForm[data.nodeForm[node]]);
      for (let at = firstChild[node]; at < firstChild[node + 1]; at++) inNode[node] |= inNode[data.children[at]];
    }
    const printed = (this.printed ??= data.kind.length <= mostPrintedEvents ? this.printEvents() : []);
    return (event) =>
      inName[data.rule[event]] ||
      inStack[data.stack[event]] + inNode[data.before[event]] + inNode[data.after[event]] > 0 ||
      (printed[event]?.includes(wanted) ?? false) ||
      this.trace.someCallOf(event, (call) => inName[data.callName[call]]);
  }

  printEvents() {
    const data = this.trace.data;
    const program = new Program(this.trace);
    return data.kind.map((kind, event) => {
      program.goTo(event + 1);
      program.open(kind === Kind.nested ? 0 : data.path[event]);
      const typesetter = new Typesetter(this.trace, program.scopeAt(program.indices.length));
      return [data.before[event], data.after[event]].map((node) => typesetter.line(node, 300)).join("\n").toLowerCase();
    });
  }
}
