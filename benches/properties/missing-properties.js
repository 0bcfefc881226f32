// Optional fields that are mostly absent, from the object and from its prototypes.
class Options {
  constructor(size) { this.size = size; }
}
const all = tabulate(1000, (i) => new Options(i));
for (let i = 0; i < all.length; i += 100) all[i].limit = 5;

function run() {
  let sum = 0;
  for (let i = 0; i < all.length; i++) {
    const options = all[i];
    sum += (options.limit ?? options.size) + (options.theme?.margin ?? 1) + ("debug" in options ? 100 : 0);
  }
  return sum;
}

measure(all.length, run, 496050);
