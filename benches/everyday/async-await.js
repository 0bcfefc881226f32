// Awaiting async functions in a loop.
function prepare(n) {
  const fetchItem = async (id) => (await id) & 7;
  return async () => {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += await fetchItem(i);
    return sum;
  };
}

measureSizesAsync(prepare, { small: [100, 342], large: [20_000, 70000] });
