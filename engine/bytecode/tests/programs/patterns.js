function plain({ x, y = 1 }, pair) {
  const [a, b] = pair;
  return x + y + a + b;
}
function general([a = 1, ...rest]) {}
