// Prints an outline into an element, on as many lines as it needs. lib/engine/trace/print.cpp follows the same rules.

/** @typedef {{text: string, style: string}} Word */
/**
 * @typedef {object} Phrase
 * @property {(Word | Phrase)[]} parts
 * @property {number} width On one line.
 * @property {string} style
 * @property {boolean} flush It needs no indent, as the body of a `let`.
 */

/** Gives each binder in scope a name that no other has. */
class BoundNames {
  /**
   * @param {Set<string>} labels
   * @param {string[]} hints
   */
  constructor(labels, hints) {
    this.labels = labels;
    /** @type {string[]} */
    this.names = [];
    /** @type {Set<string>} */
    this.taken = new Set();
    /** @type {Map<string, number>} */
    this.uses = new Map();
    for (const hint of hints) this.push(hint);
  }

  /** @param {string} hint */
  choose(hint) {
    for (let number = this.uses.get(hint) ?? 0; ; number++) {
      const name = number === 0 ? hint : hint + number;
      if (!this.labels.has(name) && !this.taken.has(name)) return name;
    }
  }

  /** @param {string} hint */
  push(hint) {
    const name = this.choose(hint);
    this.names.push(name);
    this.taken.add(name);
    this.uses.set(hint, (this.uses.get(hint) ?? 0) + 1);
  }

  /** @param {string} hint */
  pop(hint) {
    this.taken.delete(this.names.pop() ?? "");
    this.uses.set(hint, (this.uses.get(hint) ?? 1) - 1);
  }

  /** @param {number} index */
  find(index) {
    return this.names[this.names.length - 1 - index] ?? `$${index - this.names.length}`;
  }
}

/**
 * @param {Form} form
 * @param {number} child
 */
function textBefore(form, child) {
  const text = form.text ?? [];
  if (text.length < 2) return child === 0 ? "(" : ", ";
  return text.length === 2 && child > 0 ? ", " : text[Math.min(child, text.length - 2)];
}

/**
 * Dims the parts that read the same on both sides of a step, so that the change stands out.
 * Returns whether it cut any of them short.
 * @param {Phrase[]} sides
 * @param {number} longest How many characters of such a part to keep.
 */
function dimCommonParts(sides, longest) {
  const texts = sides.map((side) => {
    /** @type {Map<Phrase, string>} */
    const found = new Map();
    /** @type {(part: Word | Phrase) => string} */
    const textOf = (part) => {
      if ("text" in part) return part.text;
      const text = part.parts.map(textOf).join("");
      found.set(part, text);
      return text;
    };
    textOf(side);
    return found;
  });
  let shortened = false;
  texts.forEach((found, side) => {
    const opposite = new Set(texts[1 - side].values());
    // Children come before their parents here.
    for (const [phrase, text] of found) {
      if (opposite.has(text) && phrase !== sides[side]) {
        phrase.style = "same";
        if (text.length > longest) phrase.parts = [{ text: `${text.slice(0, longest - 1)}…`, style: "" }];
        shortened ||= text.length > longest;
      }
      phrase.width = phrase.parts.reduce((sum, part) => sum + ("text" in part ? part.text.length : part.width), 0);
    }
  });
  return shortened;
}

class Typesetter {
  /**
   * @param {Trace} trace
   * @param {string[]} scope
   */
  constructor(trace, scope) {
    this.trace = trace;
    this.names = new BoundNames(trace.labels, scope);
    this.abridged = false;
    this.column = 0;
    this.lines = 0;
    this.columns = 80;
  }

  /**
   * @param {Phrase} phrase
   * @param {HTMLElement} target
   * @param {number} columns
   */
  fill(phrase, target, columns) {
    this.columns = columns;
    this.column = 0;
    const fragment = document.createDocumentFragment();
    this.write(phrase, fragment, 0);
    fragment.normalize();
    target.replaceChildren(fragment);
  }

  /**
   * @param {Outline} outline
   * @param {number} [neededPrecedence]
   * @returns {Phrase}
   */
  phrase(outline, neededPrecedence = 0) {
    const form = this.trace.formOf(outline.tree);
    const arity = this.trace.arityOf(outline.tree);
    const text = form.text ?? [];
    /** @type {Phrase} */
    const phrase = { parts: [], width: 0, style: outline.marked ? "marked" : "", flush: false };
    /** @param {Word | Phrase} part */
    const add = (part) => {
      phrase.parts.push(part);
      phrase.width += "text" in part ? part.text.length : part.width;
    };
    /** @type {(text: string, style?: string) => void} */
    const word = (text, style = "") => void (text === "" || add({ text, style }));
    /** @param {string} text */
    const omit = (text) => {
      this.abridged = true;
      word(text, "omitted");
    };

    if (arity > 0 && outline.children === null && text.length >= 2) {
      omit("…");
      return phrase;
    }
    const parenthesised = (form.precedence ?? 100) < neededPrecedence;
    if (parenthesised) word("(");
    const binder = form.binder;
    if (binder) {
      word(binder.lead, "keyword");
      word(this.names.choose(binder.name), "variable");
    }
    if (form.variable !== undefined) word(this.names.find(form.variable), "variable");
    else if (arity === 0) word(text[0] ?? form.label, /^[-\d"]/.test(form.label) ? "literal" : "");
    else if (text.length < 2) word(text[0] ?? form.label, "call");

    const children = outline.children ?? [];
    if (outline.first > 0) {
      word(textBefore(form, 0));
      omit(`… ${formatted(outline.first)} more`);
    }
    children.forEach((child, offset) => {
      const index = outline.first + offset;
      const bound = binder && index >= binder.from_child ? binder : null;
      word(textBefore(form, index));
      if (bound) this.names.push(bound.name);
      add({ ...this.phrase(child, form.operands?.[index] ?? 0), flush: bound !== null && index > 0 });
      if (bound) this.names.pop(bound.name);
    });
    const shown = outline.first + children.length;
    if (shown < arity) {
      word(textBefore(form, shown));
      omit(shown === 0 ? "…" : `… ${formatted(arity - shown)} more`);
    }
    word(text.length >= 2 ? text[text.length - 1] : arity > 0 ? ")" : "");
    if (parenthesised) word(")");
    return phrase;
  }

  /**
   * @param {Phrase} phrase
   * @param {ParentNode} parent
   * @param {number} indent
   */
  write(phrase, parent, indent) {
    if (phrase.style !== "") parent = parent.appendChild(element(phrase.style === "marked" ? "mark" : "span", phrase.style));
    const fits = this.column + phrase.width <= this.columns;
    const firstLine = this.lines;
    let childBroke = false;
    let holdsLargeChild = false;
    for (const [index, part] of phrase.parts.entries()) {
      if ("text" in part) {
        parent.append(part.style === "" ? part.text : element("span", part.style, part.text));
        const newline = part.text.lastIndexOf("\n");
        this.column = newline < 0 ? this.column + part.text.length : part.text.length - newline - 1;
        continue;
      }
      const opens = index === 0 || (index === 1 && "text" in phrase.parts[0] && phrase.parts[0].text === "(");
      const overflows = this.column + part.width + 2 > this.columns;
      holdsLargeChild ||= this.lines > firstLine && part.width > 24;
      const breaks = !fits && !opens && (overflows || childBroke || holdsLargeChild || part.flush);
      const inner = part.flush || (opens && !breaks) ? indent : indent + 2;
      if (breaks) {
        this.column = Math.min(inner, this.columns >> 1);
        this.lines++;
        parent.append("\n" + " ".repeat(this.column));
      }
      const lineBefore = this.lines;
      this.write(part, parent, inner);
      childBroke = this.lines > lineBefore;
    }
  }
}
