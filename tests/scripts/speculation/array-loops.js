// Hot array methods run as inlined loops, which must behave as the built-ins do.
function run(array, effect) {
  const visit = (x, i, a) => (effect(a, i), x);
  const seen = [];
  array.slice().forEach((x, i, a) => seen.push(visit(x, i, a)));
  return [
    seen, array.slice().map(visit), array.slice().filter(visit), array.slice().reduce((sum, x, i, a) => sum + visit(x, i, a), 0),
    array.slice().some((...all) => visit(...all) > 2), array.slice().every(visit),
    array.slice().find((...all) => !visit(...all)), array.slice().findIndex((...all) => !visit(...all)),
  ].map(String).join("|");
}
for (let i = 0; i < 200; i++) run([1, 2, 3], () => {});
console.log(run([1, , 3, ,], () => {})); // expect: 1,3|1,,3,|1,3|4|true|true|undefined|1
console.log(run([1, 2, 3], a => (a.length = 1))); // expect: 1|1,,|1|1|false|true|undefined|1
console.log(run([1, 2], a => a.push(9))); // expect: 1,2|1,2|1,2|3|false|true|undefined|-1
console.log([1].map(() => new Error().stack.split("\n").slice(2, -1))[0]); // expect: [ '    at Array.map (<anonymous>)' ]
let setterRuns = 0;
const trap = () => Object.defineProperty(Array.prototype, 1, { set() { setterRuns++ }, configurable: true });
console.log([5, 6].map(x => (trap(), x)).join(), setterRuns); // expect: 5,6 0
