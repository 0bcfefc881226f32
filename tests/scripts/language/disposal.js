// Resources are disposed of in reverse, however their scope ends.
const log = [];
const resource = (name, error) => ({ [Symbol.dispose]() { log.push(name); if (error) throw error; } });

for (using each of [resource("a"), resource("b")]) {
  using inner = resource("inner"), nothing = null;
  if (log.length) break;
  continue;
}
console.log(log.splice(0).join()); // expect: inner,a,inner,b

try {
  using first = resource("first", "from first"), second = resource("second", "from second");
  throw "from body";
} catch (error) {
  console.log(error.name, error.error, error.suppressed.error, error.suppressed.suppressed); // expect: SuppressedError from first from second from body
}

(async () => {
  log.length = 0;
  const inner = async () => {
    await using slow = { async [Symbol.asyncDispose]() { await null; log.push("slow"); } };
    await using plain = resource("plain");
    return "result";
  };
  console.log(await inner(), log.join()); // expect: result plain,slow
})();
