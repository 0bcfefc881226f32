// Hits and misses in an object with a thousand keys.
const prices = Object.create(null);
for (let i = 0; i < 1000; i++) prices["sku" + i] = i;
const wanted = tabulate(1000, (i) => "sku" + (scramble(i) % 1250));

function run() {
  let sum = 0;
  for (let i = 0; i < wanted.length; i++) {
    const price = prices[wanted[i]];
    if (price !== undefined) sum += price;
  }
  return sum;
}

measure(wanted.length, run, 397126);
