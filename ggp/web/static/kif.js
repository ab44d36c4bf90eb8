// Terms, as the server spells them.

/** The words of a term, without its parentheses: "(cell 1 2 x)" has "cell", "1", "2" and "x". */
export const wordsOf = (text) => text.match(/[^\s()]+/g) ?? [];

/** Without the outer parentheses. */
export const bare = (text) => text.replace(/^\((.*)\)$/s, "$1");

/** The arguments of each fact of one relation, with numbers as numbers. */
export const argumentsOf = (facts, relation) =>
  facts
    .map(termOf)
    .filter((term) => term[0] === relation)
    .map((term) => term.slice(1));

export const termOf = (text) => wordsOf(text.toLowerCase()).map((word) => (/^\d+$/.test(word) ? Number(word) : word));

export const naturally = new Intl.Collator("en", { numeric: true }).compare;
