// Copying, searching, and using an array as a stack.
function prepare(n) {
  const numbers = tabulate(n, (i) => i);
  return () => {
    const copy = [...numbers.slice(n >> 1), ...numbers].concat(numbers).reverse();
    copy.splice(1, 2, -1);
    const stack = [];
    for (let i = 0; i < n; i++) stack.push(copy[i]);
    let sum = copy.indexOf(0) + (copy.includes(-2) ? 1 : 0);
    while (stack.length > 0) sum += stack.pop() & 15;
    return sum;
  };
}

measureSizes(prepare, { small: [100, 839], large: [100_000, 850001] });
