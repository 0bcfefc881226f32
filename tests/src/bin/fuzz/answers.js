// What an engine makes of an input, as one line. An empty line is no answer.

const isNode = typeof $262 === "undefined";

function judgeSource(text) {
  return ["script", "module"].map((sourceType) => {
    try { return Boolean(acorn.parse(text, { ecmaVersion: "latest", sourceType })); } catch { return false; }
  }).join();
}

function matchPattern(source, flags, ...subjects) {
  let pattern;
  try { pattern = RegExp(source, "dg" + flags); } catch (error) { return error.name; }
  const all = subjects.map((subject) => [...subject.matchAll(pattern)]);
  // V8 departs from the specification: it starts matches within a surrogate pair, and loses track of `(?i:`.
  const splitsPair = ({ input, index }) => /[uv]/.test(flags) && input.codePointAt(index - 1) > 0xffff;
  if (isNode && (all.flat().some(splitsPair) || source.includes("i:"))) return "";
  return JSON.stringify(all.map((matches) => matches.map(({ indices, groups }) => [indices, groups])));
}

function parseJson(text) {
  const exactly = (key, value) => Object.is(value, -0) ? "-0" : value;
  try { return JSON.stringify([JSON.parse(text)], exactly); } catch (error) { return error.name; }
}
