// A pipeline of `map`, `filter`, `reduce` and their relatives.
function prepare(n) {
  const numbers = tabulate(n, scramble);
  return () => {
    const kept = numbers.map((x) => x >> 8).filter((x) => x % 3 !== 0);
    let odd = 0;
    kept.forEach((x) => { odd += x & 1; });
    return kept.reduce((sum, x) => sum + x, odd) + kept.findIndex((x) => x < 0) + (kept.every((x) => x >= 0) ? 1 : 0);
  };
}

measureSizes(prepare, { small: [100, 134598], large: [100_000, 136859358] });
