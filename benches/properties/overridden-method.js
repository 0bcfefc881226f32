// One call site that reaches three overrides, one of which calls `super`.
class Figure {
  constructor(size) { this.size = size; }
  area() { return this.size * this.size; }
}
class Strip extends Figure {
  area() { return this.size * 2; }
}
class Frame extends Figure {
  area() { return super.area() - this.size; }
}
const figures = tabulate(999, (i) => new [Figure, Strip, Frame][i % 3](i % 50));

function run() {
  let total = 0;
  for (let i = 0; i < figures.length; i++) total += figures[i].area();
  return total;
}

measure(figures.length, run, 544772);
