// Filling, reading, iterating and emptying a `Map` with string and integer keys.
function prepare(n) {
  const keys = tabulate(n, (i) => (i % 2 ? "key" + scramble(i) : scramble(i)));
  return () => {
    const map = new Map();
    for (const key of keys) map.set(key, (map.get(key) ?? 0) + 1);
    let sum = 0;
    for (const [, count] of map) sum += count * count;
    for (let i = 0; i < n; i += 2) map.delete(keys[i]);
    return sum + map.size;
  };
}

measureSizes(prepare, { small: [50, 75], large: [50_000, 75880] });
