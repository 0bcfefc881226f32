// Arrays, strings and buffers of about 100 KB that die at once.
const numbers = tabulate(12_000, (i) => i);
const text = "abcdefghij".repeat(10_000);

function run() {
  let sum = 0;
  for (let i = 0; i < 20; i++) {
    sum += numbers.slice(i)[0] + text.toUpperCase().charCodeAt(i) + new Uint8Array(100_000 + i).length;
  }
  return sum;
}

measure(60, run, 2_001_770);
