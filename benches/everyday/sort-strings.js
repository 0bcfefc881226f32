// `sort` of strings in the default order.
function prepare(n) {
  const names = tabulate(n, (i) => scramble(i).toString(36));
  return () => names.slice().sort()[n >> 1];
}

measureSizes(prepare, { small: [20, "dju4"], large: [20_000, "bz0b"] });
