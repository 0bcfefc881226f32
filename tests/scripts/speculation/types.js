// A hot loop whose values change type part of the way through.
function sum(items, start) {
  let total = start;
  for (let i = 0; i < items.length; i++) total += items[i];
  return total;
}
const ones = new Array(200).fill(1);
for (let i = 0; i < 10; i++) sum(ones, 0);
console.log(sum(ones, 2147483600)); // expect: 2147483800
ones[150] = 0.5;
console.log(sum(ones, 0)); // expect: 199.5
ones[198] = "!";
console.log(sum(ones, 0)); // expect: 197.5!1

// A field that held only integers is widened while a loop reads it.
function widen(point) {
  let total = 0;
  for (let i = 0; i < 3000; i++) {
    if (i === 2000) point.x = 0.25;
    if (i === 2999) point.x = "px";
    total += point.x;
  }
  return total;
}
console.log(widen({ x: 1 })); // expect: 2249.75px
