// Private fields and a private method.
class Counter {
  #count = 0;
  #step;
  constructor(step) { this.#step = step; }
  #advance() { this.#count += this.#step; }
  restart(from) { this.#count = from; }
  next() { this.#advance(); return this.#count; }
}
const counters = tabulate(1000, (i) => new Counter(i % 5));

function run() {
  for (let i = 0; i < counters.length; i++) counters[i].restart(i);
  let sum = 0;
  for (let i = 0; i < counters.length; i++) sum += counters[i].next();
  return sum;
}

measure(counters.length, run, 501500);
