// Churns through all that a runtime can accumulate, while what is alive stays the same size.
// `SECONDS`, defined above this file, is how long.

const kept = new Array(20_000).fill(null);
const attached = new WeakMap();
const registry = new FinalizationRegistry(() => {});
let serial = 0;
const keep = (value) => (kept[serial++ % kept.length] = value);

const churns = {
  objects: () => keep({ serial, list: [serial, { serial }], text: "item " + serial }),
  shapes: () => keep({ ["key" + serial]: 1, ["other" + (serial % 977)]: 2 }),
  prototypes: () => keep(Object.assign(Object.create({ serial }), { own: 1 })),
  classes: () => keep(new (class { #hidden = serial; get hidden() { return this.#hidden; } })()).hidden,
  closures: () => keep(((captured) => () => captured)([serial]))(),
  symbols: () => keep({ [Symbol("symbol " + serial)]: 1 }),
  weakMaps: () => attached.set(keep({}), { serial }),
  registries: () => registry.register(keep({}), serial),
  slices: () => keep((serial + " text".repeat(2000)).toUpperCase().slice(3, 60)),
  buffers: () => new Uint8Array(10_000 + (serial % 1000)),
  patterns: () => keep(new RegExp("a+" + serial)).test("aaa" + serial),
  evals: () => keep((0, eval)(`(x) => x + ${serial}`))(1),
};

// New code that gets hot enough to be compiled.
function optimizedCode() {
  const hot = new Function("n", `let sum = 0; for (let i = 0; i < n; i++) sum = (sum + i * ${serial++ % 1e6}) | 0; return sum`);
  for (let i = 0; i < 40; i++) hot(5000);
}

// Each round is a job of its own, so that cleanup callbacks get their turn.
const deadline = performance.now() + SECONDS * 1000;
function round() {
  for (const churn of Object.values(churns)) for (let i = 0; i < 100; i++) churn();
  optimizedCode();
  if (performance.now() < deadline) setTimeout(round, 0);
  else console.log(`${serial} values made`);
}
round();
