// Compiled code pushes young values on a long queue, whose slots are a window on a large cell.
// gc-stress: 2000
const queue = [];
for (let i = 0; i < 5000; i++) queue.push(i);
let sum = 0;
for (let i = 0; i < 20000; i++) {
  const item = queue.shift();
  sum += typeof item === "number" ? item : item[0];
  queue.push([1]);
}
console.log(sum); // expect: 12512500
