// An array as a queue, which must not cost more for each item as it grows.
function prepare(n) {
  return () => {
    const queue = tabulate(n, (i) => i);
    let sum = 0;
    while (queue.length > 0) {
      const item = queue.shift();
      if (item % 4 === 1) queue.push(item + 1);
      sum += item & 15;
    }
    return sum;
  };
}

measureSizes(prepare, { small: [100, 920], large: [10_000, 95000] });
