// Short-lived objects beside an array of ten million elements that is written now and then.
const huge = [];
for (let i = 0; i < 10_000_000; i++) huge.push(null);
const recent = new Array(16).fill(null);
let serial = 0;

function run() {
  for (let i = 0; i < 100_000; i++) {
    const object = (recent[i & 15] = { x: i, y: 1 });
    if (i % 10_000 === 0) huge[scramble(serial++) * 9] = object;
  }
  return recent[15].x;
}

measure(100_000, run, 99_999);
