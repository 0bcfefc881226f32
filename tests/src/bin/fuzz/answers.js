// What an engine makes of an input, as one line. An empty line is no answer.

const isNode = typeof $node === "object";

function accepts(parse) {
  try { return Boolean(parse()); } catch { return false; }
}

// Acorn's verdicts on a script and on a module, unless V8 contradicts it. It does so where Annex B allows assigning to a
// call, and after a `let` that ends its line.
function judgeSource(text) {
  const verdicts = ["script", "module"].map((sourceType) => accepts(() => acorn.parse(text, { ecmaVersion: "latest", sourceType })));
  return verdicts[0] === accepts(() => new $node.Script(text)) ? verdicts.join() : "";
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
