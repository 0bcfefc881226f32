// Neighbouring sites that see four shapes.
const makers = [
  (i) => ({ start: i, end: i + 1 }),
  (i) => ({ name: "n", start: i, end: i + 2 }),
  (i) => ({ left: null, right: null, start: i, end: i + 3 }),
  (i) => ({ end: i + 4, value: 0, start: i }),
];
const nodes = tabulate(1000, (i) => makers[i % 4](i));

function run() {
  let covered = 0;
  for (let i = 0; i < nodes.length; i++) covered += nodes[i].end - nodes[i].start;
  return covered;
}

measure(nodes.length, run, 2500);
