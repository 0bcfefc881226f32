// `sort` with a numeric comparator.
function prepare(n) {
  const numbers = tabulate(n, scramble);
  return () => numbers.slice().sort((a, b) => a - b)[n >> 1];
}

measureSizes(prepare, { small: [20, 629027], large: [20_000, 527598] });
