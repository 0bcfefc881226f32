// One site that sees two shapes, with the field at different offsets.
const items = tabulate(1000, (i) => (i % 2 ? { weight: i, label: "odd" } : { id: i, weight: i + 1 }));

function run() {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += items[i].weight;
  return sum;
}

measure(items.length, run, 500000);
