// Endless recursion is a RangeError by every route, and the runtime carries on. Each collection scans a full stack.
// gc-stress: 10000
function overflow(action) {
  try { action(); } catch (error) { return error.name; }
}
const direct = (n) => direct(n + 1) + 1;
const viaGetter = { get value() { return this.value + 1; } };
const viaBuiltIn = () => [1].map(viaBuiltIn);
class Nest { constructor() { this.inner = new Nest(); } }
console.log(overflow(() => direct(0)), overflow(() => viaGetter.value)); // expect: RangeError RangeError
console.log(overflow(viaBuiltIn), overflow(() => new Nest())); // expect: RangeError RangeError

const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
console.log(depth(500)); // expect: 500
