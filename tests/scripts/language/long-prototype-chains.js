// Caches give up on a long chain, which still behaves like any other.
const root = { inherited: 1, set traced(value) { this.seen = value; } };
let leaf = root;
for (let n = 0; n < 500; n++) leaf = Object.create(leaf);

function probe() {
  const object = Object.create(leaf), keys = [];
  object.traced = 2;
  for (const key in object) keys.push(key);
  return [object.inherited, object.missing, object[0], object.seen, keys.length].join();
}
console.log(probe(), probe());
// expect: 1,,,2,3 1,,,2,3
Object.assign(root, { inherited: 3, missing: 4, 0: 5 });
console.log(probe());
// expect: 3,4,5,2,5
