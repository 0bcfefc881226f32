// Small objects that escape, so they must be allocated, and die at once.
const recent = new Array(16).fill(null);

function run() {
  let sum = 0;
  for (let i = 0; i < 100_000; i++) {
    recent[i & 15] = { x: i, y: i & 7 };
    sum += recent[i & 8].y;
  }
  return sum + recent[15].x;
}

measure(100_000, run, 99_999);
