// An observed object, with `get`, `set` and `has` traps.
function prepare(n) {
  return () => {
    let accesses = 0;
    const state = new Proxy({ count: 0 }, {
      get(target, key, receiver) { accesses++; return Reflect.get(target, key, receiver); },
      set(target, key, value) { accesses++; target[key] = value; return true; },
      has: (target, key) => key in target,
    });
    for (let i = 0; i < n; i++) if ("count" in state) state.count += i & 3;
    return state.count + accesses;
  };
}

measureSizes(prepare, { small: [50, 174], large: [50_000, 175001] });
