// What every generated program starts with: its state, and the means to observe it.
var tick = 0;
var checksum = 0;
var thrown = 0;
var g0 = 1;
let g1 = 2.5;

const log = [];

// Costs compiled code little, and makes it store all kinds of values in an old array.
function record(value) {
  log[log.length] = value;
  return value;
}

// Messages differ between engines, but the kind of an error does not.
function caught(error) {
  thrown++;
  record(error instanceof Error ? error.name : error);
}

function effect(id) {
  checksum = (Math.imul(checksum, 33) + id) | 0;
  return id;
}

// These two keep strings from doubling without end.
function clip(value) {
  return typeof value === "string" && value.length > 24 ? value.slice(-12) : value;
}
Array.prototype.toString = function () { return "" + this.length; };

class Base {
  #hidden = 3;
  constructor(a) { this.a = a; this.b = 2; }
  get d() { return this.#hidden; }
  set d(value) { this.#hidden = value; }
  m(k) { return this.a - k; }
}
class Derived extends Base {
  c = 0.5;
  m(k) { return super.m(k) * 2; }
}
const shared = { c: 7, d: 8, m(k) { return k - this.b; } };
const observer = {
  get(target, key) { effect(1); return target[key]; },
  set(target, key, value) { effect(2); return Reflect.set(target, key, value); },
  has(target, key) { effect(3); return key in target; },
};

var o0 = { __proto__: shared, a: 1, b: 2 };
var o1 = new Base(4);
let o2 = new Derived(1.5);
const o3 = { a: 5, b: 6, c: 7, d: 8, m(k) { return this.c - k; } };
const buffer = new ArrayBuffer(32, { maxByteLength: 64 });
var a0 = [1, 2, 3, 4, 5, 6, 7, 8];
let a1 = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5];
const a2 = new Int32Array(buffer);
const table = new Map();
var helper = (k) => k - 1;
var saved = () => 0;

function pair(first, second = 9, ...rest) {
  return first - second + rest.length + arguments.length;
}

function* countdown(from, step) {
  try {
    for (let left = 3; left > 0; left--) yield (from -= step);
  } finally {
    effect(4);
  }
}

// Calls `step` with each count. The runner keeps this and the functions below out of the optimizer, since compiling
// them would take most of its time.
function repeat(count, step) {
  for (let i = 0; i < count; i++) {
    tick++;
    // Stress takes allocation off its fast path, so that must meet ordinary collections.
    new Array(tick * 37 % 900).fill(0);
    try { record(step(i)); } catch (error) { caught(error); }
  }
}

const float = new Float64Array(1);
const halves = new Int32Array(float.buffer);

// Folds a value into the checksum, with what it holds down to a depth. A number goes by its bits.
function fold(value, depth) {
  if (typeof value === "number") {
    float[0] = value === value ? value : 0.123;
    checksum = (Math.imul(checksum, 33) + (halves[1] >> 16) + Math.imul(halves[1], 65599) + halves[0]) | 0;
  } else if (typeof value !== "object" || value === null) {
    const text = typeof value === "function" || typeof value === "symbol" ? typeof value : typeof value + value;
    for (let i = 0; i < text.length; i++) checksum = (Math.imul(checksum, 33) + text.charCodeAt(i)) | 0;
  } else if (depth === 0) {
    effect(9);
  } else if (value instanceof Map || value instanceof Set) {
    value.forEach(function foldEntry(item, key) { fold(key, 0); fold(item, depth - 1); });
  } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const length = effect(value.length | 0);
    for (let i = 0; i < length; i = i === 23 && length > 48 ? length - 24 : i + 1) fold(value[i], depth - 1);
  } else {
    for (let keys = Object.keys(value), i = 0; i < keys.length; i++) fold(keys[i], 0), fold(value[keys[i]], depth - 1);
  }
}

// Gives the state of each of the program's themes.
const watched = [];

function report() {
  log.push(g0, g1, o0, o1, o2, o3, a0, a1, a2, table);
  for (let i = 0; i < watched.length; i++) try { log.push(watched[i]()); } catch (error) { caught(error); }
  for (let i = 0; i < log.length; i++) try { fold(log[i], 3); } catch (error) { effect(10); }
  log.length = 0;
  console.log("tick " + tick + ", checksum " + checksum + ", thrown " + thrown);
}

async function settle() {
  for (let i = 0; i < 40; i++) await 0;
  report();
}
