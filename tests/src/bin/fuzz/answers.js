// What an engine makes of an input, as one line. An empty line is no answer.

const isNode = typeof $262 === "undefined";

function judgeSource(text) {
  // Annex B lets sloppy code assign to a call, and acorn does not.
  let assignsToCall = false;
  const verdicts = ["script", "module"].map((sourceType) => {
    const parser = new acorn.Parser({ ecmaVersion: "latest", sourceType }, text);
    for (const method of ["toAssignable", "checkLValSimple"]) {
      parser[method] = function (node, ...rest) {
        assignsToCall ||= node?.type === "CallExpression" && !this.strict;
        return acorn.Parser.prototype[method].call(this, node, ...rest);
      };
    }
    try { return Boolean(parser.parse()); } catch { return false; }
  });
  return assignsToCall ? "" : verdicts.join();
}

function matchPattern(source, flags, ...subjects) {
  let pattern;
  try { pattern = RegExp(source, "dg" + flags); } catch (error) { return error.name; }
  const all = subjects.map((subject) => [...subject.matchAll(pattern)]);
  // V8 departs from the specification: it starts matches within a surrogate pair, loses track of `(?i:`, and
  // does not ignore the case of a single letter in `\q{…|}`.
  const splitsPair = ({ input, index }) => /[uv]/.test(flags) && input.codePointAt(index - 1) > 0xffff;
  const foldsWrongly = source.includes("i:") || (flags.includes("i") && source.includes("\\q"));
  if (isNode && (all.flat().some(splitsPair) || foldsWrongly)) return "";
  return JSON.stringify(all.map((matches) => matches.map(({ indices, groups }) => [indices, groups])));
}

function parseJson(text) {
  const exactly = (key, value) => Object.is(value, -0) ? "-0" : value;
  try { return JSON.stringify([JSON.parse(text)], exactly); } catch (error) { return error.name; }
}
