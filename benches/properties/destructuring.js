// Object and array patterns, nested and with defaults.
const boxes = tabulate(1000, (i) => ({ origin: [i, i + 1], size: { width: i & 31, height: 4 } }));

function extent({ origin: [x, y], size: { width, height }, padding = 2 }) {
  return x + width + y + height + padding;
}

function run() {
  let sum = 0;
  for (let i = 0; i < boxes.length; i++) sum += extent(boxes[i]);
  return sum;
}

measure(boxes.length, run, 1021404);
