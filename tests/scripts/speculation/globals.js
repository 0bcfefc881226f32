// Globals, captured variables and built-ins that looked constant are replaced in mid-loop.
var factor = 1;
let offset = 0;
function step() { return 1; }
function run(change) {
  let sum = 0;
  for (let i = 0; i < 300; i++) {
    if (i === 200) change();
    sum += Math.abs(step()) * factor + offset;
  }
  return sum;
}
console.log(run(() => {})); // expect: 300
console.log(run(() => { factor = 2; })); // expect: 400
console.log(run(() => { offset = 0.5; })); // expect: 650
console.log(run(() => { globalThis.step = () => -3; })); // expect: 1150
console.log(run(() => { Math.abs = (x) => x; })); // expect: 750
