// A getter and a setter on a class.
class Gauge {
  constructor() { this.raw = 0; }
  get level() { return this.raw >> 1; }
  set level(value) { this.raw = value << 1; }
}
const gauges = tabulate(1000, () => new Gauge());

function run() {
  for (let i = 0; i < gauges.length; i++) gauges[i].level = i;
  let sum = 0;
  for (let i = 0; i < gauges.length; i++) sum += gauges[i].level;
  return sum;
}

measure(gauges.length, run, 499500);
