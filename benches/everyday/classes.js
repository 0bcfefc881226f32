// Building and evaluating a tree of class instances.
class Expression {
  depth = 0;
}
class Constant extends Expression {
  constructor(value) { super(); this.value = value; }
  evaluate() { return this.value; }
}
class Sum extends Expression {
  constructor(left, right) {
    super();
    this.left = left;
    this.right = right;
    this.depth = 1 + Math.max(left.depth, right.depth);
  }
  evaluate() { return this.left.evaluate() + this.right.evaluate() + (this.left instanceof Sum ? this.depth : 0); }
}

function prepare(n) {
  const build = (size) => (size < 2 ? new Constant(3) : new Sum(build(size >> 1), build(size - (size >> 1))));
  return () => build(n).evaluate();
}

measureSizes(prepare, { small: [100, 427], large: [100_000, 434445] });
