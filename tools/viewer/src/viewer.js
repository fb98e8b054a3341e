// Joins the parts of the page to the keyboard, the filters and the address.

class Viewer {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.moment = 0;
    /** @type {Filter | null} */
    this.filter = null;
    this.address = "";
    this.addressTimer = 0;
    restoreTheme();
    /** @param {number} moment */
    const choose = (moment) => this.jump(moment);
    /** @param {Filter} filter */
    const narrow = (filter) => {
      this.filter = filter.source === this.filter?.source ? null : filter;
      this.applyFilters();
    };
    this.stage = new Stage(trace);
    this.list = new StepList(trace, choose);
    this.tree = new StrategyTree(trace, narrow);
    this.chart = new SizeChart(trace, choose);
    this.search = new Search(trace);
    this.note = new RuleNote(trace);
    this.calls = new CallTree(trace, this.note);
    this.origins = new OriginPanel(trace, this.stage, choose);
    drawAnswers(trace);
    drawRuleTable(trace, narrow);
    this.drawHeader();
    this.listen();
    // If nothing was kept, what was undone is all there is to see.
    inputById("all").checked = trace.steps.length === 1;
    this.followAddress();
  }

  drawHeader() {
    const data = this.trace.data;
    document.title = `${data.strategy} · hoist trace`;
    byId("strategy").textContent = byId("strategy").title = data.strategy;
    byId("outcome").textContent = `${data.outcome} · ${counted(this.trace.steps.length - 1, "step")}`;
    byId("outcome").classList.toggle("good", data.outcome === "success");
    byId("message").textContent = data.message;
    byId("message").hidden = data.message === "";
    byId("all-label").hidden = data.kind.every((_, event) => this.trace.isKept(event));
  }

  listen() {
    /** @type {Record<string, () => void>} */
    const buttons = {
      first: () => this.jump(this.list.moments[0] ?? this.moment),
      back: () => this.move(-1),
      forward: () => this.move(1),
      last: () => this.jump(this.list.moments.at(-1) ?? this.moment),
      result: () => this.jump(this.trace.lastListed),
      copy: () => this.copyLink(),
      theme: toggleTheme,
      side: () => {
        this.stage.showsBefore = !this.stage.showsBefore;
        this.stage.draw(this.moment);
      },
      more: () => {
        this.stage.zoom *= 4;
        this.stage.draw(this.moment);
      },
      less: () => {
        this.stage.zoom = Math.max(1, this.stage.zoom / 4);
        this.stage.draw(this.moment);
      },
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;

    const keys = new Map([
      ["Home", buttons.first],
      ["End", buttons.last],
      ["ArrowLeft", buttons.back],
      ["ArrowUp", buttons.back],
      ["k", buttons.back],
      ["ArrowRight", buttons.forward],
      ["ArrowDown", buttons.forward],
      ["j", buttons.forward],
      ["PageUp", () => this.move(-25)],
      ["PageDown", () => this.move(25)],
      ["b", buttons.side],
      ["c", buttons.copy],
      ["t", buttons.theme],
      ["u", () => byId("all").click()],
      ["/", () => byId("search").focus()],
    ]);
    document.addEventListener("keydown", (press) => {
      const typing = press.target === byId("search");
      if (press.ctrlKey || press.metaKey || press.altKey) return;
      if (press.key === "Escape") this.clearFilters();
      if (typing && ["Enter", "Escape"].includes(press.key)) byId("list").focus();
      const action = keys.get(press.key);
      if (!action || (typing && !["ArrowUp", "ArrowDown"].includes(press.key))) return;
      press.preventDefault();
      action();
    });
    byId("search").oninput = byId("all").onchange = () => this.applyFilters();
    byId("slider").oninput = () => this.show(this.list.moments[inputById("slider").valueAsNumber] ?? this.moment);
    window.addEventListener("hashchange", () => this.followAddress());
    const redraw = () => {
      this.stage.columns = null;
      this.show(this.moment);
    };
    window.addEventListener("resize", redraw);
    for (const divider of document.querySelectorAll(".divider")) enableDivider(/** @type {HTMLElement} */ (divider), redraw);
  }

  /** `#step=N` is a kept step, and `#event=N` any event. */
  followAddress() {
    const [, kind, number] = /^#(step|event)=(\d+)$/.exec(location.hash) ?? ["", "step", "1"];
    const steps = this.trace.steps;
    this.reveal(kind === "step" ? steps[Math.min(Number(number), steps.length - 1)] : Math.min(Number(number), this.trace.stepOf.length));
  }

  /** Shows a moment, and drops the filters if they hide it. @param {number} moment */
  reveal(moment) {
    if (this.list.moments[this.list.rowOf(moment)] === moment) return this.show(moment);
    this.moment = moment;
    if (moment > 0 && !this.trace.isKept(moment - 1)) inputById("all").checked = true;
    this.clearFilters();
  }

  /** Goes to a moment so that the browser's Back returns from it. @param {number} moment */
  jump(moment) {
    const from = this.address;
    this.reveal(moment);
    if (this.address === from) return;
    history.replaceState(null, "", from);
    history.pushState(null, "", this.address);
  }

  async copyLink() {
    const say = (/** @type {string} */ text) => (byId("copy").textContent = text);
    try {
      await navigator.clipboard.writeText(new URL(this.address, location.href).href);
      say("Copied");
    } catch {
      say("Copy the address");
    }
    window.setTimeout(() => say("Copy link"), 1500);
  }

  clearFilters() {
    this.filter = null;
    inputById("search").value = "";
    this.applyFilters();
  }

  applyFilters() {
    const text = inputById("search").value.trim();
    const found = text === "" ? null : this.search.testFor(text);
    const all = inputById("all").checked;
    const narrowed = found !== null || this.filter !== null;
    const moments = narrowed ? [] : [0];
    let hidden = 0;
    for (let event = 0; event < this.trace.stepOf.length; event++) {
      if ((found && !found(event)) || (this.filter && !this.filter.accepts(event))) continue;
      if (all || this.trace.isKept(event)) moments.push(event + 1);
      else if (this.trace.data.kind[event] !== Kind.edit) hidden++;
    }
    this.list.setMoments(moments);
    inputById("slider").max = String(Math.max(0, moments.length - 1));
    const clear = element("button", "chip", element("span", "", this.filter?.label ?? text), element("span", "", "×"));
    clear.title = "Clear the filter (Escape)";
    clear.onclick = () => this.clearFilters();
    byId("found").replaceChildren(...(narrowed ? [`${formatted(moments.length)} found `, clear] : []));
    if (narrowed && hidden > 0) byId("found").append(`${counted(hidden, "undone or nested step")} hidden`);
    this.show(moments[this.list.rowOf(this.moment)] ?? moments.at(-1) ?? this.moment);
  }

  /** @param {number} rows */
  move(rows) {
    const moments = this.list.moments;
    let row = this.list.rowOf(this.moment);
    if (moments[row] !== this.moment && rows > 0) row--;
    this.show(moments[Math.max(0, Math.min(row + rows, moments.length - 1))] ?? this.moment);
  }

  /** @param {number} moment */
  show(moment) {
    // Showing more is slow, so it lasts only for the step at which it was asked for.
    if (moment !== this.moment) this.stage.zoom = 1;
    this.moment = moment;
    // The notes take their room first, so that the program scrolls to its mark in what is left.
    this.note.showDefinition(moment === 0 ? "" : this.trace.data.names[this.trace.data.rule[moment - 1]]);
    this.calls.select(moment);
    showNotesIfAny();
    this.stage.draw(moment);
    this.note.showBindings(moment, this.stage.scope);
    this.origins.select(moment);
    this.list.select(moment);
    this.tree.select(moment);
    this.chart.select(moment);
    inputById("slider").value = String(this.list.rowOf(moment));

    const step = moment === 0 ? 0 : this.trace.stepOf[moment - 1];
    const numbered = moment === 0 || step > 0;
    const address = (this.address = numbered ? `#step=${step}` : `#event=${moment}`);
    byId("link").setAttribute("href", address);
    byId("link").textContent = numbered
      ? `step ${formatted(step)} of ${formatted(this.trace.steps.length - 1)}`
      : `event ${formatted(moment)}`;
    // Browsers limit how often a page may change its address, and a held key would pass that limit.
    clearTimeout(this.addressTimer);
    const entry = location.hash;
    // Back or Forward may have gone to another entry meanwhile, before the page hears of it.
    this.addressTimer = window.setTimeout(() => location.hash === entry && history.replaceState(null, "", address), 150);
  }
}

document.addEventListener("DOMContentLoaded", () => new Viewer(new Trace(JSON.parse(byId("data").textContent ?? ""))));
