// Enumeration with `Object.keys` and `Object.entries`.
const settings = tabulate(200, (i) => ({ width: i, height: 2, depth: 3, margin: i & 7, border: 1 }));

function run() {
  let sum = 0;
  for (const setting of settings) {
    for (const key of Object.keys(setting)) sum += key.length;
    for (const [key, value] of Object.entries(setting)) sum += key.length * value;
  }
  return sum;
}

measure(settings.length, run, 115900);
