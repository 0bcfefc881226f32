// The other end of `Worker::node`: reads a job from each line, and answers as a child of `worker.rs` does.
const vm = require("node:vm");
const mark = process.argv[1];
const preludes = new Map();

function compilePrelude({ path, text }) {
  if (!preludes.has(path)) preludes.set(path, new vm.Script(text));
  return preludes.get(path);
}

function run(job) {
  const output = [];
  // Only such a context has an ordinary global object.
  const global = vm.createContext(vm.constants.DONT_CONTEXTIFY, { microtaskMode: "afterEvaluate" });
  global.console = { log: (text) => void output.push(text) };
  global.$node = { Script: vm.Script };
  try {
    for (const prelude of job.preludes) compilePrelude(prelude).runInContext(global);
    vm.runInContext(job.main.text, global);
    return { output };
  } catch (error) {
    return { output, error: { phase: "Runtime", name: String(error?.name), message: String(error?.message) } };
  }
}

process.on("unhandledRejection", () => {});
// `readline` would also split at U+2028.
let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = text.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  for (const line of lines) process.stdout.write(mark + JSON.stringify({ Ok: run(JSON.parse(line)) }) + "\n");
});
