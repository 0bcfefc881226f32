// Iterators agree with the specification's list of entries while the table grows, shrinks and is cleared.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const set = new Set();
const list = [];
const walks = [];
let disagreements = 0;
for (let step = 0; step < 12000; step++) {
  const key = random(200);
  const action = random(100);
  if (action < (step % 3000 < 1000 ? 70 : 3)) {
    if (!set.has(key)) list.push(key);
    set.add(key);
  } else if (action < 85) {
    if (set.delete(key)) list[list.lastIndexOf(key)] = undefined;
  } else if (step % 97 === 0) {
    set.clear();
    list.fill(undefined);
  } else {
    const slot = random(random(30) + 1);
    const walk = (walks[slot] ??= { iterator: set.values(), index: 0 });
    while (walk.index < list.length && list[walk.index] === undefined) walk.index++;
    const { value, done } = walk.iterator.next();
    if (value !== list[walk.index++]) disagreements++;
    if (done) walks[slot] = undefined;
  }
}
console.log(disagreements, [...set].join() === list.filter((key) => key !== undefined).join());
// expect: 0 true

// A cache evicts its oldest key.
const cache = new Map();
for (let i = 0; i < 3000; i++) {
  cache.set(i, i);
  if (cache.size > 100) cache.delete(cache.keys().next().value);
}
console.log(cache.size, cache.keys().next().value);
// expect: 100 2900
