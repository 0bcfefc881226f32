// Defaults, rests, and the order in which a pattern touches its source.
const { a = 1, b = 2, c: [first, , third = a + 1, ...others], ...rest } = { b: null, c: "xy", d: 4, e: 5 };
console.log(a, String(b), first, third, others.length, JSON.stringify(rest)); // expect: 1 null x 2 0 {"d":4,"e":5}

let x = 1;
let y = 2;
[x, y] = [y, x];
console.log(x, y); // expect: 2 1

const log = [];
const endless = {
  [Symbol.iterator]: () => ({
    next: () => (log.push("next"), { done: false }),
    return: () => (log.push("return"), {}),
  }),
};
const target = { set value(_) { log.push("set"); } };
[target.value = log.push("default"), ,] = endless;
console.log(log.join()); // expect: next,default,set,next,return

const area = ({ width = 2, height = width } = {}, ...[scale = 1]) => width * height * scale;
console.log(area(), area({ width: 3 }), area({ height: 5 }, 10)); // expect: 4 9 100

try {
  const {} = null;
} catch (error) {
  console.log(error.name); // expect: TypeError
}
