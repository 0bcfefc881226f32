// Running code notices a change anywhere on a prototype chain.
function changing(change) {
  class Top { get() { return 1; } }
  class Middle extends Top {}
  const object = new (class extends Middle {})();
  let sum = 0;
  for (let i = 0; i < 300; i++) {
    if (i === 200) change(Top.prototype, Middle.prototype, object);
    sum += object.get() + (object.bonus ?? 0);
  }
  return sum;
}
console.log(changing(() => {})); // expect: 300
console.log(changing((top) => { top.get = () => 2; })); // expect: 400
console.log(changing((top, middle) => { middle.get = () => 3; })); // expect: 500
console.log(changing((top, middle, object) => { object.get = () => 4; })); // expect: 600
console.log(changing((top, middle) => Object.setPrototypeOf(middle, { get: () => 5 }))); // expect: 700
console.log(changing((top) => { top.bonus = 10; })); // expect: 1300

// A setter that appears on the prototype stops a store from adding the property.
function Point(x) { this.x = x; }
let own = 0;
for (let i = 0; i < 300; i++) {
  if (i === 200) Object.defineProperty(Point.prototype, "x", { set() {} });
  own += Object.keys(new Point(i)).length;
}
console.log(own); // expect: 200
