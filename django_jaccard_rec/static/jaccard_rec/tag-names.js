// Reads and writes a line of tags by the rules of text/tag_names.py, which explains them.
"use strict";
{
  const SEPARATORS = ",，、､،;；؛\\t\\n\\r\\v\\f\\x85\\u2028\\u2029";
  const WORD = "[\\p{L}\\p{N}_]";
  const NUMBER =
    `(?<!${WORD})(?<!D,)(?:[1-9]D{0,2}(?:,D{2,3}){0,3},D{3}(?!,?D)|D{1,3},DD?(?= ?%| [\\p{L}_]))`;
  const PIECE = new RegExp(
    `\\s*(?:(?:"((?:[^"]|"")*)"|“([^“”]*)”)[^\\S${SEPARATORS}]*` +
      `|((?:${NUMBER.replaceAll("D", "\\p{Nd}")}|[^${SEPARATORS}])*))([${SEPARATORS}]|$)`,
    "gu",
  );
  const UNCLOSED = /^["“][^"“”]*$/;
  const HASH = /[#＃](?=[^\s#＃\ufe0f\u20e3])/gu;
  const HASH_IN_TEXT = new RegExp(`(?<!\\S)${HASH.source}(?!\\p{Nd}+(?!${WORD}))`, "u");
  const NEEDS_QUOTES = new RegExp(`^["“]|(?<!\\S)[#＃]|[${SEPARATORS}]`, "u");
  // A comma that the next keys may yet make part of a number.
  const OPEN_NUMBER = /\d,$|\d,\d+ ?$/;

  const withoutHashes = (bare) => {
    const words = bare.trim().split(/\s+/);
    const allHashtags = words.every((word) => word.search(HASH) === 0);
    return bare.split(allHashtags && bare.match(HASH).length > 1 ? HASH : HASH_IN_TEXT);
  };

  // The names in `text`. While someone is `typing`, the unfinished end is left as `rest`.
  const split = (text, typing = false) => {
    const names = [];
    let rest = "";
    if (typing && OPEN_NUMBER.test(text)) return { names, rest: text };
    for (const piece of text.matchAll(PIECE)) {
      const [, straight, curly, bare, end] = piece;
      const unclosed = UNCLOSED.test(bare ?? "");
      if (typing && (unclosed || !end)) {
        rest = text.slice(piece.index).trimStart();
        break;
      }
      if (unclosed) {
        const [line, ...others] = text.slice(piece.index).trimStart().slice(1).split(/[\t\n]/);
        names.push(line.replace(/["”]\s*$/, ""), ...split(others.join("\n")).names);
        break;
      }
      names.push(...(bare ? withoutHashes(bare) : [straight?.replaceAll('""', '"') ?? curly ?? ""]));
    }
    return { names: names.map((name) => name.trim().replace(/\s+/g, " ")).filter(Boolean), rest };
  };

  const quote = (name) => (NEEDS_QUOTES.test(name) ? `"${name.replaceAll('"', '""')}"` : name);

  const format = (names) => names.map(quote).join(", ");
  const fold = (name) => name.normalize("NFKC").toLowerCase();

  window.jaccardRecTagNames = { split, format, fold };
}
