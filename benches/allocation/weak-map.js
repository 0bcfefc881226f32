// Data attached to objects that soon die.
const attached = new WeakMap();

function run() {
  let sum = 0;
  for (let i = 0; i < 10_000; i++) {
    const key = { i };
    attached.set(key, { key, value: i });
    sum += attached.get(key).value;
  }
  return sum;
}

measure(10_000, run, 49_995_000);
