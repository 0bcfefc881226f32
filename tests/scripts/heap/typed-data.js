// Compiled code holds only the address of a typed array's elements while flattening a rope collects garbage.
// gc-stress: 2000
const half = "x".repeat(1 << 21);
const make = () => new Int32Array(1 << 16).fill(7);
const wipe = (depth) => depth && [depth].map(() => wipe(depth - 1))[0];

function afterCharCode(rope) {
  const numbers = make();
  wipe(3);
  const first = numbers[9000], unit = rope.charCodeAt(0);
  return first ^ unit ^ numbers[unit & 1];
}

function afterComparison(rope) {
  const numbers = make();
  wipe(3);
  return numbers[9000] ^ (rope < half) ^ numbers[5000];
}

let sum = 0;
for (let i = 0; i < 60; i++) sum += afterCharCode(half + i) + afterComparison(half + i);
console.log(sum); // expect: 7200
