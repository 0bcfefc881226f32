// What every generated program starts with: its state, and the means to observe it.
var tick = 0;
var checksum = 0;
var thrown = 0;
var g0 = 1;
let g1 = 2.5;

const bits = new DataView(new ArrayBuffer(8));

// Folds a value into the checksum without running any of its code. A number goes by its bits, since engines may
// differ in its last printed digit.
function record(value) {
  const type = typeof value;
  if (type === "number" && value === value) {
    bits.setFloat64(0, value);
    effect(bits.getInt32(0) >> 16);
    effect(bits.getUint16(2));
    effect(bits.getInt32(4));
    return value;
  }
  const text = type === "string" || type === "boolean" || value === null ? "'" + value : type;
  for (let i = 0; i < text.length; i++) effect(text.charCodeAt(i));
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

function report() {
  record(g0);
  record(g1);
  for (const object of [o0, o1, o2, o3, a0, a1, a2]) {
    for (const key of Reflect.ownKeys(object)) {
      const { value } = Reflect.getOwnPropertyDescriptor(object, key);
      record(key);
      record(key === "link" ? value.items[0] : value);
    }
  }
  console.log("tick " + tick + ", checksum " + checksum + ", thrown " + thrown);
}
