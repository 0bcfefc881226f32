// Hot element loops meet holes, shrinking arrays, inherited elements and detached buffers.
function total(items, during) {
  let sum = 0;
  for (let i = 0; i < 8; i++) {
    during(i);
    sum += items[i] ?? 100;
  }
  return sum;
}
const fresh = () => [1, 2, 3, 4, 5, 6, 7, 8];
for (let i = 0; i < 50; i++) total(fresh(), () => {});
const changing = (items, change) => total(items, (i) => i === 4 && change(items));
console.log(changing(fresh(), (items) => { items[6] = 0.5; })); // expect: 29.5
console.log(changing(fresh(), (items) => delete items[5])); // expect: 130
console.log(changing(fresh(), (items) => { items.length = 5; })); // expect: 315

for (let i = 0; i < 50; i++) total(new Int32Array(fresh()), () => {});
console.log(changing(new Int32Array(fresh()), (items) => items.buffer.transfer())); // expect: 410
const resizable = new Int32Array(new ArrayBuffer(32, { maxByteLength: 32 }));
console.log(changing(resizable, (items) => items.buffer.resize(24))); // expect: 200

console.log(changing(fresh(), (items) => { delete items[5]; Array.prototype[5] = 1000; })); // expect: 1030

function iterate(items) {
  let sum = 0;
  for (const item of items) sum += item;
  return sum;
}
for (let i = 0; i < 50; i++) iterate(fresh());
const iterators = Object.getPrototypeOf([].values());
const next = iterators.next;
iterators.next = () => ({ done: true });
const replaced = iterate(fresh());
iterators.next = next;
console.log(replaced); // expect: 0
