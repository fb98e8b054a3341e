// Prints an outline into an element, on as many lines as it needs. lib/engine/trace/print.cpp follows the same rules.

/**
 * @typedef {object} Word
 * @property {string} text
 * @property {string} style
 * @property {number} [level] For a name that the printed term binds: how many binders are around its own.
 * @property {boolean} [binds] This is where it is bound.
 */
/**
 * @typedef {object} Phrase
 * @property {(Word | Phrase)[]} parts
 * @property {number} width On one line.
 * @property {string} style
 * @property {Outline} outline
 * @property {boolean} parenthesised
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
 * The words of a phrase, and of each phrase in it. Children come before their parents.
 * @param {Phrase} whole
 */
function wordsByPhrase(whole) {
  /** @type {Map<Phrase, Word[]>} */
  const found = new Map();
  /** @type {(part: Word | Phrase) => Word[]} */
  const wordsOf = (part) => {
    if ("text" in part) return [part];
    const words = part.parts.flatMap(wordsOf);
    found.set(part, words);
    return words;
  };
  wordsOf(whole);
  return found;
}

/** @param {Word[]} words */
function textOfWords(words) {
  return words.map((word) => word.text).join("");
}

/**
 * The same for texts that differ only by renaming. A name that the text does not bind counts as renamed only if
 * the other side of the step lacks it: two variables that have changed places are a change.
 * @param {Word[]} words
 * @param {Set<string>} otherNames
 */
function textUpToRenaming(words, otherNames) {
  const own = words.find((word) => word.binds)?.level ?? Infinity;
  /** @param {Word} word */
  const isRenamed = ({ level, text }) => level !== undefined && (level >= own || !otherNames.has(text));
  const levels = [...new Set(words.filter(isRenamed).map((word) => word.level ?? 0))].sort((left, right) => left - right);
  return words.map((word) => (isRenamed(word) ? `\0${levels.indexOf(word.level ?? 0)}` : word.text)).join("");
}

/**
 * Dims the parts that read the same on both sides of a step, so that the change stands out.
 * Returns whether it cut any of them short.
 * @param {Phrase[]} sides
 * @param {number} longest How many characters of such a part to keep.
 */
function dimCommonParts(sides, longest) {
  const words = sides.map(wordsByPhrase);
  const names = sides.map((side, index) => new Set(words[index].get(side)?.flatMap((word) => (word.binds ? word.text : []))));
  const keys = words.map((found, side) =>
    [...found].map(([phrase, own]) => textUpToRenaming(phrase.parenthesised ? own.slice(1, -1) : own, names[1 - side])),
  );
  let shortened = false;
  words.forEach((found, side) => {
    const opposite = new Set(keys[1 - side]);
    [...found].forEach(([phrase, own], index) => {
      if (opposite.has(keys[side][index]) && phrase !== sides[side]) {
        const text = textOfWords(own);
        phrase.style = "same";
        if (text.length > longest) phrase.parts = [{ text: `${text.slice(0, longest - 1)}…`, style: "" }];
        shortened ||= text.length > longest;
      }
      phrase.width = phrase.parts.reduce((sum, part) => sum + ("text" in part ? part.text.length : part.width), 0);
    });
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
    this.scopeDepth = scope.length;
    this.abridged = false;
    /** If set, each subterm gets an element of its own, and is entered here. @type {Map<Element, Outline> | null} */
    this.elements = null;
    this.indentStep = 2;
    this.deepestIndent = 0;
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
    const fragment = document.createDocumentFragment();
    // Deep code takes smaller steps, and past that it scrolls: its nesting stays in sight.
    for (this.indentStep of [2, 1]) {
      this.column = this.deepestIndent = 0;
      fragment.replaceChildren();
      this.write(phrase, fragment, 0);
      if (this.deepestIndent <= columns / 2) break;
    }
    fragment.normalize();
    target.replaceChildren(fragment);
    target.scrollTo(0, 0);
  }

  /** A subterm's upper levels, as many as have `budget` nodes. @param {Tree} tree @param {number} budget */
  phraseOf(tree, budget) {
    const outline = closedOutline(tree);
    showLevels(this.trace, [outline], budget);
    return this.phrase(outline);
  }

  /** The same, as one line of text. @param {Tree} tree @param {number} budget */
  line(tree, budget) {
    /** @type {(part: Word | Phrase) => string} */
    const textOf = (part) => ("text" in part ? part.text : part.parts.map(textOf).join(""));
    return textOf(this.phraseOf(tree, budget));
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
    const phrase = { parts: [], width: 0, style: outline.marked ? "marked" : "", flush: false, outline, parenthesised: false };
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
    const parenthesised = (phrase.parenthesised = (form.precedence ?? 100) < neededPrecedence);
    if (parenthesised) word("(");
    const binder = form.binder;
    if (binder) {
      word(binder.lead, "keyword");
      add({ text: this.names.choose(binder.name), style: "variable", binds: true, level: this.names.names.length });
    }
    const level = this.names.names.length - 1 - (form.variable ?? 0);
    if (form.variable !== undefined) add({ text: this.names.find(form.variable), style: "variable", level: level >= this.scopeDepth ? level : undefined });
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
    if (phrase.style !== "" || this.elements) {
      const own = parent.appendChild(element(phrase.style === "marked" ? "mark" : "span", phrase.style));
      this.elements?.set(own, phrase.outline);
      parent = own;
    }
    const margin = Math.max(this.columns, indent + Math.min(this.columns, 28));
    const fits = this.column + phrase.width <= margin;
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
      const overflows = this.column + part.width + 2 > margin;
      holdsLargeChild ||= this.lines > firstLine && part.width > 24;
      const breaks = !fits && !opens && (overflows || childBroke || holdsLargeChild || part.flush);
      const inner = part.flush || (opens && !breaks) ? indent : indent + this.indentStep;
      if (breaks) {
        this.column = inner;
        this.deepestIndent = Math.max(this.deepestIndent, inner);
        this.lines++;
        parent.append("\n" + " ".repeat(this.column));
      }
      const lineBefore = this.lines;
      this.write(part, parent, inner);
      childBroke = this.lines > lineBefore;
    }
  }
}
