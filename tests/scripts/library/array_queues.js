// A long array that is shifted keeps its elements behind a window. Every other operation must still agree with a plain
// object on which the same methods take their general paths.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const item = () => [random(100), random(100) + 0.5, { id: random(100) }, "s" + random(100)][random(4)];

function agrees(size, steps) {
  const array = [];
  const model = { length: 0 };
  const both = (name, ...items) => JSON.stringify(array[name](...items)) === JSON.stringify([][name].apply(model, items));
  for (let i = 0; i < size; i++) both("push", item());
  for (let step = 0; step < steps; step++) {
    const choice = random(20);
    let same = true;
    if (choice < 7) same = both("shift");
    else if (choice < 13) same = both("push", item());
    else if (choice < 14) same = both("pop");
    else if (choice < 15) same = both("unshift", item(), item());
    else if (choice < 16) same = both("splice", 0, random(4), item());
    else if (choice < 17) same = both("splice", random(size), random(3), item());
    else if (array.length > 0) {
      const index = random(array.length);
      array[index] = model[index] = item();
    }
    if (!same || array.length !== model.length) return false;
  }
  return array.every((value, index) => value === model[index]);
}
console.log(agrees(10, 200), agrees(60, 300), agrees(1100, 30));
// expect: true true true

const drained = Array.from({ length: 3000 }, (_, id) => ({ id }));
let sum = 0;
while (drained.length > 0) {
  const { id } = drained.shift();
  if (id % 3 === 1) drained.push({ id: id + 1 });
  sum += id;
}
console.log(sum, drained[0], drained.shift());
// expect: 5999000 undefined undefined

class Queue extends Array {}
const subclassed = Queue.from({ length: 3000 }, (_, index) => index);
while (subclassed.length > 2) subclassed.shift();
Queue.prototype[2] = "inherited";
subclassed.length = 3;
console.log(subclassed.shift(), subclassed.join(), subclassed.hasOwnProperty(1));
// expect: 2998 2999,inherited true

const shifted = () => {
  const array = Array.from({ length: 100 }, (_, index) => index);
  array.shift();
  return array;
};
const sparse = shifted();
sparse[1e6] = "far";
console.log(sparse[0], sparse[98], sparse[99], sparse.length);
// expect: 1 99 undefined 1000001
const frozen = Object.freeze(shifted());
console.log(Reflect.set(frozen, 0, "no"), frozen[0], Object.keys(frozen).length);
// expect: false 1 99
const named = shifted();
for (let i = 0; i < 40; i++) named["p" + i] = i;
named.shift();
named.length = 3;
console.log(named.join(), named.p39);
// expect: 2,3,4 39
