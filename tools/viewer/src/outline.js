// Chooses which nodes of a large term to show.

/**
 * A node that is shown. `children` is null while they are not.
 * @typedef {object} Outline
 * @property {Tree} tree
 * @property {number} depth
 * @property {Outline[] | null} children
 * @property {number} first The index of the first child that is shown.
 * @property {boolean} marked
 * @property {Outline | null} parent
 * @property {number} index Among the children of its parent.
 */

/** Layout recurses, so nothing deeper is shown. */
const deepestOutline = 500;

/**
 * @param {Tree} tree
 * @param {Outline | null} [parent]
 * @returns {Outline}
 */
function closedOutline(tree, parent = null, index = 0) {
  return { tree, depth: parent ? parent.depth + 1 : 0, children: null, first: 0, marked: false, parent, index };
}

/**
 * Shows up to `count` children of a node, from `first`.
 * @param {Trace} trace
 * @param {Outline} outline
 * @param {number} first
 * @param {number} count
 */
function showChildren(trace, outline, first, count) {
  const length = Math.min(count, trace.arityOf(outline.tree) - first);
  outline.first = first;
  outline.children = Array.from({ length }, (_, index) =>
    closedOutline(trace.childOf(outline.tree, first + index), outline, first + index),
  );
  return outline.children;
}

/**
 * Opens the outlines level by level, until `budget` more nodes are shown.
 * @param {Trace} trace
 * @param {Outline[]} queue
 * @param {number} budget
 */
function showLevels(trace, queue, budget) {
  for (let next = 0; next < queue.length && budget > 0; next++) {
    if (queue[next].depth >= deepestOutline) continue;
    const children = showChildren(trace, queue[next], 0, Math.max(budget, 4));
    budget -= children.length;
    for (const child of children) queue.push(child);
  }
}

/**
 * The program from depth `top` of its open path: that path, the subterm at its end, and what is nearest.
 * @param {Program} program
 * @param {number} top
 * @param {number} budget
 * @param {number} widest How many children an ancestor shows.
 */
function outlineAround(program, top, budget, widest) {
  const root = closedOutline(program.at(top));
  let focus = root;
  /** @type {Outline[]} */
  let siblings = [];
  for (const index of program.indices.slice(top)) {
    const first = Math.max(0, Math.min(index - (widest >> 1), program.trace.arityOf(focus.tree) - widest));
    const children = showChildren(program.trace, focus, first, widest);
    focus = children[index - first];
    siblings = children.filter((child) => child !== focus).concat(siblings);
  }
  showLevels(program.trace, [focus], budget);
  showLevels(program.trace, siblings, budget);
  return { root, focus };
}
