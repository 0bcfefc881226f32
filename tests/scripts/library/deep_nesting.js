// Recursion in built-ins ends in an error that can be caught.
function outcome(run) {
  try {
    run();
  } catch (error) {
    return error.name;
  }
}
const ring = [];
ring[0] = ring;
console.log(outcome(() => ring.flat(Infinity)));
// expect: RangeError
const growing = { toJSON: () => [growing] };
console.log(outcome(() => JSON.stringify(growing)));
// expect: RangeError
const endless = { toString: () => [endless].join() };
console.log(outcome(() => String(endless)));
// expect: RangeError
console.log(outcome(() => JSON.parse("[0,0]", function (key) { if (key === "0") this[1] = [0, 0]; })));
// expect: RangeError
const handler = {};
const proxy = new Proxy({}, handler);
Object.setPrototypeOf(handler, proxy);
console.log(outcome(() => proxy.x));
// expect: RangeError
