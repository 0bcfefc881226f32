// Keys that are equal find each other however they were made.
const half = 0.5;
const long = "abcdefghijklmnopqrstuvwxyz";
const symbol = Symbol();
const map = new Map([[1, "one"], [-0, "zero"], [NaN, "nan"], [2 ** 31, "big"], [long + long, "text"], [2n ** 70n, "bigint"]]);
map.set(symbol, "symbol").set(Symbol.iterator, "built-in").set(0n, "zero bigint");
console.log(map.get(half + half), map.get(half - half), map.get(half * -0), map.get(0 / 0), map.get(2 ** 30 * 2));
// expect: one zero zero nan big
console.log(map.get(("\u1234" + long + long).slice(1)), map.get([long, long].join("")), map.get(long));
// expect: text text undefined
console.log(map.get(4n ** 35n), map.get(-(2n ** 70n)), map.get(1n - 1n), map.get(1n), map.get("1"));
// expect: bigint undefined zero bigint undefined undefined
console.log(map.get(symbol), map.get(Symbol.iterator), map.get(Symbol()), Object.is([...map.keys()][1], 0));
// expect: symbol built-in undefined true

// An object keeps its identity as its storage grows and turns into a dictionary.
const keys = [{}, [], () => {}, new Proxy({}, {}), new Uint8Array(1), Object.freeze({}), Promise.resolve(), map];
const set = new Set(keys);
const weak = new WeakSet(keys);
for (const key of keys) {
  for (let i = 0; i < 300; i++) Reflect.set(key, i % 2 ? "p" + i : i, i);
  Reflect.deleteProperty(key, "p1");
}
console.log(keys.every((key) => set.has(key) && weak.has(key)), set.has({}), weak.has({}), weak.has(1));
// expect: true false false false
