// Temporary objects that die within one turn of a loop.
const add = (a, b) => ({ x: a.x + b.x, y: a.y + b.y });
const scale = (a, factor) => ({ x: a.x * factor, y: a.y * factor });
const forces = tabulate(1000, (i) => ({ x: i + 0.5, y: (i % 13) - 0.25 }));

function run() {
  let total = { x: 0, y: 0 };
  for (let i = 0; i < forces.length; i++) total = add(total, scale(forces[i], 0.5));
  return total.x + total.y;
}

measure(forces.length, run, 252872);
