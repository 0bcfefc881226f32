const log = [];
const registry = new FinalizationRegistry((held) => log.push(held));
const token = {};
const kept = {};
const map = new WeakMap();
const references = [];

// Many targets, because a stale word on the stack may keep a few alive.
function fill() {
  for (let i = 0; i < 200; i++) {
    const key = i % 2 ? {} : Symbol();
    const value = { key };
    map.set(key, value);
    references.push(new WeakRef(value));
    registry.register(key, i % 4 ? "reported" : "unregistered", i % 4 ? undefined : token);
  }
  map.set(kept, { name: "kept" });
  registry.register(kept, "alive");
}
const alive = () => references.filter((reference) => reference.deref()).length;

(async () => {
  fill();
  $262.gc();
  console.log(alive(), registry.unregister(token), registry.unregister(token));
  // expect: 200 true false
  await 0;
  $262.gc();
  console.log(alive() < 20, map.get(kept).name, log.length);
  // expect: true kept 0
  await 0;
  await 0;
  console.log(log.length > 130, [...new Set(log)].join());
  // expect: true reported

  const keys = Array.from({ length: 500 }, () => ({}));
  keys.forEach((key, index) => map.set(key, index));
  keys.forEach((key, index) => index % 3 && map.delete(key));
  keys.forEach((key, index) => index % 2 && map.set(key, index));
  console.log(keys.every((key, index) => map.get(key) === (index % 2 || index % 3 === 0 ? index : undefined)));
  // expect: true
})();
