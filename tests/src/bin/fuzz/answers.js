// What an engine makes of an input, as one line. An empty line is no answer.

function judgeSource(text) {
  return ["script", "module"].map((sourceType) => {
    try { return Boolean(acorn.parse(text, { ecmaVersion: "latest", sourceType })); } catch { return false; }
  }).join();
}

function matchPattern(source, flags, ...subjects) {
  let pattern;
  try { pattern = RegExp(source, "dg" + flags); } catch (error) { return error.name; }
  return JSON.stringify(subjects.map((subject) => {
    const matches = [...subject.matchAll(pattern)];
    return matches.map(({ indices, groups }) => [indices, groups]);
  }));
}

function parseJson(text) {
  try { return JSON.stringify([JSON.parse(text)], (key, value) => Object.is(value, -0) ? "-0" : value); } catch (error) { return error.name; }
}
