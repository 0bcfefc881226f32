// Every view learns of a change to its buffer, whether it is new, has survived collections or came after its array.
function churn() {
  let last;
  for (let i = 0; i < 300; i++) last = new Array(2000).fill(i);
  return last;
}
const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 20 }), kept = [];
for (let round = 0; round < 4; round++) {
  for (let i = 0; i < 50; i++) new Uint8Array(buffer, i & 7);
  kept.push(new Uint16Array(buffer, 2 * round), new Uint8Array(buffer, round, 4));
  if (round < 3) churn();
}
const lengths = () => kept.map((view) => view.length).join();
kept[0][1] = 0x0201;
buffer.resize(1 << 20);
console.log(lengths(), kept[5][0], kept[5][1], kept[6].at(-1));
// expect: 524288,4,524287,4,524286,4,524285,4 1 2 0
buffer.resize(5);
console.log(lengths());
// expect: 2,4,1,4,0,0,0,0
buffer.resize(8);
console.log(lengths(), kept[0].join());
// expect: 4,4,3,4,2,4,1,4 0,513,0,0
const moved = buffer.transfer(6);
console.log(lengths(), String(kept[0][1]), new Uint8Array(moved).join(), moved.resizable);
// expect: 0,0,0,0,0,0,0,0 undefined 0,0,1,2,0,0 true

for (const size of [4, 4000]) {
  const owner = new Int32Array(size).fill(7);
  churn();
  const part = owner.subarray(1), grown = new Int32Array(owner.buffer.transfer(4 * size + 4));
  if (owner.length + part.length !== 0 || grown.at(-2) !== 7 || grown.at(-1) !== 0) throw new Error(`size ${size}`);
}

// Views that die between resizes do not pile up.
const growing = new ArrayBuffer(0, { maxByteLength: 1000 }), whole = new Uint8Array(growing);
for (let length = 1; length <= 1000; length++) {
  growing.resize(length);
  new Uint8Array(growing)[length - 1] = length;
}
console.log(whole.length, whole[0], whole[999]);
// expect: 1000 1 232

// Views that grow old, by whichever way, and then die are forgotten.
const source = new Uint8Array(9), ring = [];
for (let i = 0; i < 6000; i++) ring[i % 500] = source.subarray(1);
source.buffer.transfer();
console.log(ring.every((view) => view.length === 0));
// expect: true
