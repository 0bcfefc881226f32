// Assumptions of the built-ins that compiled code does itself.

run("a map that changes while it is walked", (i) => {
  const map = new Map([[1, 1], [2, 2], [3, 3]]);
  let text = "";
  for (const [key, value] of map) {
    text += key + ":" + value;
    if (i > 30 && key === 1) map.delete(2);
    if (i > 40 && key < 9) map.set(key + 3, i);
    if (i > 50 && key === 4) map.clear();
  }
  return text + map.size + map.keys().next().value;
});

run("keys of other kinds than before", (i) => {
  const keys = [1, 1.0 + i - i, -0, 0.5, NaN, "a" + i, "a".concat(i), 1n, run, Symbol.iterator];
  const map = new Map(), set = new Set(), key = i > 30 ? keys[i % 10] : i % 3;
  map.set(key, 1).set(key, map.get(key) + 1), set.add(key).add(key);
  return [keys.map((other) => map.get(other) ?? +set.has(other)), set.size, map.delete(key), map.has(key)];
});

run("a method on the wrong receiver", (i) => {
  try {
    return Map.prototype.has.call(i > 50 ? new Set([1]) : new Map([[1, 1]]), 1);
  } catch (error) {
    return error.name;
  }
});

const table = {};
for (let k = 0; k < 40; k++) table["k" + k] = k;
const names = Object.keys(table).concat("absent", "toString", "7");
run("a dictionary with more than plain data", (i) => {
  if (i === 30) Object.defineProperty(table, "k1", { get: () => "got", configurable: true });
  if (i === 40) Object.defineProperty(table, "k2", { writable: false });
  if (i === 45) Object.prototype.absent = table[7] = "late";
  if (i === 55) delete Object.prototype.absent;
  let text = "";
  for (const name of names) text += name in table ? `${table[name]}`.length : "-";
  for (let k = 0; k < 40; k++) table[names[k]] = i;
  return text + table.k2;
});

run("holes in an object with indices", (i) => {
  const counts = i > 55 ? Object.create({ 1: 10 }) : {};
  counts[3] = 1;
  if (i === 50) Object.preventExtensions(counts);
  for (let k = 0; k < 5; k++) counts[k] = (counts[k] || 0) + 1;
  return Object.entries(counts);
});

run("for-in over other shapes and prototypes", (i) => {
  const o = i > 50 ? { a: 1, get b() { return 2 } } : i > 45 ? Object.create({ c: 3 }) : { a: 1, b: 2 };
  if (i === 35) o[0] = 9;
  if (i === 40) Object.prototype.extra = 4;
  let text = "";
  for (const key in o) text += o[key] + (o.hasOwnProperty(key) ? key : "^");
  if (i === 40) delete Object.prototype.extra;
  return text;
});

run("iterators over strings and typed arrays", (i) => {
  let text = "";
  for (const character of i > 50 ? "a\u{1f600}\ud800" : "abc") text += character.length;
  for (const [index, item] of (i > 40 ? new Float32Array([0.5]) : new Uint8Array([1, 2])).entries()) text += index + item;
  const [first, second = "none"] = i > 30 ? [1] : [1, 2];
  return text + first + second;
});

run("a view that ends early", (i) => {
  const buffer = new ArrayBuffer(12), view = new DataView(buffer, 2);
  view.setFloat64(0, i / 3, i & 1), view.setUint16(8, i * 999);
  if (i === 58) buffer.transfer();
  try {
    return [view.getUint32(i > 50 ? i - 48 : 4, true), view.getInt16(8), view.getFloat32(0)];
  } catch (error) {
    return error.name;
  }
});

run("generators that are thrown into or given another prototype", (i) => {
  let sum = 0;
  if (i === 55) counter.prototype = Object.create(counter.prototype, { tag: { value: "new" } });
  const steps = counter(i);
  for (const step of steps) if ((sum += step) > 2 && i > 40) sum += steps.throw(1).value;
  return [sum, steps.tag];
});
function* counter(i) {
  for (let k = 0; k < 4; k++) try { yield k } catch (error) { yield error + i }
}

run("sums with strings and objects", (i) => {
  const log = [], noisy = { valueOf: () => log.push("valueOf"), toString: () => "text" };
  const part = i > 40 ? [noisy, -(2 ** 31), 0.5, null, "é€", "x".repeat(300)][i % 6] : i;
  return [part + "<" + part + (log.push("later"), i), `${part}${i}`, ("y".repeat(i) + part).length, log];
});

run("a bound function that is asked for its name", (i) => {
  function target(a, b) { return a + b }
  const bound = target.bind(null, i);
  if (i > 50) Object.defineProperty(target, "name", { value: "renamed" });
  return i > 30 ? [bound.name, bound.length, bound(1)] : bound(2);
});

run("an array that is passed in place", (i) => {
  const list = i > 50 ? [1, , 3] : [1, 2, i];
  const change = (a, b, c) => (list.fill(0), [a, b, c, list]);
  return [change.apply(null, list), (i > 40 ? Array.of : change)(...list), ((...all) => all === list)(...list)];
});

run("a pattern that has seen the character before", (i) => {
  const character = "a1é€"[i % 4];
  return [/(\d)|é/.test(character), RegExp.$1, RegExp.input];
});
